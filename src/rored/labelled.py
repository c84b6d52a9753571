"""Exhaustively labelled text: every entity, and every relation that the text states. Any other pair has none."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rored.errors import RoredError
from rored.example import NO_RELATION
from rored.files.records import read_records
from rored.relations import fold_inverse
from rored.text.spans import Span


class LabelledEntity(NamedTuple):
    type: str
    spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class LabelledText:
    id: str
    text: str
    entities: tuple[LabelledEntity, ...]
    relations: tuple[tuple[int, str, int], ...]
    """Head, relation and tail, with inverses folded. The numbers index `entities`."""

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "LabelledText":
        """Raises ValueError with the cause."""
        try:
            text = row["text"]
            entities = tuple(
                LabelledEntity(str(entity["type"]), tuple(Span(*span) for span in entity["spans"]))
                for entity in row["entities"]
            )
            for entity in entities:
                if not entity.spans or not all(
                    0 <= s.start < s.end <= len(text) and s.of(text).strip() for s in entity.spans
                ):
                    raise ValueError(f"the spans {list(map(list, entity.spans))} are empty or outside the text")
            relations = tuple(
                fold_inverse(each["head"], str(each["relation"]), each["tail"])
                for each in row["relations"]
                if each["relation"] != NO_RELATION
            )
            for head, relation, tail in relations:
                if head == tail or not all(
                    isinstance(each, int) and 0 <= each < len(entities) for each in (head, tail)
                ):
                    raise ValueError(f"{relation} links {head} and {tail}, not two of the {len(entities)} entities")
        except KeyError as error:
            raise ValueError(f"the field {error} is missing") from None
        except (TypeError, AttributeError) as error:
            raise ValueError(f"a field has the wrong type ({error})") from None
        return cls(str(row.get("id", "")), text, entities, relations)

    def entity_at(self, span: Span) -> int | None:
        """The entity with a mention that `span` matches."""
        return next((index for index, entity in enumerate(self.entities) if any(map(span.matches, entity.spans))), None)


def is_labelled_file(path: Path) -> bool:
    first = next(read_records(path), None) if path.is_file() and ".jsonl" in path.suffixes else None
    return first is not None and "entities" in first.fields


def read_labelled(path: Path) -> list[LabelledText]:
    rows: list[LabelledText] = []
    for record in read_records(path):
        try:
            rows.append(LabelledText.from_row({"id": len(rows) + 1, **record.fields}))
        except ValueError as error:
            raise RoredError(f"{record.place}: {error}") from None
    if not rows:
        raise RoredError(f"{path}: holds no labelled text")
    return rows
