"""Millions of facts in little memory, looked up by the items of a paragraph."""

from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from rored_builder.runner import Table

_NONE = slice(0)


class Fact(NamedTuple):
    subject: int
    property: int
    object: int


class FactIndex:
    def __init__(self, facts: Table) -> None:
        subjects, properties, objects = (column.to_numpy() for column in pq.read_table(facts.path).columns)
        order = subjects.argsort(kind="stable")
        self._properties, self._objects = properties[order].data, objects[order].data
        known, starts, counts = np.unique(subjects[order], return_index=True, return_counts=True)
        self._rows = dict(zip(known.tolist(), map(slice, starts.tolist(), (starts + counts).tolist()), strict=True))

    def among(self, items: set[int]) -> list[Fact]:
        found: set[Fact] = set()
        for subject in items:
            rows = self._rows.get(subject, _NONE)
            if not items.isdisjoint(self._objects[rows]):
                stated = zip(self._properties[rows], self._objects[rows], strict=True)
                found.update(Fact(subject, property_, object_) for property_, object_ in stated if object_ in items)
        return sorted(found)
