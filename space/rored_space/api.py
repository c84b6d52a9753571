"""The endpoints for `gradio_client`. They keep nothing between calls."""

from collections.abc import Iterator
from contextlib import contextmanager

import gradio as gr

from rored.errors import RoredError
from rored.formats import choose_format
from rored.formats.result import Result
from rored.relations import describe
from rored_space import inputs
from rored_space.service import LOWEST_SCORE, TOP_RELATIONS, Service
from rored_space.service import export as export_results


def add_api(service: Service) -> None:
    def read(text: str, threshold: float | None) -> list[Result]:
        if threshold is not None and not LOWEST_SCORE <= threshold <= 1:
            raise RoredError(f"the threshold must be between {LOWEST_SCORE} and 1")
        return service.choose(service.read(inputs.typed(text)), threshold)

    def extract(text: str, threshold: float | None = None) -> dict:
        """The entities and triples of a Romanian text."""
        with _explained():
            return read(text, threshold)[0].extraction.to_dict()

    def export(text: str, format: str = "turtle", threshold: float | None = None) -> str:
        """The same, in any format of `rored extract`."""
        with _explained():
            return export_results(read(text, threshold), choose_format(format))

    def classify(text: str, head: str, tail: str) -> list[dict]:
        """The likeliest relations from `head` to `tail`, two names in the sentence."""
        with _explained():
            ranked = service.extractor.classify(text, *inputs.find_pair(text, head, tail))[:TOP_RELATIONS]
        return [{"relation": id_, "label": describe(id_).label, "score": score} for id_, score in ranked]

    for endpoint in (extract, export, classify):
        gr.api(endpoint)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except RoredError as error:
        raise gr.Error(str(error), print_exception=False) from None
