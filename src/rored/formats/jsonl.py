"""JSON lines: one for each document, or one for each distinct fact."""

import shutil
from collections.abc import Iterable
from dataclasses import asdict
from tempfile import SpooledTemporaryFile
from typing import IO, TextIO

from rored.formats.graph import fact_graph
from rored.formats.result import Result, to_json

_FIELDS = ("id", "entities", "triples")


def write_documents(results: Iterable[Result], out: TextIO) -> None:
    """A long document's line is written part by part; its triples wait on disk until its entities are out."""
    stream = iter(results)
    for result in stream:
        out.write(to_json({"id": result.document.id, **result.kept(_FIELDS)})[:-1] + ',"entities":[')
        with SpooledTemporaryFile(2**20, "w+", encoding="utf-8", newline="") as waiting:
            entities, triples = _Items(out), _Items(waiting)
            while True:
                entities.add([entity.to_dict() for entity in result.entities])
                triples.add([triple.to_dict() for triple in result.triples])
                if result.document.last:
                    break
                result = next(stream)
            out.write('],"triples":[')
            waiting.seek(0)
            shutil.copyfileobj(waiting, out)
        out.write("]}\n")


def write_facts(results: Iterable[Result], out: TextIO) -> None:
    with fact_graph(results) as graph:
        for fact in graph.facts():
            line = {
                "head": asdict(fact.head),
                "relation": fact.relation,
                "label": fact.label,
                "tail": asdict(fact.tail),
            }
            counts = {"count": fact.count, "documents": fact.documents, "score": fact.score}
            out.write(to_json({**line, **counts, "evidence": fact.evidence}) + "\n")


class _Items:
    """The inside of a JSON array."""

    def __init__(self, out: IO[str]) -> None:
        self._out, self._separator = out, ""

    def add(self, items: list[dict[str, object]]) -> None:
        if items:
            self._out.write(self._separator + to_json(items)[1:-1])
            self._separator = ","
