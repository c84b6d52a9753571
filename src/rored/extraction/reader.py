"""Reads one normalised sentence: its mentions, and the relations between every two of them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from tokenizers import Tokenizer

from rored.extraction.pieces import Pieces, cut_into_pieces
from rored.extraction.schema import SAME, UNRELATED, Schema
from rored.extraction.tags import decode_tags
from rored.extraction.windows import around_pair, windows
from rored.relations import describe
from rored.text.spans import Span

_FAINTEST = 0.02  # a relation less likely than this is not worth a score
_MOST_MENTIONS = 24  # in one table of pairs, whose memory grows with their square


class Network(Protocol):
    def encode(self, ids: np.ndarray, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The state of each piece, and the log-probabilities of its tags."""
        ...

    def score(self, states: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """Probabilities [head, tail, class] for mentions given as spans of pieces."""
        ...


class Mention(NamedTuple):
    span: Span
    type: str = ""
    confidence: float = 1.0

    def shifted(self, offset: int) -> "Mention":
        return self._replace(span=self.span.shifted(offset))


class Link(NamedTuple):
    head: Mention
    relation: str
    tail: Mention
    probability: float

    @property
    def confidence(self) -> float:
        return self.head.confidence * self.tail.confidence


class Reading(NamedTuple):
    mentions: list[Mention]
    links: list[Link]


@dataclass(frozen=True, slots=True)
class _Encoded:
    pieces: Pieces
    states: np.ndarray
    mentions: list[Mention]


class SentenceReader:
    def __init__(self, network: Network, tokenizer: Tokenizer, schema: Schema) -> None:
        self.network, self.tokenizer, self.schema = network, tokenizer, schema
        labels = schema.labels
        self._column = {label: column for column, label in enumerate(labels)}
        self._labels_of_class = np.array([[label in each for label in labels] for each in schema.classes], np.float32)
        self._labels_of_class[SAME, UNRELATED] = 1
        self._symmetric = np.array([all(describe(name).symmetric for name in each) for each in schema.classes])
        self._symmetric[SAME] = True

    def read(self, text: str, given: Sequence[Mention] | None = None) -> Reading:
        """With `given` mentions, only those are returned and linked."""
        mentions: list[Mention] = []
        links: dict[tuple[Span, str, Span], Link] = {}
        for window, pieces in windows(self.tokenizer, text):
            if not pieces.words:
                continue
            encoded = self._encode(pieces)
            inside = [each.shifted(-window.start) for each in given or () if each.span.overlaps(window)]
            seen = _with_rivals(inside, encoded)
            if given is None:
                settled = _settle(seen, window, window.end == len(text), mentions)
            else:
                settled = {each: each.shifted(window.start) for each in inside}
            for head, relation, tail, probability in (
                link for group in _groups(seen) for link in self._links(group, encoded)
            ):
                if head in settled and tail in settled and settled[head] != settled[tail]:
                    link = Link(settled[head], relation, settled[tail], probability)
                    key = link.head.span, relation, link.tail.span
                    links[key] = max(link, links.get(key, link), key=lambda each: each.probability)
        return Reading(mentions if given is None else list(given), list(links.values()))

    def read_pairs(self, text: str, pairs: Sequence[tuple[Span, Span]]) -> np.ndarray:
        """Probabilities [pair, direction, label]: head to tail, then tail to head."""
        encoded: dict[str, _Encoded] = {}
        rows = []
        for pair in pairs:
            short, head, tail = around_pair(self.tokenizer, text, *pair)
            if short not in encoded:
                encoded[short] = self._encode(cut_into_pieces(self.tokenizer, short))
            mentions = _with_rivals([Mention(head), Mention(tail)], encoded[short])
            table = self._table(mentions[:_MOST_MENTIONS], encoded[short])
            rows.append(table[(0, 1), (1, 0)] @ self._labels_of_class)
        return np.array(rows)

    def _encode(self, pieces: Pieces) -> _Encoded:
        states, tags = self.network.encode(pieces.ids, pieces.shapes)
        mentions: list[Mention] = []
        for words, kind, confidence in decode_tags(tags[pieces.starts[:-1]]):
            span = pieces.characters_of(words)
            if mentions and mentions[-1].span.end == span.start:  # two halves of one word: "prim-" and "ministrul"
                span = Span(mentions.pop().span.start, span.end)
            mentions.append(Mention(span, self.schema.types[kind], confidence))
        return _Encoded(pieces, states, mentions)

    def _table(self, mentions: list[Mention], encoded: _Encoded) -> np.ndarray:
        words = np.array([encoded.pieces.words_of(mention.span) for mention in mentions])
        table = self.network.score(encoded.states, encoded.pieces.starts[words])
        return np.where(self._symmetric, (table + table.transpose(1, 0, 2)) / 2, table)

    def _links(self, mentions: list[Mention], encoded: _Encoded) -> Iterator[Link]:
        """The likeliest relations of each pair, in one direction. A fact is given once, at its likeliest mentions."""
        if len(mentions) < 2:
            return
        table = self._table(mentions, encoded)
        entity = ((table[..., SAME] > 0.5) | np.eye(len(mentions), dtype=bool)).argmax(axis=1).tolist()
        best, strength = table[..., SAME + 1 :].argmax(axis=-1) + SAME + 1, table[..., SAME + 1 :].max(axis=-1)
        stated = set()
        for head, tail in sorted(np.argwhere(strength >= _FAINTEST).tolist(), key=lambda at: -strength[at[0], at[1]]):
            for relation in self.schema.classes[best[head, tail]]:
                fact = (relation, frozenset((entity[head], entity[tail])))
                if entity[head] != entity[tail] and fact not in stated:
                    stated.add(fact)
                    probability = table[head, tail] @ self._labels_of_class[:, self._column[relation]]
                    yield Link(mentions[head], relation, mentions[tail], float(probability))


def _with_rivals(given: list[Mention], encoded: _Encoded) -> list[Mention]:
    """A pair is judged among the other mentions of its sentence, so the tagger's join those that were given."""
    return given + [each for each in encoded.mentions if not any(each.span.overlaps(other.span) for other in given)]


def _groups(mentions: list[Mention]) -> Iterator[list[Mention]]:
    """Those of a long list are paired with their neighbours, and with the first few, which it tends to be about."""
    ordered, first, step = sorted(mentions), _MOST_MENTIONS // 6, _MOST_MENTIONS // 2
    for start in range(first, max(len(ordered) - (_MOST_MENTIONS - first) + step, first + 1), step):
        yield ordered[:first] + ordered[start : start + _MOST_MENTIONS - first]


def _settle(seen: list[Mention], window: Span, last: bool, mentions: list[Mention]) -> dict[Mention, Mention]:
    """Add a window's new mentions to the sentence's, and map each of the window's to the one that stands for it."""
    settled = {}
    for mention in seen:
        placed = mention.shifted(window.start)
        earlier = bisect_right(mentions, placed.span.start, key=lambda each: each.span.end)
        if earlier < len(mentions):
            if mentions[earlier].span.matches(placed.span):
                settled[mention] = mentions[earlier]
        # One that the window may have cut is left to the next window, if that one will see its start.
        elif last or placed.span.end < window.end or mention.span.start < (window.end - window.start) // 2:
            mentions.append(placed)
            settled[mention] = placed
    return settled
