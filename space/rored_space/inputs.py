"""What a visitor may bring, and the limits on it."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path

from rored.errors import RoredError
from rored.files.documents import Document, given_text, read_documents
from rored.formats.page import Language
from rored.text.normalize import normalize, normalize_with_offsets, strip_diacritics
from rored.text.spans import Span
from rored_space.words import say

LIMITS = {"characters": 50_000, "megabytes": 1, "rows": 1_000, "sentence": 1_000}
MAX_FILE_BYTES = LIMITS["megabytes"] * 2**20


class Refusal(RoredError):
    """An input that the page cannot take, with the reason in either language."""

    def __init__(self, key: str, **values: str) -> None:
        self._key, self._values = key, values
        super().__init__(self.in_language("en"))

    def in_language(self, language: Language) -> str:
        return say(self._key, language, **LIMITS, **self._values)


def typed(text: str | None) -> list[Document]:
    return _within_limits(given_text(text or ""))


def uploaded(path: Path) -> list[Document]:
    """The file is called by its name alone: where the server keeps it is not the visitor's concern."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Refusal("too_large")
    folder = f"{path.parent}{os.sep}"
    try:
        documents = _within_limits(read_documents([path], part_length=LIMITS["characters"] + 1))
    except Refusal:
        raise
    except RoredError as error:
        cause = str(error).replace(folder, "").removesuffix("; name one with --text-column")
        raise Refusal("unreadable", cause=cause) from None
    return [replace(document, id=document.id.removeprefix(folder)) for document in documents]


def _within_limits(documents: Iterable[Document]) -> list[Document]:
    taken, characters = [], 0
    for document in documents:
        taken.append(document)
        characters += len(document.text)
        if characters > LIMITS["characters"] or not document.last:
            raise Refusal("too_long")
        if len(taken) > LIMITS["rows"]:
            raise Refusal("too_many")
    return taken


def find_pair(text: str, head: str, tail: str) -> tuple[Span, Span]:
    """The two mentions nearest to each other, whatever their case and diacritics."""
    if len(text) > LIMITS["sentence"]:
        raise Refusal("long_sentence")
    if not all(map(normalize, (text, head, tail))):
        raise Refusal("no_pair")
    pairs = [pair for pair in product(_mentions(text, head), _mentions(text, tail)) if not Span.overlaps(*pair)]
    if not pairs:
        raise Refusal("overlap")
    return min(pairs, key=lambda pair: abs(pair[0].start - pair[1].start))


def _mentions(text: str, name: str) -> list[Span]:
    """Whole words, or else words that go on with an ending, as "Cluj" does in "Clujului"."""
    clean = normalize_with_offsets(text)
    bare, wanted = _bare(clean.text), re.escape(_bare(normalize(name[: LIMITS["sentence"]])))
    for ending in (r"(?!\w)", r"\w*"):
        if found := list(re.finditer(rf"(?<!\w){wanted}{ending}", bare, re.IGNORECASE)):
            return [clean.to_given(Span(*mention.span())) for mention in found]
    raise Refusal("not_found", name=name[:100])


def _bare(text: str) -> str:
    """Letter for letter, so that offsets hold."""
    return "".join(strip_diacritics(letter)[:1] or letter for letter in text)
