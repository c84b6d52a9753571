"""The stage that checks queries, given or written, and ties each to its document."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pyarrow as pa

from rored.errors import RoredError
from rored.files.documents import id_text
from rored.files.records import Record, read_records
from rored.files.table_rows import column_key
from rored.text.normalize import normalize
from rored_builder.retrieval.corpus import Documents
from rored_builder.retrieval.words import STOP_WORDS, words_of
from rored_builder.runner import Drop, Row, Runner, Table

LONGEST_QUERY = 2000
_QUERY_COLUMNS = ("query", "question", "anchor", "întrebare", "interogare", "text")
_DOCUMENT_COLUMNS = ("document_id", "document_ids", "doc_id", "doc_ids", "positive_id", "positive_ids", "corpus_id")
_SOURCE_COLUMNS = ("query_source", "source", "sursă")
_QUERIES = pa.schema({"query": pa.string(), "document": pa.int32(), "source": pa.string(), "anchor": pa.int32()})

_WRITING = "(?:articol|text|pasaj|paragraf|fragment|document)"
# What follows tells "ce spune articolul despre…" from "ce spune articolul 12" and "textul Constituției".
_UNNAMED = r"(?=$| (?:despre|ca|ce|cine|care|cum|cand|unde|de ce|cat\w*|in|cu|la|referitor|privind|dat|citit|citat)\b)"
_SELF_REFERENCE = re.compile(
    rf"""\bacest(?:ui)?\ {_WRITING}\b | \b(?:aceasta\ stire|acestei\ stiri)\b
    | \b(?:{_WRITING}(?:ul|ului)?|stirea|stirii)\ (?:acesta|aceasta|de\ mai\ (?:sus|jos)|de\ fata)\b
    | \b(?:conform|potrivit|(?:autor|subiect|titl)ul?|(?:tema|ideea)(?:\ \w+\ a)?)
      \ (?:{_WRITING}ului|stirii)(?-x:{_UNNAMED})
    | \b(?:spune|zice|afirma|descrie|prezinta|mentioneaza|relateaza|sustine|vorbeste|arata|explica|este|e)
      \ (?:{_WRITING}ul|stirea)(?-x:{_UNNAMED})
    | \b(?:in|din)\ (?:articol|text|pasaj|paragraf|fragment|stire)\b(?!\ (?:clar|simplu|liber)\b)
    | \b(?:mentionat|descris|prezentat|amintit)\w*\ (?:mai\ sus|in\ document)\b""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    document_id: str
    place: str
    source: str = ""


def check_queries(
    runner: Runner, documents: Documents, origin: Path | Table, read: Callable[[], Iterable[Query]]
) -> Table:
    """A row for each query and positive. Rows with the same words have the same `anchor`."""
    given = isinstance(origin, Path)  # a written query was made from the very text that kept its id
    return runner.run("queries", _QUERIES, lambda: _check(read(), documents, given), inputs=[documents.table, origin])


def is_self_referential(words: Sequence[str]) -> bool:
    """Whether a query speaks of the document itself, and so means nothing to someone who has not seen it."""
    return bool(_SELF_REFERENCE.search(" ".join(words)))


def read_queries(path: Path) -> Iterator[Query]:
    """A row may name several documents in a list."""
    columns: dict[tuple[str, ...], list[str]] = {}
    for record in read_records(path, columns=_QUERY_COLUMNS):
        names = tuple(record.fields)
        if names not in columns:
            columns[names] = _find_columns(record)
        text, documents, source = map(record.fields.get, columns[names])
        if isinstance(text, list | dict):
            raise RoredError(f"{record.place}: the query is a {type(text).__name__}, not text")
        for document in documents if isinstance(documents, list) and documents else [documents]:
            yield Query(id_text(text), id_text(document), record.place, id_text(source))


def _find_columns(record: Record) -> list[str]:
    present = {column_key(name): name for name in record.fields}
    found = []
    for names in (_QUERY_COLUMNS, _DOCUMENT_COLUMNS, _SOURCE_COLUMNS):
        found.append(next((present[key] for key in map(column_key, names) if key in present), ""))
        if not found[-1] and names is not _SOURCE_COLUMNS:
            raise RoredError(f"{record.place}: no column {names[0]!r} (found: {', '.join(record.fields)[:200]})")
    return found


def _check(queries: Iterable[Query], documents: Documents, given: bool) -> Iterator[Row | Drop]:
    ids, sources, ambiguous = (documents.columns[name].to_pylist() for name in ("id", "source", "ambiguous"))
    numbers = _numbers_by_name(ids)
    anchors: dict[str, int] = {}
    seen: set[tuple[int, int]] = set()
    for query in queries:
        text, number = normalize(query.text), numbers.get(normalize(query.document_id))
        words = words_of(text[:LONGEST_QUERY])
        if reason := _fault(text, words):
            yield Drop(reason, query.place, text[:LONGEST_QUERY])
        elif number is None or (given and ambiguous[number]):
            reason = "document_missing" if number is None else "document_id_repeated"
            yield Drop(reason, query.place, f"{text} ({normalize(query.document_id)})")
        elif (pair := (anchors.setdefault(" ".join(words), len(anchors)), number)) in seen:
            yield Drop("repeated", query.place, text)
        else:
            seen.add(pair)
            source = normalize(query.source) or sources[number]
            yield {"query": text, "document": number, "source": source, "anchor": pair[0]}


def _numbers_by_name(ids: Sequence[str]) -> dict[str, int]:
    """A text file may be named without its ending."""
    files = {str(PurePosixPath(id_).with_suffix("")): n for n, id_ in enumerate(ids) if id_.lower().endswith(".txt")}
    return files | {id_: number for number, id_ in enumerate(ids)}


def _fault(text: str, words: Sequence[str]) -> str | None:
    if not words:
        return "empty"
    if len(text) > LONGEST_QUERY:
        return "too_long"
    if is_self_referential(words):
        return "self_referential"
    return "stop_words_only" if STOP_WORDS.issuperset(words) else None
