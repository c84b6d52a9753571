"""What is in a dataset: the paper's tables 2 to 6, the facts that both sources share, and the leak between splits."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

from rored.dataset import dataset_files, read_examples
from rored.errors import RoredError
from rored.example import NO_RELATION, TRANSLATED, WIKIPEDIA, Example
from rored.hashing import sentence_key
from rored.relations import describe
from rored_hub.tables import Cell, Table

TOP_RELATIONS = 20
_UNNAMED_SOURCE = "(none)"


@dataclass(frozen=True)
class Statistics:
    name: str
    examples: int
    positives: int
    relations: dict[str, Counter[str]]
    """Positive examples by relation and source, the commonest relation first."""
    labels: dict[str, str]
    overlap: tuple[int, int, int]
    """Relations only in the translated source, in both, and only in Wikipedia."""
    shared_facts: int
    leaked_rows: int
    """Rows outside `train` whose sentence is in `train`."""
    sources: Table
    coverage: Table
    top_relations: Table
    sentence_lengths: Table
    entity_lengths: Table
    shared: Table
    leak: Table
    stages: Table
    """Has no rows unless `rored build` made the dataset."""

    @property
    def tables(self) -> list[Table]:
        paper = [self.sources, self.coverage, self.top_relations, self.sentence_lengths, self.entity_lengths]
        return [table for table in (*paper, self.shared, self.leak, self.stages) if table.rows]


@dataclass(frozen=True, slots=True)
class _Row:
    """Lengths are those of the dataset's own tokens, which need not be ours."""

    split: str
    example: Example
    wording: str
    tokens: int
    head_tokens: int
    tail_tokens: int

    @property
    def source(self) -> str:
        return self.example.source or _UNNAMED_SOURCE

    @property
    def content(self) -> tuple[Hashable, ...]:
        return self.example.text, self.example.head, self.example.tail, self.example.relation

    @property
    def fact(self) -> tuple[str, str, str] | None:
        fact = self.example.head_qid, self.example.relation, self.example.tail_qid
        return fact if all(fact) and self.example.relation != NO_RELATION else None


def dataset_statistics(name: str | Path) -> Statistics:
    """Of a folder, a Hub id or a file, in our layout, the published RoRED's or FewRel's."""
    files, manifest = dataset_files(name)
    rows, labels = [], dict[str, str]()
    for split, paths in files.items():
        for example, fields in read_examples(paths):
            labels.setdefault(example.relation, (fields.get("names") or [describe(example.relation).label])[0])
            lengths = len(fields["tokens"]), _entity_length(fields, "head"), _entity_length(fields, "tail")
            rows.append(_Row(split, example, sentence_key(example.text), *lengths))
    if not rows:
        raise RoredError(f"{name}: the dataset has no rows")

    by_source = dict(sorted(_grouped(rows, lambda row: row.source).items(), key=_positive_sources_first))
    positives = [row for row in rows if row.example.relation != NO_RELATION]
    by_relation = sorted(_grouped(positives, lambda row: row.example.relation).items(), key=_largest_first)
    relations = {relation: Counter(row.source for row in group) for relation, group in by_relation}
    translated, native = ({each for each in relations if relations[each][source]} for source in (TRANSLATED, WIKIPEDIA))
    overlap = len(translated - native), len(translated & native), len(native - translated)
    shared_facts = len(_facts(by_source.get(TRANSLATED, [])) & _facts(by_source.get(WIKIPEDIA, [])))
    leaked_rows, leak = _leak(rows)
    top = [(relation, len(group), labels[relation]) for relation, group in by_relation[:TOP_RELATIONS]]
    shared = [
        (f"Relations only in {TRANSLATED}", overlap[0]),
        ("Relations in both", overlap[1]),
        (f"Relations only in {WIKIPEDIA}", overlap[2]),
        ("Facts in both (same head, relation and tail)", shared_facts),
    ]
    sentences = [(source, len(group), *_centre([row.tokens for row in group])) for source, group in by_source.items()]
    entities = [
        ("head", *_centre([row.head_tokens for row in rows])),
        ("tail", *_centre([row.tail_tokens for row in rows])),
    ]
    return Statistics(
        name=Path(name).resolve().name if Path(name).exists() else str(name),
        examples=len(rows),
        positives=len(positives),
        relations=relations,
        labels=labels,
        overlap=overlap,
        shared_facts=shared_facts,
        leaked_rows=leaked_rows,
        sources=_sources(by_source | {"total": rows}, list(files)),
        coverage=_coverage(relations, list(by_source)),
        top_relations=Table(f"Top {len(top)} relations by number of examples", ("Relation", "Examples", "Label"), top),
        sentence_lengths=Table("Sentence length in tokens", ("Source", "Examples", "Mean", "Median"), sentences),
        entity_lengths=Table("Entity length in tokens", ("Entity", "Mean", "Median"), entities),
        shared=Table("What the sources share", ("What", "Count"), shared),
        leak=leak,
        stages=stage_table(manifest.get("stages", [])),
    )


def stage_table(stages: Sequence[dict[str, Any]]) -> Table:
    """Of the `stages` of a manifest."""
    rows = [
        (each["name"], each["in"], each["out"], ", ".join(f"{why} {count:,}" for why, count in each["dropped"].items()))
        for each in stages
    ]
    return Table("Rows in and out of each stage", ("Stage", "In", "Out", "Dropped"), rows)


def _sources(by_source: dict[str, list[_Row]], splits: Sequence[str]) -> Table:
    totals = Counter(row.split for row in by_source["total"])
    table = []
    for source, rows in by_source.items():
        counts = Counter(row.split for row in rows)
        cells: list[Cell] = [source]
        for part, whole in [*((counts[split], totals[split]) for split in splits), (len(rows), totals.total())]:
            cells += [part, _percent(part, whole)]
        table.append(cells)
    columns = [column for split in (*splits, "total") for column in (split.capitalize(), "%")]
    return Table("Examples by source and split", ("Source", *columns), table)


def _coverage(relations: dict[str, Counter[str]], sources: Sequence[str]) -> Table:
    sizes = {source: [counts[source] for counts in relations.values() if counts[source]] for source in sources}
    rows = [(source, len(each), sum(each), max(each), *_centre(each)) for source, each in sizes.items() if each]
    columns = ("Source", "Relations", "Examples", "Max/rel.", "Mean/rel.", "Median/rel.")
    return Table("Relation coverage by source", columns, rows)


def _leak(rows: Sequence[_Row]) -> tuple[int, Table]:
    train = [row for row in rows if row.split == "train"]
    held_out = [row for row in rows if row.split != "train"]
    sentences = {key for row in train for key in (row.example.sentence, row.wording)}
    contents, facts = {row.content for row in train}, _facts(train)
    leaked = sum(row.example.sentence in sentences or row.wording in sentences for row in held_out)
    stating = [row for row in held_out if row.fact]
    counts = [
        ("Held-out rows whose sentence is in train", leaked, len(held_out)),
        ("Held-out rows that repeat a row of train", sum(row.content in contents for row in held_out), len(held_out)),
        ("Rows that repeat another row", len(rows) - len({row.content for row in rows}), len(rows)),
        ("Held-out facts that train states too", sum(row.fact in facts for row in stating), len(stating)),
    ]
    table = [(what, part, whole, _percent(part, whole)) for what, part, whole in counts]
    note = "Sentences are compared without case, diacritics, spacing or punctuation."
    return leaked, Table("Leak between splits", ("What", "Rows", "Of", "%"), table, note)


def _entity_length(fields: dict[str, Any], role: str) -> int:
    entity = fields.get(role) or fields[role[0]]
    return len((entity["indices"] if isinstance(entity, dict) else entity[2])[0])


def _facts(rows: Sequence[_Row]) -> set[tuple[str, str, str]]:
    return {fact for row in rows if (fact := row.fact)}


def _grouped(rows: Sequence[_Row], key: Callable[[_Row], str]) -> dict[str, list[_Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def _positive_sources_first(group: tuple[str, list[_Row]]) -> tuple[bool, str]:
    return group[1][0].example.relation == NO_RELATION, group[0]


def _largest_first(group: tuple[str, list[_Row]]) -> tuple[int, str]:
    return -len(group[1]), group[0]


def _centre(values: Sequence[int]) -> tuple[float, float]:
    return fmean(values), float(median(values))


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None
