"""The row that both sources hand to assembly: an example, with what is needed to split it and draw its negatives."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import pyarrow as pa

from rored.example import Example
from rored.text.spans import Span
from rored_builder.runner import Row, Table

_SPAN = pa.list_(pa.int32())
CANDIDATES = pa.schema(
    [(field.name, _SPAN if field.type is Span else pa.string()) for field in fields(Example)]
    + [("sentence", pa.string()), ("mentions", pa.list_(pa.struct([("span", _SPAN), ("qid", pa.string())])))]
)


@dataclass(frozen=True, slots=True)
class Candidate:
    example: Example
    sentence: str
    """`sentence_key` of the source sentence: the English one, for FewRel."""
    mentions: tuple[tuple[Span, str], ...] = ()
    """Every mention in the text that the source knows of, with its QID or ""."""

    def to_row(self) -> Row:
        row = {field.name: getattr(self.example, field.name) for field in fields(Example)}
        return row | {
            "sentence": self.sentence,
            "mentions": [{"span": span, "qid": qid} for span, qid in self.mentions],
        }

    @classmethod
    def from_row(cls, row: Row) -> "Candidate":
        values: Row = row | {"head": Span(*row["head"]), "tail": Span(*row["tail"])}
        example = Example(*(values[field.name] for field in fields(Example)))
        mentions = tuple((Span(*mention["span"]), mention["qid"]) for mention in row["mentions"])
        return cls(example, row["sentence"], mentions)


def read_candidates(*tables: Table) -> Iterator[Candidate]:
    return (Candidate.from_row(row) for table in tables for row in table.rows())
