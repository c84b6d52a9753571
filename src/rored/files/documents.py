"""Texts with their ids, from files, folders and standard input."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from rored.errors import RoredError
from rored.files.records import (
    Layout,
    OnError,
    Record,
    layout_of,
    looks_like_json,
    parquet_records,
    parse_records,
    report,
)
from rored.files.table_rows import column_key, named_header
from rored.files.text import STDIN, OnRead, intact, name_of, read_blocks
from rored.text.parts import cut_into_parts

TEXT_COLUMNS = ("text", "textul", "content", "contents", "conținut", "body", "passage", "sentence", "propoziție")
ID_COLUMNS = ("id", "doc_id", "document_id", "corpus_id")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
_ROWS_TO_FIND_COLUMNS = 1000
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    fields: dict[str, Any] = field(default_factory=dict)
    """The kept columns."""
    place: str = ""
    start: int = 0
    """Where this text starts in its document, if that comes in parts."""
    last: bool = True


@dataclass(frozen=True, slots=True)
class _Columns:
    text: str | None
    id: str | None
    keep: Sequence[str]
    optional: Sequence[str]

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.text,) if self.text else TEXT_COLUMNS


def read_documents(
    sources: Iterable[str | Path],
    text_column: str | None = None,
    id_column: str | None = None,
    keep: Sequence[str] = (),
    on_error: OnError | None = None,
    *,
    optional: Sequence[str] = (),
    part_length: int | None = None,
    on_read: OnRead | None = None,
) -> Iterator[Document]:
    """One document for each row, and for each text file; with `part_length`, a longer one comes in parts.

    A bad row or file raises RoredError, or goes to `on_error` and is passed over. A text file's id is its path.
    A row without an id gets its number, after the path and a `#` if there are several files.
    Columns in `optional` are kept too, and a file may lack them.
    """
    paths, columns = list_files(sources), _Columns(text_column, id_column, keep, optional)
    for path in paths:
        try:
            content = _open(path, columns, on_error, on_read)
            if isinstance(content, _Text):
                name = name_of(path)
                yield from _in_parts(
                    Document(name, "", dict.fromkeys((*keep, *optional)), name), content.blocks, part_length
                )
                continue
            for document in _rows(content, columns, f"{name_of(path)}#" if len(paths) > 1 else "", on_error):
                yield from _in_parts(document, [document.text], part_length)
        except RoredError as error:
            report(error, on_error)


def list_files(sources: Iterable[str | Path]) -> list[Path]:
    """Folders are walked in order of name, without their hidden files."""
    paths = []
    for source in map(Path, sources):
        if source == STDIN or not source.is_dir():
            paths.append(source)
        elif found := sorted(path for path in source.rglob("*") if path.is_file() and _is_shown(path, source)):
            paths += found
        else:
            raise RoredError(f"{source}: the folder holds no files")
    return paths


def given_text(text: str, keep: Sequence[str] = (), part_length: int | None = None) -> Iterator[Document]:
    """A text that was typed and not read from a file."""
    return _in_parts(
        Document("text", "", dict.fromkeys(keep), "the given text"), [_whole_characters(text)], part_length
    )


def _in_parts(document: Document, blocks: Iterable[str], length: int | None) -> Iterator[Document]:
    """If reading fails halfway, the parts that were given are closed by an empty last one."""
    start = 0
    try:
        for text, last in cut_into_parts(blocks, length) if length else [("".join(blocks), True)]:
            yield replace(document, text=text, start=start, last=last)
            start += len(text)
    except RoredError:
        if start:
            yield replace(document, text="", start=start)
        raise


def _is_shown(path: Path, folder: Path) -> bool:
    return not any(part.startswith(".") or part.lower() in _SYSTEM_FILES for part in path.relative_to(folder).parts)


@dataclass(frozen=True, slots=True)
class _Text:
    blocks: Iterator[str]


def _open(path: Path, columns: _Columns, on_error: OnError | None, on_read: OnRead | None) -> _Text | Iterator[Record]:
    if layout_of(path) == "parquet":
        return parquet_records(path, on_read)
    blocks = read_blocks(path, on_read)
    first = next(blocks)
    blocks, layout = chain([first], blocks), _layout(path, first, columns)
    if layout == "text":
        return _Text(intact(blocks, name_of(path)))
    return parse_records(blocks, name_of(path), layout, on_error, columns.texts)


def _layout(path: Path, start: str, columns: _Columns) -> Layout:
    named = layout_of(path)
    if named not in (None, "text"):
        return named or "text"
    if looks_like_json(start):
        return "json"
    # A spreadsheet's "Unicode text" is a table in a .txt file; prose has no first line like "id<tab>text".
    header = named_header(start[:2000].splitlines()[:1], columns.texts)
    is_header = header and (
        columns.text or (len(header.names) > 1 and f"{header.separator} " not in start.partition("\n")[0])
    )
    return "table" if is_header or (path == STDIN and columns.text) else "text"


def _rows(records: Iterator[Record], columns: _Columns, prefix: str, on_error: OnError | None) -> Iterator[Document]:
    first, text_column = _find_columns(records, columns)
    for number, record in enumerate(chain(first, records), 1):
        names = _names_by_key(tuple(record.fields))
        values = {key: record.fields[name] for key, name in names.items()}
        text = record.fields.get(text_column, values.get(_key(text_column), _MISSING))
        if text is _MISSING:
            report(_missing(record, text_column, "--text-column"), on_error)
        elif not isinstance(text, str) and not _is_empty(text):
            report(RoredError(f"{record.place}: {text_column!r} holds {type(text).__name__}, not text"), on_error)
        else:
            id_names = (columns.id,) if columns.id else ID_COLUMNS
            id_ = next((values[_key(name)] for name in id_names if _key(name) in values), None)
            kept = {
                name: record.fields.get(name, values.get(_key(name))) for name in (*columns.keep, *columns.optional)
            }
            yield Document(id_text(id_) or f"{prefix}{number}", _whole_characters(text), kept, record.place)


_MISSING: Any = object()
_key = lru_cache(1024)(column_key)


@lru_cache(64)
def _names_by_key(names: tuple[str, ...]) -> dict[str, str]:
    return {_key(name): name for name in reversed(names)}


def _find_columns(records: Iterator[Record], columns: _Columns) -> tuple[list[Record], str]:
    """Reads until each named column has been seen, so that a mistyped name is one error and not one a row."""
    wanted = [(columns.texts, "--text-column"), *(((name,), "--keep") for name in columns.keep)]
    wanted += [((columns.id,), "--id-column")] if columns.id else []
    first: list[Record] = []
    seen: set[str] = set()
    for record in records:
        first.append(record)
        seen.update(map(_key, record.fields))
        absent = [(names[0], option) for names, option in wanted if seen.isdisjoint(map(_key, names))]
        if not absent:
            return first, next(name for name in columns.texts if _key(name) in seen)
        if len(first) == _ROWS_TO_FIND_COLUMNS:
            break
    if first:
        raise _missing(first[0], *absent[0])
    return [], ""


def _missing(record: Record, name: str, option: str) -> RoredError:
    present = ", ".join(record.fields)[:200] or "none"
    return RoredError(f"{record.place}: no column {name!r} (found: {present}); name one with {option}")


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def id_text(value: object) -> str:
    return _whole_characters(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _whole_characters(value: object) -> str:
    """JSON can hold half of an emoji, which no encoding can write. Its stand-in keeps the offsets."""
    return "" if _is_empty(value) else _SURROGATE.sub("\ufffd", str(value))
