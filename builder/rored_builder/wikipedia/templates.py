"""Templates: some hold words of the sentence, some hold none, and any other leaves a hole where words may have been."""

import re
from collections.abc import Callable
from functools import lru_cache

from rored.text.dates import MONTHS
from rored.text.normalize import fold

HOLE = "\ufffc"
"""Stands for words that cannot be known. A sentence with a hole is dropped, never passed off as whole."""
MAX_DEPTH = 20

_INNERMOST = re.compile(r"\{\{([^{}]*+(?:(?:\{(?!\{)|\}(?!\}))[^{}]*+)*+)\}\}")
_ARGUMENT = re.compile(r"\|((?:\[\[[^\[\]]*+\]\]|[^|])*+)")
_NAMED = re.compile(r"\s*+([\w -]++)=")
_NUMBER = re.compile(r"[-−]?\d[\d.,]*")
_LANGUAGES = {
    "ar": "arabă", "bg": "bulgară", "cs": "cehă", "de": "germană", "el": "greacă", "en": "engleză", "es": "spaniolă",
    "fr": "franceză", "hu": "maghiară", "it": "italiană", "ja": "japoneză", "la": "latină", "nl": "neerlandeză",
    "pl": "poloneză", "pt": "portugheză", "ro": "română", "ru": "rusă", "sr": "sârbă", "tr": "turcă",
    "uk": "ucraineană",
}  # fmt: skip
_UNITS = {"km2": "km²", "m2": "m²", "m3": "m³", "sqkm": "km²", "C": "°C", "F": "°F"}
_RANGES = {"-": "–", "–": "–", "to": "–", "la": "–", "and": " și ", "și": " și ", "x": " × "}
_SILENT = re.compile(
    r"cit(?:at|e|ation)\b.*|sfn.*|harv.*|efn.*|ref.*|#tag:ref|rp?|nota.*|necesita .*|nc|fact|cn|failed verification"
    r"|legatura nefunctionala|dead link|webarchive|flagicon|drapel|.* icon|anc(?:hor|ora)|sic|clear.*|-"
    r"|date biografice|coord.*|infoca?seta.*|infobox.*|cutie.*|ciot.*|defaultsort:.*|displaytitle:.*"
)
_SIGNS = {"!": "|", "=": "=", "nbsp": " ", "ndash": "–", "mdash": "—", "spaced ndash": " – ", "snd": " – ", "'": "’"}


class TooDeepError(ValueError):
    """Templates are nested past `MAX_DEPTH`."""


def expand_templates(wikitext: str) -> str:
    for _ in range(MAX_DEPTH + 1):
        wikitext, expanded = _INNERMOST.subn(_expand, wikitext)
        if not expanded:
            return wikitext
    raise TooDeepError


def _expand(template: re.Match[str]) -> str:
    name, bar, arguments = template[1].partition("|")
    if name[:10].lower() == "formatnum:":
        return name[10:].strip()
    render = _renderer(name[:100])
    if render is None:
        return "" if "\n|" in template[1] else HOLE  # an argument to a line is how boxes are written
    if isinstance(render, str):
        return render
    values = [_value(argument) for argument in _ARGUMENT.findall(bar + arguments)]
    try:
        return render([value for value in values if value is not None]) or HOLE
    except (IndexError, ValueError):
        return HOLE


def _value(argument: str) -> str | None:
    """Named arguments only tune the templates that are read here."""
    named = _NAMED.match(argument)
    if named and not named[1].strip().isdigit():
        return None
    return argument[named.end() if named else 0 :].strip()


@lru_cache(4096)
def _renderer(written: str) -> Callable[[list[str]], str] | str | None:
    name = " ".join(fold(written).replace("_", " ").split()).removeprefix("format:").removeprefix("template:")
    if language := _LANGUAGES.get(name.removeprefix("lang-")):
        return lambda values: f"în {language} {values[0]}"
    return "" if _SILENT.fullmatch(name) else _SIGNS.get(name) or _WORDS.get(name)


def _date(values: list[str]) -> str:
    if len(values) == 1 or not values[0].isdigit():
        return HOLE if re.search(r"\d-\d", values[0]) else values[0]
    year, month, day = map(int, values[:3])
    return f"{day} {MONTHS[month - 1]} {year}" if month > 0 and 1 <= day <= 31 else HOLE


def _quantity(values: list[str]) -> str:
    """The measure as written, without its conversion."""
    amount, unit = values[:2]
    if unit in _RANGES:
        amount, unit = f"{amount}{_RANGES[unit]}{values[2]}", values[3]
    return f"{amount} {_UNITS.get(unit, unit)}" if _NUMBER.match(amount) else HOLE


_WORDS: dict[str, Callable[[list[str]], str]] = {
    name: render
    for names, render in [
        ("nowrap|nobr|small|mic|smallcaps|abbr|nihongo", lambda values: values[0]),
        ("lang|transl", lambda values: values[1:][-1]),
        ("convert|conversie|cvt", _quantity),
        ("data|date|data nasterii|data nasterii si varsta|data decesului|data decesului si varsta", _date),
        ("birth date|birth date and age|death date|death date and age", _date),
        ("com", lambda values: f"[[Comuna {values[0]}, {values[1]}|{values[0]}]]"),
    ]
    for name in names.split("|")
}
