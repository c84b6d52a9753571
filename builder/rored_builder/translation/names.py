"""Names on their way through a small translation model, which knows few letters and garbles rare words."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from anyascii import anyascii
from rapidfuzz import fuzz

from rored.text.normalize import fold, normalize

_UNKNOWN_LETTER = re.compile(r"[^ -~ăâîșțéèáóöüäç–—“”‘’°£€]")
_WORD = re.compile(r"\w+")
_LOST_CAPITAL = re.compile(r"(?<!\w)<unk>(?=([a-zăâ]\w*))")
_STARTS_WITH_TZ = re.compile(r"[aă]r(?!pe)|in|ip|es|ig|ep|el")  # Țara, Ținutul; but Școala, Ștefan, Șarpele
_ENGLISH_ENDING = re.compile(r"(?:e?s|ed|ing|ly|ers?)$")
_RESPELLINGS = (("y", "i"), ("ph", "f"), ("kh", "h"), ("th", "t"), ("w", "v"))
_ALIKE, _ALIKE_BESIDE_A_NAME = 65, 50


def simplify(text: str) -> str:
    """Only letters that the model knows: it writes "Dvorák" back, but would lose the "ř" of "Dvořák"."""
    return _UNKNOWN_LETTER.sub(lambda letter: anyascii(letter[0]), text).replace("[", "(").replace("]", ")")


def restore_letters(source: str, output: str) -> str:
    """Undo `simplify` in each word that came through."""
    spellings = defaultdict(list)
    for word in _WORD.findall(source):
        spellings[simplify(word)].append(word)
    for plain, words in spellings.items():
        if plain and set(words) != {plain}:
            parts = re.split(rf"(?<!\w){re.escape(plain)}(?!\w)", output)
            if len(parts) == len(words) + 1:  # otherwise one of them may be a Romanian word that looks the same
                output = "".join(part + word for part, word in zip(parts, [*words, ""], strict=True))
    return output


def restore_capitals(output: str) -> str:
    """T5 has no piece for a capital Ș or Ț."""
    return _LOST_CAPITAL.sub(lambda lost: "Ț" if _STARTS_WITH_TZ.match(lost[1]) else "Ș", normalize(output))


@dataclass(frozen=True)
class Names:
    """Tells names from words by the model's own vocabulary: it can translate only what it has often seen."""

    knows: Callable[[str], bool]

    def rare(self, text: str) -> list[str]:
        """The words that a translation has to copy."""
        return [word for word in _WORD.findall(text) if self._is_proper(word) and not self.knows(word)]

    def restore(self, source: str, output: str) -> str:
        """Put "Dumbarton" back for "Damborton", but leave "Normandiei" for "Normandy"."""
        given, written = _WORD.findall(source), _WORD.findall(output)
        lost = [word for word in dict.fromkeys(given) if word not in written and self._is_proper(word)]
        new = [word for word in dict.fromkeys(written) if word not in given and word[0].isupper()]
        repairs: dict[str, str] = {}
        pairs = sorted(((likeness(name, word), name, word) for name in lost for word in new), reverse=True)
        for score, name, word in pairs:
            if score >= _ALIKE_BESIDE_A_NAME and word not in repairs and name not in repairs.values():
                beside_a_name = bool(_capitalised_neighbours(name, source) & _capitalised_neighbours(word, output))
                garbled = beside_a_name or (score >= _ALIKE and not self.knows(name) and not _adapted(name, word))
                if garbled or score >= _ALIKE:
                    repairs[word] = name if garbled else word
                    repairs[f" {name}"] = name  # each name is settled once, by its closest word
        return _WORD.sub(lambda word: repairs.get(word[0], word[0]), output)

    def _is_proper(self, word: str) -> bool:
        lower = word.lower()
        return word[0].isupper() and not (self.knows(lower) or self.knows(_ENGLISH_ENDING.sub("", lower)))


def likeness(one: str, other: str) -> float:
    """From 0 to 100, whatever the case, diacritics and word order."""
    one, other = fold(one), fold(other)
    return max(fuzz.ratio(one, other), fuzz.token_sort_ratio(one, other))


def _adapted(name: str, word: str) -> bool:
    """Whether the word is the name with a Romanian ending or spelling."""
    name, word = fold(name), fold(word)
    for english, romanian in _RESPELLINGS:
        name, word = name.replace(english, romanian), word.replace(english, romanian)
    return word.startswith(name[: max(4, len(name) - 2)])


def _capitalised_neighbours(word: str, text: str) -> set[tuple[str, str]]:
    found = re.findall(rf"(?:(\w+) )?\b{word}\b(?: (\w+))?", text)
    sides = {side for before, after in found for side in (("before", before), ("after", after))}
    return {(side, neighbour) for side, neighbour in sides if neighbour[:1].isupper()}
