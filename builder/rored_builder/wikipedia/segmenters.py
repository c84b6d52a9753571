"""Sentences of a paragraph: by our rules, by spaCy's Romanian rules, or by Stanza's Romanian model."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Protocol

from rored.errors import RoredError
from rored.text.sentences import split_sentences
from rored.text.spans import Span

_ASIDE = re.compile(r"\([^()]{0,200}+\)")
_STOP = re.compile(r"[.!?][^ .!?]*+(?=( \W{0,9}+)\w)")  # to the end of its word; the group runs to the next word


class Segmenter(Protocol):
    def __call__(self, paragraphs: Sequence[str]) -> Iterable[Iterable[int]]:
        """Where the sentences of each paragraph start."""
        ...


@cache
def load_segmenter(name: str) -> Segmenter:
    return {"rules": _rules, "spacy": _spacy, "stanza": _stanza}[name]()


def sentences(text: str, starts: Iterable[int], unbroken: Iterable[Span] = ()) -> list[Span]:
    """Cut at `starts`, but never inside a word, brackets or a span in `unbroken`, nor before lower case."""
    whole = [*unbroken, *(Span(*aside.span()) for aside in _ASIDE.finditer(text))]
    cuts = {0, len(text)}
    for start in starts:
        cut = text.rfind(" ", 0, start) + 1  # an opening quote or dash goes with the sentence that it opens
        opens = not any(map(str.isalnum, text[cut:start])) and not text[start : start + 1].islower()
        if opens and not any(span.start < cut < span.end for span in whole):
            cuts.add(cut)
    return [Span(start, start + len(text[start:end].rstrip())) for start, end in pairwise(sorted(cuts))]


def _rules() -> Segmenter:
    return lambda paragraphs: ([span.start for span in split_sentences(text)] for text in paragraphs)


def _spacy() -> Segmenter:
    import spacy

    nlp = spacy.blank("ro")
    nlp.add_pipe("sentencizer")

    # spaCy decides from the word that holds the stop, so it is shown those words alone, and each only once.
    @lru_cache(2**16)
    def ends_sentence(word: str) -> bool:
        return bool(nlp(f"{word} X")[-1].is_sent_start)

    def starts(text: str) -> list[int]:
        stops = _STOP.finditer(text)
        return [stop.end(1) for stop in stops if ends_sentence(text[text.rfind(" ", 0, stop.start()) + 1 : stop.end()])]

    def segment(paragraphs: Sequence[str]) -> list[list[int]]:
        with nlp.memory_zone():  # or the vocabulary grows with every new word of the dump
            return list(map(starts, paragraphs))

    return segment


def _stanza() -> Segmenter:
    import httpx2
    import stanza

    try:
        nlp = stanza.Pipeline("ro", processors="tokenize", download_method="reuse_resources", logging_level="ERROR")
    except (OSError, ValueError, httpx2.HTTPError) as error:
        cause = str(error).partition("\n")[0]
        raise RoredError(
            f"Stanza's Romanian model could not be loaded ({cause}). Set wikipedia.segmenter=rules to do without it"
        ) from error
    return lambda paragraphs: (
        [sentence.tokens[0].start_char for sentence in doc.sentences] for doc in nlp.bulk_process(list(paragraphs))
    )
