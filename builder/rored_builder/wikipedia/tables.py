"""Reading a table that holds rows of several kinds, each with its own columns."""

from collections.abc import Iterator
from typing import Any

from rored_builder.runner import Table


def whole_rows(table: Table, *columns: str) -> Iterator[tuple[Any, ...]]:
    """The values of the rows that have all of `columns`."""
    for batch in table.batches(columns):
        yield from zip(*batch.drop_null().select(columns).to_pydict().values(), strict=True)
