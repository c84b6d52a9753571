"""A sentence as the network reads it: word pieces, each with the shape of its word."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from tokenizers import Tokenizer

from rored.text.spans import Span

_LOWER, _CAPITALISED, _UPPER, _DIGITS, _OTHER = range(5)
SHAPES = 10  # each of the five, on a word's first piece or on a later one
_SHOUTED_WORD = re.compile(r"\b[A-ZĂÂÎȘȚ]{5,}\b")


@dataclass(frozen=True, slots=True)
class Pieces:
    ids: np.ndarray
    shapes: np.ndarray
    words: list[Span]
    """In characters."""
    starts: np.ndarray
    """The first piece of each word, then the closing piece."""

    def words_of(self, span: Span) -> Span:
        """The words that a span of characters touches, or else the nearest one."""
        first = min(bisect_right(self.words, span.start, key=lambda word: word.end), len(self.words) - 1)
        return Span(first, max(first + 1, bisect_left(self.words, span.end, key=lambda word: word.start)))

    def characters_of(self, words: Span) -> Span:
        return Span(self.words[words.start].start, self.words[words.end - 1].end)


def cut_into_pieces(tokenizer: Tokenizer, text: str) -> Pieces:
    """`text` is normalised."""
    encoding = tokenizer.encode(_calmed(text))
    owners, offsets = encoding.word_ids, encoding.offsets
    starts = [index for index in range(1, len(owners)) if owners[index] != owners[index - 1]] or [1]
    words, shapes = [], [2 * _OTHER] * len(owners)
    for first, after in pairwise(starts):
        words.append(word := Span(offsets[first][0], offsets[after - 1][1]))
        shape = 2 * _shape(text[word.start : word.end])
        shapes[first:after] = [shape] + [shape + 1] * (after - first - 1)
    return Pieces(np.array(encoding.ids), np.array(shapes), words, np.array(starts))


def _calmed(text: str) -> str:
    """Capitals break into pieces that mean little, so they are spelled as usual, and left to the shapes to tell."""
    calm = text.capitalize() if text.isupper() else _SHOUTED_WORD.sub(lambda word: word[0].capitalize(), text)
    return calm if len(calm) == len(text) else text


def _shape(word: str) -> int:
    if word.islower():
        return _LOWER
    if word.isupper() and len(word) > 1:
        return _UPPER
    if word[:1].isalpha():
        return _CAPITALISED
    return _DIGITS if word[:1].isdigit() else _OTHER
