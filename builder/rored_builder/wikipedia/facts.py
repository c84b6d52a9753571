"""Millions of facts at 12 bytes each, looked up by the items of a paragraph."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from rored_builder.runner import Table


class Fact(NamedTuple):
    subject: int
    property: int
    object: int


class FactIndex:
    def __init__(self, facts: Table) -> None:
        subjects, properties, objects = (column.to_numpy() for column in pq.read_table(facts.path).columns)
        pairs = subjects.astype(np.int64) << 32 | objects
        order = np.lexsort((properties, pairs))
        self._pairs, self._properties = pairs[order], properties[order]

    def among(self, items: Collection[int]) -> list[Fact]:
        ids = np.array(sorted(items), np.int64)
        pairs = (ids[:, None] << 32 | ids).ravel()
        starts = self._pairs.searchsorted(pairs)
        known = pairs[self._pairs.take(starts, mode="clip") == pairs]
        return [
            Fact(pair >> 32, property_, pair & 0xFFFFFFFF)
            for pair in known.tolist()
            for property_ in dict.fromkeys(
                self._properties[slice(*self._pairs.searchsorted((pair, pair + 1)))].tolist()
            )
        ]
