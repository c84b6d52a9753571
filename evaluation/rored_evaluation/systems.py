"""A system under test: a model, or a file of predictions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rored.classifier import MODEL_FILE, model_folder, read_model_file, trained_sentences, weights_checksum
from rored.errors import RoredError
from rored.example import NO_RELATION, Example
from rored.files.records import layout_of, looks_like_json, read_records
from rored.files.table_rows import column_key
from rored.files.text import read_text
from rored.hashing import file_checksum
from rored.relations import inventory
from rored.text.normalize import fold

_LABEL_COLUMNS = ("prediction", "predicted", "pred", "relation", "label")


@dataclass(frozen=True, slots=True)
class Prediction:
    relation: str
    score: float | None = None


@dataclass(frozen=True)
class Model:
    name: str
    folder: Path
    family: str
    labels: list[str]

    @classmethod
    def named(cls, name: str) -> "Model":
        folder = model_folder(name)
        described = read_model_file(folder)
        return cls(short_name(name), folder, described["family"], described["labels"])

    @property
    def fingerprint(self) -> str:
        return file_checksum(self.folder / MODEL_FILE) + weights_checksum(self.folder)

    @property
    def trained_on(self) -> set[str] | None:
        return trained_sentences(self.folder)


def short_name(name: str | Path) -> str:
    """A Hub id, or the last part of a path: results get published, and this machine's folders do not."""
    return Path(name).resolve().name if Path(name).exists() else str(name)


def distinct_names(names: Sequence[str]) -> list[str]:
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({number})" for number, name in enumerate(names, 1)]


def read_predictions(path: Path, examples: Sequence[Example], labels: Mapping[str, str]) -> list[Prediction]:
    """One for each example: matched by id if the file has ids, and otherwise by order. A label is an id or a name."""
    names = (
        {relation.id: relation.label for relation in inventory().values()} | {NO_RELATION: NO_RELATION} | dict(labels)
    )
    known = {_spelling(name): relation for relation, name in names.items()} | {_spelling(each): each for each in names}
    found: list[tuple[str, str | None, Prediction]] = []
    for place, fields in _rows(path):
        label = str(fields[_label_column(place, fields)]).strip()
        if label not in names and _spelling(label) not in known:
            raise RoredError(f"{place}: unknown label {label!r}; the data has {', '.join(list(labels)[:8])}, ...")
        id_ = None if fields.get("id") in (None, "") else str(fields["id"]).strip()
        found.append((place, id_, Prediction(label if label in names else known[_spelling(label)], _score(fields))))
    if any(id_ is not None for _, id_, _ in found):
        return _by_id(path, found, examples)
    if len(found) != len(examples):
        raise RoredError(f"{path}: has {len(found):,} predictions, and the data {len(examples):,} rows")
    return [prediction for _, _, prediction in found]


def _label_column(place: str, fields: Mapping[str, Any]) -> str:
    """A copy of the data with a column added must never be scored by its own gold labels."""
    plain = [column for column in fields if column in _LABEL_COLUMNS and "tokens" not in fields]
    columns = [column for column in fields if column.startswith("pred")] or plain
    if len(columns) != 1:
        raise RoredError(f"{place}: name the one column of predicted labels 'prediction' (found: {', '.join(fields)})")
    return columns[0]


def _score(fields: Mapping[str, Any]) -> float | None:
    """Scores only order the report's errors, so one that is no number is left out."""
    text = str(fields.get("score")).replace(",", ".")
    return float(text) if re.fullmatch(r"-?\d+(\.\d*)?([eE]-\d+)?", text) else None


def _spelling(label: str) -> str:
    return " ".join(fold(label).replace("_", " ").split())


def _rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    lines = [] if layout_of(path) in ("json", "parquet") else read_text(path).splitlines()
    text = "\n".join(lines).strip()
    if lines and not looks_like_json(text) and not any(separator in text for separator in ",;\t|"):
        labels = [(number, line.strip().strip('"')) for number, line in enumerate(lines, 1) if line.strip()]
        yield from ((f"{path}:{n}", {"label": label}) for n, label in labels if column_key(label) not in _LABEL_COLUMNS)
        return
    for record in read_records(path, columns=_LABEL_COLUMNS):
        yield record.place, {column_key(column): value for column, value in record.fields.items()}


def _by_id(
    path: Path, found: list[tuple[str, str | None, Prediction]], examples: Sequence[Example]
) -> list[Prediction]:
    ids = [example.id for example in examples]
    if [id_ for _, id_, _ in found] == ids:
        return [prediction for _, _, prediction in found]
    wanted, given = set(ids), {}
    if len(wanted) < len(ids):
        raise RoredError(f"{path}: the data repeats ids, so predictions must be in its order")
    for place, id_, prediction in found:
        if id_ not in wanted or id_ in given:
            raise RoredError(f"{place}: the id {id_!r} {'is repeated' if id_ in given else 'is not in the data'}")
        given[id_] = prediction
    if missing := [id_ for id_ in ids if id_ not in given]:
        raise RoredError(f"{path}: {len(missing):,} rows have no prediction; the first is {missing[0]!r}")
    return [given[id_] for id_ in ids]
