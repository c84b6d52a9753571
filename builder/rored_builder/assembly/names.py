"""Names by their capital letters, for a build with no entity model."""

import re

from rored.text.normalize import fold
from rored.text.spans import Span
from rored.text.tokens import tokenize

# Words that stand inside a name: "Ștefan cel Mare", "Curtea de Argeș", "Ludwig van Beethoven".
_INSIDE = re.compile("(?:de|cel|cea|lui|al|of|the|of the|van|von|der|van der|da|di|del|du|ibn|bin|&|-)")
# Capitalised for their place in the sentence, or parts of a name that are none by themselves.
_NO_NAME = re.compile(
    r"acum|astazi|azi|ieri|initial|totusi|ulterior"
    r"|a|al|ale|acest\w*|aceast\w*|aici|apoi|astfel|atat|ca|cand|catre|cea|cei|cel|cele|conform|cu|daca|dar|de|desi"
    r"|din|dintre|dupa|ea|ei|el|ele|este|impreuna|in|inainte|intre|langa|la|o|pana|pe|pentru|potrivit|prin|printre"
    r"|se|si|spre|sub|un|bd|dl|dna|dr|nr|str|\w+-|\w\.?|[ivxl]+(?:-\w+)?"
)
_LONGEST_LINK = 2


def capitalised_names(text: str) -> list[Span]:
    tokens = tokenize(text)
    words = [token.of(text) for token in tokens]
    runs: list[list[int]] = []
    for index, word in enumerate(words):
        if not word[0].isupper():
            continue
        if runs and _continues(words, runs[-1][-1], index):
            runs[-1].append(index)
        else:
            runs.append([index])
    names = []
    for run in runs:
        if _opens_sentence(words, run[0]) and (run[:2] != [run[0], run[0] + 1] or _is_no_name(words[run[0]])):
            run = run[1:]  # its capital says nothing
        if not all(_is_no_name(words[index]) for index in run):
            names.append(Span(tokens[run[0]].start, tokens[run[-1]].end))
    return names


def _continues(words: list[str], last: int, index: int) -> bool:
    between = words[last + 1 : index]
    if between == ["."]:
        return len(words[last]) == 1 or words[last] in ("Sf", "St", "Dr", "Gh", "Al")
    return not between or (len(between) <= _LONGEST_LINK and bool(_INSIDE.fullmatch(" ".join(between))))


def _opens_sentence(words: list[str], index: int) -> bool:
    return not any(word[0].isalnum() for word in words[:index]) or words[index - 1] in ".!?"


def _is_no_name(word: str) -> bool:
    return bool(_NO_NAME.fullmatch(fold(word)))
