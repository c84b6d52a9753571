"""Opens a dataset: a folder, a Hub id, or a file in RoRED's or FewRel's layout."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rored.errors import RoredError
from rored.example import Example
from rored.files.records import layout_of, read_records
from rored.files.text import read_blocks, read_text
from rored.hashing import digest, file_checksum
from rored.relations import describe
from rored.repositories import local_folder

MANIFEST_FILE = "manifest.json"
DATASET_FORMAT = 1
_SPLIT_IN_NAME = re.compile(r"(?<![a-z])(train|test|validation|valid|val|dev|eval)(?![a-z])")
_SPLIT_NAMES = {"valid": "validation", "val": "validation", "dev": "validation"}
_PATTERNS = tuple(
    f"{folder}*.{kind}" for folder in ("data/", "") for kind in ("parquet", "jsonl", "jsonl.gz", "json", "json.gz")
)
_FEWREL_START = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\[\s*[{\]]')  # {"P19": [{


@dataclass(frozen=True)
class Dataset:
    name: str
    splits: dict[str, list[Example]]
    labels: dict[str, str]
    """The readable name of each relation in the data."""
    manifest: dict[str, Any]
    """Empty unless `rored build` made the dataset."""

    def split(self, name: str) -> list[Example]:
        if not self.splits.get(name):
            present = ", ".join(split for split, examples in self.splits.items() if examples) or "none"
            raise RoredError(f"{self.name}: the split '{name}' is missing or empty (splits with rows: {present})")
        return self.splits[name]


def open_dataset(name: str | Path, lone_file_split: str = "train") -> Dataset:
    """Rows without an id get `SPLIT-NUMBER`, counting from 0. A single file is the split `lone_file_split`."""
    files, manifest = dataset_files(name, lone_file_split)
    splits: dict[str, list[Example]] = {}
    labels: dict[str, str] = {}
    for split, paths in files.items():
        examples = splits[split] = []
        for example, row in read_examples(paths):
            examples.append(example if example.id else replace(example, id=f"{split}-{len(examples)}"))
            if example.relation not in labels:
                labels[example.relation] = _readable_name(example.relation, row.get("names"))
    return Dataset(str(name), splits, labels, manifest)


def _readable_name(relation: str, names: object) -> str:
    name = names[0] if isinstance(names, list) and names else names
    return name if isinstance(name, str) and name else describe(relation).label


def dataset_files(name: str | Path, lone_file_split: str = "train") -> tuple[dict[str, list[Path]], dict[str, Any]]:
    """The files of each split, and the manifest."""
    if Path(name).is_file():
        return {lone_file_split: [Path(name)]}, {}
    folder = local_folder(name, "dataset", _PATTERNS)
    return split_files(folder), read_manifest(folder)


def read_examples(paths: list[Path]) -> Iterator[tuple[Example, dict[str, Any]]]:
    """Each example, with the row that it was read from."""
    for place, row in (each for path in paths for each in read_rows(path)):
        try:
            example = Example.from_row(row)
        except ValueError as error:
            raise RoredError(f"{place}: {error}") from None
        yield example, row


def fingerprint(name: str | Path) -> str:
    """Changes with the content of the data files, and not with where they are."""
    files = dataset_files(name)[0]
    return digest(*(part for split in files for path in files[split] for part in (split, file_checksum(path))))


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST_FILE
    if not path.is_file():
        return {}
    try:
        manifest = json.loads(path.read_bytes())
        newer = manifest["format"] > DATASET_FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise RoredError(f"{path}: damaged ({error!r})") from None
    if newer:
        raise RoredError(f"{path}: format {manifest['format']} needs a newer rored")
    return manifest


def split_files(folder: Path) -> dict[str, list[Path]]:
    """The files of each split: those that the manifest lists, or else those named for a split."""
    if listed := read_manifest(folder).get("splits"):
        return {split: [folder / entry["file"]] for split, entry in listed.items()}
    for pattern in _PATTERNS:
        files: dict[str, list[Path]] = {}
        for path in sorted(folder.glob(pattern)):
            if found := _SPLIT_IN_NAME.findall(path.stem.lower()):
                files.setdefault(_SPLIT_NAMES.get(found[-1], found[-1]), []).append(path)
        if files:
            return dict(sorted(files.items(), key=lambda split: split[0] != "train"))
    raise RoredError(f"{folder}: not a dataset: it has no data/train.parquet, train.jsonl or the like")


def read_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row with its place. FewRel's own file is one object, with a list of rows under each relation."""
    if layout_of(path) != "json" or not _FEWREL_START.match(next(read_blocks(path))) or ".jsonl" in path.suffixes:
        yield from ((record.place, record.fields) for record in read_records(path))
        return
    try:
        whole = json.loads(read_text(path))
        for relation, rows in whole.items():
            for number, row in enumerate(rows):
                yield f"{path}: {relation}[{number}]", {**row, "relation": relation}
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        raise RoredError(f"{path}: not FewRel's layout, an object of relations with their rows ({error})") from None
