"""Sentences by rule, with no model to load."""

import re
from itertools import pairwise

from rored.text.normalize import fold
from rored.text.spans import Span

# Abbreviations that a name or a number follows, without case or diacritics.
_ABBREVIATIONS = frozenset(
    """acad adj al alin ap approx aprox apr arh art asist aug av b-dul bd bdul bl blvd c ca cap cca cf col com conf cpt
    d d-l d-lui d-na d-nei d-ra dec dl dlui dna dnei dr dra drd ec ed engl et ex feb febr fig fr gen gral ian ing insp
    int iul iun jr jud lat lect lit loc lt m mr mrs ms mt mun n nov nr oct op p pag pct pl plt poz pp pr prof r sc sec
    sep sept serg sf slt sos sr st str tel trad univ v vf vol vs""".split()  # noqa: SIM905
)
_BREAK = re.compile(
    r"""(?P<stop>[.!?…])[.!?…]{0,9}+["”»’')\]]{0,3}+(?:\[\d{1,3}\])*+\s++(?=(?:[-–—]\s?)?["„“«'(\[]?(?P<next>\w))
    | (?:\r\n?|[\n\u2028\u2029\f])\s*+""",
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"[\w.-]*\Z")
_INITIALS = re.compile(r"(?:(?:Al|Ch|Em|Gh|Gr|Th|Șt|Şt|[^\W\d])\.-?)+")
_LINE_BREAKS = re.compile(r"\r\n?|[\n\u2028\u2029\f]")
_OPENERS = frozenset(
    "acest aceasta acesta aceste acolo apoi astfel cu dar de din dupa ea ei el in la pe pentru prin s se totusi".split()  # noqa: SIM905
)
_WORD = re.compile(r"\w+")
_WRAPPED_LINE = 50


def split_sentences(text: str) -> list[Span]:
    """Spans without the space around them. A line break ends a sentence, unless the text looks hard-wrapped there."""
    cuts = [0, *(gap.end() for gap in _BREAK.finditer(text) if _ends_sentence(text, gap)), len(text)]
    spans = []
    for start, end in pairwise(cuts):
        if sentence := text[start:end].lstrip():
            start = end - len(sentence)
            spans.append(Span(start, start + len(sentence.rstrip())))
    return spans


def _ends_sentence(text: str, gap: re.Match[str]) -> bool:
    if len(_LINE_BREAKS.findall(gap[0])) > 1:
        return True
    if not gap["stop"]:
        return not _is_wrapped(text, gap)
    if gap["next"].islower():
        return False
    if gap["stop"] != "." or not gap[0][1].isspace():
        return True
    before = _LAST_WORD.search(text, max(0, gap.start() - 24), gap.start())
    word = before[0] if before else ""
    if (word.isupper() and len(word) > 1 and "." not in word) or not word:
        return True  # an acronym, such as AP or SC, and no abbreviation
    if word.isdigit():
        return bool(
            text[max(0, gap.start() - len(word) - 1) : gap.start() - len(word)].strip("\r\n")
        )  # "1. " numbers a line
    if _INITIALS.fullmatch(f"{word}.") and word[0].isupper():
        following = _WORD.match(text, gap.start("next"))
        return bool(following) and fold(following[0]) in _OPENERS and text[following.end() : following.end() + 1] != "."
    return fold(word).rpartition(".")[2] not in _ABBREVIATIONS


def _is_wrapped(text: str, gap: re.Match[str]) -> bool:
    line = _LINE_BREAKS.split(text[max(0, gap.start() - 2 * _WRAPPED_LINE) : gap.start()])[-1].rstrip()
    if not line or line[-1] in ".!?…":
        return False
    following = text[gap.end() : gap.end() + 1]
    last_word = line.rpartition(" ")[2]
    unfinished = line[-1] == "," or (last_word.islower() and len(last_word) <= 3)
    return following.islower() or (
        following.isalnum() and (unfinished or _WRAPPED_LINE <= len(line) < 2 * _WRAPPED_LINE)
    )
