"""The work behind the page and its API. A text is read once, at a low threshold; filters then only choose."""

import io
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from rored.extraction.bulk import extract_documents
from rored.extraction.extractor import Extractor
from rored.files.documents import Document
from rored.formats import Format
from rored.formats.result import Result

LOWEST_SCORE = 0.05
TOP_RELATIONS = 5


@dataclass(frozen=True, slots=True)
class Service:
    extractor: Extractor
    threshold: float
    """The model's own, at which the page starts."""

    @classmethod
    def open(cls, model: str | Path) -> "Service":
        extractor = Extractor(model)
        threshold, extractor.threshold = extractor.threshold, LOWEST_SCORE
        return cls(extractor, threshold)

    def read(self, documents: Iterable[Document]) -> list[Result]:
        return list(extract_documents(self.extractor, documents))

    def choose(
        self, results: Iterable[Result], threshold: float | None, relations: Collection[str] | None = None
    ) -> list[Result]:
        least = self.threshold if threshold is None else threshold
        return [Result(result.document, result.extraction.filtered(least, relations)) for result in results]


def export(results: Iterable[Result], format_: Format) -> str:
    out = io.StringIO(newline="")
    format_.write(results, out)
    return out.getvalue()
