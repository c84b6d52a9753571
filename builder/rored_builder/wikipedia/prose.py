"""The paragraphs of a page, still with their links and inline markup.

Every page passes through here, so each step is one regular expression that takes linear time.
"""

import re
from functools import cache
from itertools import groupby

from rored.text.normalize import fold
from rored_builder.wikipedia.templates import HOLE, expand_templates

_FILE_AND_CATEGORY = ("Fișier", "Fişier", "Imagine", "File", "Image", "Categorie", "Category")
_APART = "ref|references|gallery|imagemap|timeline|graph|mapframe|score|table|includeonly|templatestyles|pre|poem"
_UNREADABLE = "math|chem|ce|hiero|code|source|syntaxhighlight|nowiki|maplink"
# An element that is never closed runs to the end of the page, as a comment does.
_OPAQUE = re.compile(
    rf"""<(?: !--[^-]*+(?:-(?!->)[^-]*+)*+(?:-->)?
            | (?P<tag>(?P<apart>{_APART})|{_UNREADABLE})(?=[\s/>])[^<>]*+>
              (?:(?<=/>)|(?P<content>[^<]*+(?:<(?!/(?P=tag)\s*+>)[^<]*+)*+)(?:<[^>]*+>)?) )""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN = re.compile(r"[\w .,;:!?()'-]*")
_TABLE_EDGE = re.compile(r"\n[ \t:]*+(?:(\{\|)|\|\})")
_HEADING = re.compile(r"(={1,6})(.*)=\s*")
_APPENDICES = frozenset(
    "note|referinte|note si referinte|bibliografie|legaturi externe|vezi si|lectura suplimentara|surse".split("|")  # noqa: SIM905
)
_BLOCK_TAG = re.compile(r"</?(?:div|p|center|blockquote|li|ul|ol|dl|dd|dt|td|tr|th|hr|h\d)\b[^<>]*+>", re.IGNORECASE)
_SWITCH = re.compile(r"__[A-ZĂÂÎȘȚ_]{3,30}__")
_HOLES_ALONE = re.compile(rf"\n[ \t]*+{HOLE}[ \t{HOLE}]*+(?=\n|''')")


def paragraphs(wikitext: str, namespaces: tuple[str, ...] = ()) -> list[str]:
    """`namespaces` are the wiki's own names for files and categories. A list item is a paragraph."""
    text = _OPAQUE.sub(_opaque, f"\n{wikitext}\n")
    text = _without_tables(expand_templates(text))
    text = _attachments(namespaces).sub("", text)
    text = _HOLES_ALONE.sub("\n\n", _SWITCH.sub("", _BLOCK_TAG.sub("\n\n", text)))
    found, appendix = [], 0
    for running, lines in groupby(text.split("\n"), _is_running_text):
        if running:
            found += [] if appendix else [" ".join(lines).strip()]
            continue
        for line in filter(None, lines):
            if heading := _HEADING.fullmatch(line):
                if not appendix or len(heading[1]) <= appendix:
                    appendix = len(heading[1]) if fold(heading[2].strip("= ")) in _APPENDICES else 0
            elif line[0] in "*#:" and not appendix:
                found.append(line.lstrip("*#:; ").rstrip())
    return list(filter(None, found))


def _is_running_text(line: str) -> bool:
    return line.lstrip()[:1] not in "*#:;=|!" and not line.startswith("----")


def _opaque(element: re.Match[str]) -> str:
    if not element["tag"] or element["apart"]:
        return ""
    if element["tag"].lower() == "nowiki" and _PLAIN.fullmatch(content := element["content"] or ""):
        return f"\u200b{content}"  # the invisible space ends a link's trailing letters, as the tag does
    return HOLE


def _without_tables(text: str) -> str:
    if "{|" not in text:
        return text
    kept, depth, start = [], 0, 0
    for edge in _TABLE_EDGE.finditer(text):
        if not depth:
            kept.append(text[start : edge.start()])
        depth, start = depth + 1 if edge[1] else max(depth - 1, 0), edge.end()
    return "\n\n".join(kept if depth else [*kept, text[start:]])


@cache
def _attachments(namespaces: tuple[str, ...]) -> re.Pattern[str]:
    """Links that show no words in the text: files with their captions, categories, and other languages."""
    names = "|".join(map(re.escape, dict.fromkeys(namespaces + _FILE_AND_CATEGORY)))
    caption = r"(?:[^\[\]]++|\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\])*+"
    return re.compile(rf"\[\[ *+(?:(?i:{names}) *+:{caption}|(?:[a-z]{{2,3}}(?:-[a-z]++)*+|simple):[^\[\]|\n]*+)\]\]")
