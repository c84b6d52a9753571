"""The forms that results are written in. Each writer takes a stream of results, and holds little of it in memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, TextIO

from rored.errors import RoredError

if TYPE_CHECKING:
    from rored.formats.result import Result


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    writer: str
    """Named and not imported, so that a run loads only the one that it uses."""

    @property
    def file_start(self) -> str:
        """Excel reads a CSV file as UTF-8 only after a byte-order mark."""
        return "\ufeff" if ".csv" in self.suffixes else ""

    def write(self, results: Iterable["Result"], out: TextIO) -> None:
        writer: Callable[[Iterable[Result], TextIO], None] = resolve_name(f"{__name__}.{self.writer}")
        writer(results, out)


FORMATS = {
    each.name: each
    for each in (
        Format("jsonl", (".jsonl",), "jsonl:write_documents"),
        Format("table", (".txt",), "table:write_table"),
        Format("csv", (".csv",), "spreadsheet:write_triples"),
        Format("facts", (".jsonl",), "jsonl:write_facts"),
        Format("facts-csv", (".csv",), "spreadsheet:write_facts"),
        Format("turtle", (".ttl",), "turtle:write_turtle"),
        Format("graphml", (".graphml",), "graphml:write_graphml"),
        Format("html", (".html", ".htm"), "page:write_page"),
    )
}
_UNWRITTEN = (".gz", ".parquet", ".tsv", ".xls", ".xlsx")


def choose_format(name: str | None, out: Path | None = None, terminal: bool = False) -> Format:
    """The one named, or else the one that the file's suffix stands for; a table for a terminal; otherwise JSONL."""
    suffix = out.suffix.lower() if out else ""
    if suffix in _UNWRITTEN:
        raise RoredError(f"{out}: {suffix} files are not written; the formats are {', '.join(FORMATS)}")
    if name is None:
        named = (each for each in FORMATS.values() if suffix in each.suffixes and each.name != "table")
        return next(named, FORMATS["table" if terminal and not out else "jsonl"])
    wanted = {"ttl": "turtle", "facts": "facts-csv" if suffix == ".csv" else "facts"}.get(name.lower(), name.lower())
    if wanted not in FORMATS:
        raise RoredError(f"unknown format {name!r}; choose one of: {', '.join(FORMATS)}")
    return FORMATS[wanted]
