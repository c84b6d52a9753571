"""The stages that turn a user's files into a corpus: read, cleaned, and grouped into reprints."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from rored.errors import RoredError
from rored.files.documents import Document, list_files, read_documents
from rored.files.records import layout_of
from rored.hashing import digest
from rored.progress import track
from rored.repositories import local_folder
from rored.text.normalize import fold, normalize
from rored_builder.retrieval.boilerplate import strip_boilerplate
from rored_builder.retrieval.recipe import CorpusSettings
from rored_builder.retrieval.reprints import reprint_groups
from rored_builder.retrieval.words import Array, Words, split_words
from rored_builder.runner import Drop, Row, Runner, Table

_SOURCE_COLUMNS = ("source", "sursă", "outlet")
_TYPE_COLUMNS = ("type", "document_type", "doc_type", "tip")
_HUB_FILES = ("*.parquet", "*.jsonl", "*.jsonl.gz", "*.csv", "*.csv.gz", "*.tsv", "*.txt", "*.json.gz")
_NEARLY_WHOLE = 0.8

_DOCUMENTS = pa.schema(
    {"id": pa.string(), "source": pa.string(), "type": pa.string(), "text": pa.large_string(), "ambiguous": pa.bool_()}
)
_CLEANED = _DOCUMENTS.append(pa.field("boilerplate", pa.list_(pa.string())))
_STORIES = pa.schema({"document": pa.int32(), "reprints": pa.list_(pa.int32())})


@dataclass(frozen=True)
class Documents:
    """A document's number is its row in `table`."""

    table: Table

    @cached_property
    def columns(self) -> pa.RecordBatch:
        return self.table.whole()

    @cached_property
    def words(self) -> Words:
        return split_words(self.columns["text"])


@dataclass(frozen=True)
class Corpus:
    documents: Documents
    stories: Table

    @property
    def tables(self) -> list[Table]:
        return [self.documents.table, self.stories]

    @cached_property
    def originals(self) -> Array:
        """For each document, the one that stands for its group of reprints."""
        stories, originals = self.stories.whole(), np.arange(self.documents.table.kept)
        parents = stories["reprints"].value_parent_indices()
        originals[stories["reprints"].flatten().to_numpy()] = stories["document"].take(parents).to_numpy()
        return originals


def prepare_corpus(runner: Runner, name: str, settings: CorpusSettings) -> Corpus:
    """`name` is a file, a folder or a Hub id."""
    path, files, label = find_corpus(name)
    # A folder may hold a million texts, which are too many to hash and list one by one.
    stamps = [
        (file, status.st_size, status.st_ctime_ns, status.st_mtime_ns) for file in files if (status := file.stat())
    ]
    columns = settings.model_dump(exclude={"boilerplate_repeats", "reprint_overlap"})
    read = runner.run(
        "documents",
        _DOCUMENTS,
        lambda: _read(path, files, label, settings),
        inputs=[path] if path.is_file() else [],
        settings=[label, columns, not path.is_file() and digest(stamps)],
    )
    repeats, overlap = settings.boilerplate_repeats, settings.reprint_overlap
    documents = Documents(
        runner.run("cleaned", _CLEANED, lambda: _clean(read, repeats), inputs=[read], settings=repeats)
    )
    stories = runner.run(
        "distinct", _STORIES, lambda: _group(documents, overlap), inputs=[documents.table], settings=overlap
    )
    return Corpus(documents, stories)


def find_corpus(name: str) -> tuple[Path, list[Path], str]:
    """Its file or folder, the files to read, and the source of documents that name none."""
    path = Path(name)
    if path.exists():
        return path, list_files([path]), path.name.partition(".")[0] if path.is_file() else path.resolve().name
    if layout_of(path):
        raise RoredError(f"{name}: no such file")
    folder = local_folder(name, "dataset", _HUB_FILES)
    return folder, [file for file in list_files([folder]) if any(map(file.match, _HUB_FILES))], name


def _read(path: Path, files: Sequence[Path], label: str, settings: CorpusSettings) -> Iterator[Row | Drop]:
    sources = [settings.source_column] if settings.source_column else _SOURCE_COLUMNS
    types = [settings.type_column] if settings.type_column else _TYPE_COLUMNS
    unseen = {key: name for key in ("source_column", "type_column") if (name := getattr(settings, key))}
    rows: dict[str, Row] = {}
    documents = read_documents(files, settings.text_column, settings.id_column, optional=[*sources, *types])
    for document in track(documents, "Reading documents"):
        unseen = {key: name for key, name in unseen.items() if document.fields[name] is None}
        id_, subfolder = _id_and_subfolder(document, path)
        text = "\n".join(filter(None, map(normalize, document.text.splitlines())))
        if not any(map(str.isalnum, text)):
            yield Drop("empty", document.place, text)
        elif id_ in rows:
            rows[id_]["ambiguous"] |= text != rows[id_]["text"]
            yield Drop("repeated_id", document.place, id_)
        else:
            source, kind = _value(document, sources) or subfolder or label, fold(_value(document, types))
            rows[id_] = {"id": id_, "source": source, "type": kind, "text": text, "ambiguous": False}
    for key, name in unseen.items():
        raise RoredError(f"{path}: corpus.{key}: no document has a column {name!r}")
    yield from rows.values()


def _id_and_subfolder(document: Document, corpus: Path) -> tuple[str, str]:
    """An id that is made of a file's path counts from the corpus's folder."""
    inside = document.id.removeprefix(f"{corpus}{os.sep}")
    if inside == document.id:
        return normalize(inside), ""
    id_ = normalize(Path(inside).as_posix())
    return id_, id_.partition("/")[0] if document.place == document.id and "/" in id_ else ""


def _value(document: Document, names: Sequence[str]) -> str:
    return next((normalize(str(value)) for name in names if (value := document.fields[name]) not in (None, "")), "")


def _clean(documents: Table, repeats: int) -> Iterator[Row | Drop]:
    rows = list(documents.rows())
    stripped = strip_boilerplate([row["text"] for row in rows], [row["source"] for row in rows], repeats)
    for row, (text, removed) in zip(rows, stripped, strict=True):
        if any(map(str.isalnum, text)):
            yield row | {"text": text, "boilerplate": removed}
        else:
            yield Drop("only_boilerplate", row["id"], row["text"])


def _group(documents: Documents, overlap: float) -> Iterator[Row | Drop]:
    """The first nearly whole text of a group stands for it, and one with diacritics goes before one without."""
    groups: dict[int, list[int]] = {}
    for number, group in enumerate(reprint_groups(documents.words, overlap).tolist()):
        groups.setdefault(group, []).append(number)
    ids, texts, lengths = documents.columns["id"], documents.columns["text"], documents.words.lengths
    for members in groups.values():
        original = members[0]
        if len(members) > 1:
            whole = _NEARLY_WHOLE * lengths[members].max()
            original = min(members, key=lambda each: (lengths[each] < whole, _lacks_diacritics(texts[each].as_py())))
        reprints = [each for each in members if each != original]
        yield {"document": original, "reprints": reprints}
        yield from (Drop("reprint", ids[each].as_py(), f"of {ids[original].as_py()}") for each in reprints)


def _lacks_diacritics(text: str) -> bool:
    return fold(text) == text.casefold()
