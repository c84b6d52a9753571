"""Other forms of a labelled sentence: with other names, without diacritics, in capitals or without them."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from rored.labelled import LabelledText
from rored.text.normalize import strip_diacritics
from rored.text.spans import Span

_SWAPPED_TYPES = {"PER", "ORG", "LOC", "WORK", "EVENT", "DATE"}  # other words must agree with their neighbours
_GENITIVE_ENDINGS = ("lui", "ei", "ii", "lor")
_SPELLINGS: dict[Callable[[str], str], float] = {
    str: 0.79,
    strip_diacritics: 0.16,
    str.upper: 0.02,
    str.lower: 0.015,
    lambda text: strip_diacritics(text).lower(): 0.015,
}
_WITHOUT_FULL_STOP = 0.08


class Augmenter:
    def __init__(self, texts: Iterable[LabelledText], swap_share: float) -> None:
        self._swap_share = swap_share
        self._names: dict[object, list[str]] = defaultdict(list)
        for text in texts:
            for index, entity in enumerate(text.entities):
                self._names[_slot(text, index)].append(entity.spans[0].of(text.text))

    def vary(self, text: LabelledText, chance: random.Random) -> LabelledText:
        for index, entity in enumerate(text.entities):
            if entity.type in _SWAPPED_TYPES and len(entity.spans) == 1 and chance.random() < self._swap_share:
                text = _renamed(text, index, chance.choice(self._names.get(_slot(text, index)) or [""]))
        (spell,) = chance.choices(list(_SPELLINGS), list(_SPELLINGS.values()))
        spelled = spell(text.text)
        if len(spelled) != len(text.text):
            return text
        ends_in_entity = any(span.end == len(spelled) for entity in text.entities for span in entity.spans)
        if not ends_in_entity and chance.random() < _WITHOUT_FULL_STOP:
            spelled = spelled.removesuffix(".")
        return replace(text, text=spelled)


def _slot(text: LabelledText, index: int) -> object:
    """Names can change places when they have one type, case and set of roles: a country stays a country."""
    entity = text.entities[index]
    words = entity.spans[0].of(text.text).split()
    roles = frozenset((relation, head == index) for head, relation, tail in text.relations if index in (head, tail))
    if entity.type == "PER":
        return entity.type, len(words) > 1
    if entity.type == "DATE":
        return entity.type, len(words), words[0].isdigit()
    return entity.type, words[0].endswith(_GENITIVE_ENDINGS), roles


def _renamed(text: LabelledText, index: int, name: str) -> LabelledText:
    (old,) = text.entities[index].spans
    spans = [span for entity in text.entities for span in entity.spans]
    if not name or name in text.text or sum(map(old.overlaps, spans)) > 1:
        return text
    growth = len(name) - (old.end - old.start)

    def moved(span: Span) -> Span:
        return Span(span.start + growth * (span.start >= old.end), span.end + growth * (span.end >= old.end))

    entities = tuple(entity._replace(spans=tuple(map(moved, entity.spans))) for entity in text.entities)
    return replace(text, text=text.text[: old.start] + name + text.text[old.end :], entities=entities)
