"""Rows of JSONL, CSV and Parquet files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from rored.errors import RoredError, needs_extra
from rored.files.text import read_text


@dataclass(frozen=True, slots=True)
class Record:
    place: str
    """The file and line, for messages."""
    fields: dict[str, Any]


def read_records(path: Path) -> Iterator[Record]:
    if path.suffix == ".parquet":
        with needs_extra("parquet"):
            import pyarrow.parquet as pq
        rows = (row for batch in pq.ParquetFile(path).iter_batches() for row in batch.to_pylist())
        yield from (Record(f"{path}: row {number}", row) for number, row in enumerate(rows, 1))
        return
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                yield Record(f"{path}:{number}", orjson.loads(line))
            except orjson.JSONDecodeError as error:
                raise RoredError(f"{path}:{number}: not JSON: {error.msg}") from None
