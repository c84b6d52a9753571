"""Entity tags, one for each word: 0 is outside, 2k+1 begins an entity of type k, and 2k+2 continues it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from rored.text.spans import Span


class Tagged(NamedTuple):
    words: Span
    type: int
    confidence: float


def encode_tags(length: int, entities: list[tuple[Span, int]]) -> np.ndarray:
    tags = np.zeros(length, dtype=np.int64)
    for words, kind in entities:
        tags[words.start : words.end] = 2 * kind + 2
        tags[words.start] = 2 * kind + 1
    return tags


def decode_tags(scores: np.ndarray) -> list[Tagged]:
    """The entities on the likeliest valid path. `scores` are log-probabilities, a row for each word."""
    barred = _barred(scores.shape[1])
    path = scores.argmax(axis=1)
    if barred[np.concatenate(([0], path[:-1])), path].any():  # otherwise it is Viterbi's path already
        path = _viterbi(scores, barred)
    chosen, tags = np.exp(scores[np.arange(len(path)), path]).tolist(), [*path.tolist(), 0]
    found = []
    for start, tag in enumerate(tags):
        if tag % 2:
            end = start + 1
            while tags[end] == tag + 1:
                end += 1
            found.append(Tagged(Span(start, end), tag // 2, min(chosen[start:end])))
    return found


@cache
def _barred(count: int) -> np.ndarray:
    """Minus infinity from a tag to one that cannot follow it."""
    before, after = np.indices((count, count))
    allowed = (after == 0) | (after % 2 == 1) | (before == after) | (before == after - 1)
    return np.where(allowed, 0, -np.inf).astype(np.float32)


def _viterbi(scores: np.ndarray, barred: np.ndarray) -> np.ndarray:
    best, came_from = barred[0] + scores[0], []
    for word in scores[1:]:
        reached = best[:, None] + barred
        came_from.append(reached.argmax(axis=0))
        best = reached.max(axis=0) + word
    path = [best.argmax()]
    for step in reversed(came_from):
        path.append(step[path[-1]])
    return np.array(path[::-1])
