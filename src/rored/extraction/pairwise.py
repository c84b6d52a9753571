"""Extraction with a model that labels one given pair at a time: luke, marker or qwen."""

from collections.abc import Sequence
from itertools import permutations
from threading import Lock

from rored.classifier import PairClassifier
from rored.example import NO_RELATION, Example
from rored.extraction.reader import Link, Mention, Reading, SentenceReader
from rored.relations import fold_inverse

_FARTHEST = 800  # characters between two mentions; it keeps the pairs of an endless sentence linear in its length


class PairwiseReader:
    """Entities come from `tagger`, relations from `classifier`."""

    def __init__(self, tagger: SentenceReader, classifier: PairClassifier) -> None:
        self._tagger, self._classifier = tagger, classifier
        self._turn = Lock()  # torch uses every core for one call

    def read(self, text: str, given: Sequence[Mention] | None = None) -> Reading:
        mentions = self._tagger.read(text).mentions if given is None else list(given)
        pairs = [
            (head, tail)
            for head, tail in permutations(mentions, 2)
            if abs(head.span.start - tail.span.start) <= _FARTHEST and not head.span.overlaps(tail.span)
        ]
        if not pairs:
            return Reading(mentions, [])
        with self._turn:
            probabilities = self._classifier.predict([Example(text, head.span, tail.span) for head, tail in pairs])
        links: dict[tuple[str, frozenset[Mention]], Link] = {}
        for (head, tail), row in sorted(zip(pairs, probabilities, strict=True), key=lambda each: -each[1].max()):
            if (label := self._classifier.labels[row.argmax()]) != NO_RELATION:
                link = Link(*fold_inverse(head, label, tail), float(row.max()))
                links.setdefault((link.relation, frozenset((head, tail))), link)
        return Reading(mentions, list(links.values()))
