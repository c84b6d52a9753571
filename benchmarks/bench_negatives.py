"""How many negatives state a relation, by our procedure and the paper's, on exhaustively labelled sentences.

As in FewRel, one relation of each sentence is known; the others are what a negative can hit. Wikidata is not asked.
"""

import random
import tempfile
from pathlib import Path

from benchmarks.measure import SHARED

from rored.example import Example
from rored.hashing import sentence_key
from rored.labelled import LabelledText, read_labelled
from rored_builder.assembly.entities import open_finder
from rored_builder.assembly.judges import open_judge
from rored_builder.assembly.splits import with_id
from rored_builder.assembly.stages import Sources, draw_negatives
from rored_builder.candidates import CANDIDATES, Candidate, read_candidates
from rored_builder.recipe import load_recipe
from rored_builder.runner import Row, Runner

SEEDS = range(3)
WAYS = [("paper", "none", "names"), ("clean", "none", "names"), ("clean", "model", "model")]


def positives(texts: list[LabelledText], seed: int) -> list[Row]:
    chance, rows = random.Random(seed), []
    for each in texts:
        if named := [fact for fact in each.relations if each.entities[fact[2]].type != "DATE"]:
            head, relation, tail = chance.choice(named)
            example = Example(each.text, each.entities[head].spans[0], each.entities[tail].spans[0], relation)
            key = sentence_key(each.text)
            rows.append(Candidate(with_id(example, key), key).to_row())
    return rows


def draw(texts: list[LabelledText], seed: int, procedure: str, judge: str, entities: str) -> list[Example]:
    overrides = [f"negatives.procedure={procedure}", f"judge.backend={judge}", f"entities.backend={entities}"]
    recipe = load_recipe("cpu", [*overrides, f"seed={seed}"])
    with tempfile.TemporaryDirectory() as work, open_judge(recipe.judge, recipe.llm, needed=True) as judging:
        runner = Runner(Path(work))
        known = runner.run("positives", CANDIDATES, lambda: positives(texts, seed))
        finder = open_finder(recipe.entities, every_type=False)
        negatives = draw_negatives(runner, known, Sources(translated=known), recipe, judging, finder)
        return [candidate.example for candidate in read_candidates(negatives)]


def is_related(example: Example, labelled: LabelledText) -> bool:
    pair = {labelled.entity_at(example.head), labelled.entity_at(example.tail)}
    return any(pair == {head, tail} for head, _, tail in labelled.relations)


def main() -> None:
    if not (path := SHARED / "native" / "dev.jsonl").exists():
        print("false negatives: skipped, needs the labelled sentences in ../shared")
        return
    texts = {each.text: each for each in read_labelled(path)}
    for procedure, judge, entities in WAYS:
        drawn = [each for seed in SEEDS for each in draw(list(texts.values()), seed, procedure, judge, entities)]
        wrong = sum(is_related(each, texts[each.text]) for each in drawn)
        way = f"{procedure} procedure, judge {judge}, entities {entities}"
        print(f"false negatives, {way}: {wrong} of {len(drawn)} ({wrong / len(drawn):.1%})", flush=True)


if __name__ == "__main__":
    main()
