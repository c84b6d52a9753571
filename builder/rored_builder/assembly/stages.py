"""Candidates in; positives and negatives out."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from rored.example import WIKIPEDIA, Example
from rored.relations import describe, inventory
from rored.text.spans import Span
from rored_builder.assembly.balance import balance
from rored_builder.assembly.entities import ENTITIES, EntityFinder, find_entities
from rored_builder.assembly.judges import Judging
from rored_builder.assembly.knowledge import all_mentions, gather_knowledge
from rored_builder.assembly.merge import merge
from rored_builder.assembly.negatives import clean_negatives, paper_negatives
from rored_builder.assembly.selection import select
from rored_builder.assembly.splits import Splitter
from rored_builder.candidates import CANDIDATES, Candidate, read_candidates
from rored_builder.recipe import Recipe
from rored_builder.runner import Drop, Row, Runner, Table
from rored_builder.translation.fewrel import read_fewrel
from rored_builder.wikipedia.stages import Aligned

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    fewrel: Sequence[Path] = ()
    translated: Table | None = None
    wikipedia: Aligned | None = None

    @property
    def tables(self) -> list[Table]:
        return [table for table in (self.translated, self.wikipedia and self.wikipedia.candidates) if table]

    def names(self, relation: str) -> tuple[str, str]:
        """A relation's label and description: the inventory's, or else the truthy dump's."""
        if self.wikipedia and relation not in inventory() and relation in self.wikipedia.labels:
            return self.wikipedia.labels[relation]
        return describe(relation).label, describe(relation).description


def choose_positives(runner: Runner, sources: Sources, recipe: Recipe, judging: Judging, limit: int | None) -> Table:
    splitter = Splitter(recipe.split, recipe.seed)
    merged = runner.run(
        "merge",
        CANDIDATES,
        lambda: merge(read_candidates(*sources.tables), splitter, recipe.balance.keep_repeats),
        inputs=sources.tables,
        settings=[recipe.model_dump(include={"seed", "split"}), recipe.balance.keep_repeats],
    )
    balancing = recipe.model_dump(include={"seed", "balance"})
    chosen = merged
    if sources.wikipedia and (judging.name or limit):
        labels = {relation: sources.names(relation)[0] for relation in sources.wikipedia.labels}
        chosen = runner.run(
            "judge" if judging.name else "limit",
            CANDIDATES,
            lambda: select(merged, judging.judge, labels, recipe.balance, limit, recipe.seed),
            inputs=[merged],
            settings=[balancing, limit, judging.settings, labels],
        )
    positives = runner.run(
        "balance", CANDIDATES, lambda: balance(chosen, recipe.balance, recipe.seed), inputs=[chosen], settings=balancing
    )
    if sources.wikipedia and not any(row["source"] == WIKIPEDIA for row in positives.rows(["source"])):
        log.warning("No example from Wikipedia is left: see what the last two stages dropped")
    return positives


def draw_negatives(
    runner: Runner, positives: Table, sources: Sources, recipe: Recipe, judging: Judging, finder: EntityFinder
) -> Table:
    clean, ratio = recipe.negatives.procedure == "clean", recipe.negatives.ratio
    with_known = clean or recipe.entities.backend == "names"
    found = runner.run(
        "entities",
        ENTITIES,
        lambda: find_entities(positives, finder, with_known),
        inputs=[positives],
        settings=[finder.name, clean],
    )
    titles, facts = (sources.wikipedia.titles, sources.wikipedia.facts) if sources.wikipedia else (None, None)

    def produce() -> Iterator[Row | Drop]:
        candidates = list(read_candidates(positives))
        entities = {row["text"]: [Span(*span) for span in row["spans"]] for row in found.rows()}
        drawn: Iterable[Example | Drop]
        if clean:
            names = {span.of(text) for text, spans in entities.items() for span in spans}
            names |= {span.of(each.example.text) for each in candidates for span, _ in all_mentions(each)}
            knowledge = gather_knowledge(names, _every_positive(sources), titles, facts)
            splitter = Splitter(recipe.split, recipe.seed)
            drawn = clean_negatives(candidates, entities, knowledge, judging.judge, splitter, ratio)
        else:
            drawn = paper_negatives(candidates, entities, ratio, recipe.seed)
        return (each if isinstance(each, Drop) else Candidate(each, each.sentence).to_row() for each in drawn)

    negatives = runner.run(
        "negatives",
        CANDIDATES,
        produce,
        inputs=[positives, found, *sources.tables, *sources.fewrel, *filter(None, (titles, facts))],
        settings=[recipe.model_dump(include={"seed", "split", "negatives"}), judging.settings],
        may_be_empty=True,
    )
    if negatives.kept < int(ratio * positives.kept) - 1:  # each side of the split rounds its own number
        log.warning(
            "The sentences gave only %s negatives for %s positives", f"{negatives.kept:,}", f"{positives.kept:,}"
        )
    return negatives


def _every_positive(sources: Sources) -> Iterator[Candidate]:
    """FewRel's pairs stay related when a limit, the translator or the cap leaves their rows out."""
    english, _ = read_fewrel(sources.fewrel)
    return chain(read_candidates(*sources.tables), (Candidate(example, "") for example in english))
