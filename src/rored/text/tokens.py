"""Romanian tokens, and the mapping between tokens and character spans."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from rored.text.spans import Span

# As in the RRT treebank, the hyphen stays with the clitic: "s-" "a", "într-" "o", "dându" "-i".
_BEFORE_HYPHEN = "[dp]?r?intr|într|de|pe|ce|că|le|li|mi|ne|ni|se|și|te|ți|vi|[cilmnsv]"
_AFTER_HYPHEN = "[ilmnos]|le|mă|mi|ne|se|și|te|ți|vă"
_TOKEN = re.compile(
    rf"""
      (?<!\w)(?:{_BEFORE_HYPHEN})-(?=[^\W\d])
    | (?<=\w)-(?:{_AFTER_HYPHEN})(?!\w)
    | (?:[^\W\d]\.){{2,}}
    | \d+(?:[.,:]\d+)+
    | \w+(?:(?:['’]|-(?!(?:{_AFTER_HYPHEN})(?!\w)))\w+)*
    | \.{{3}}
    | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NO_SPACE_BEFORE = re.compile(rf"[.,;:!?%)\]}}”»…]+|-(?:{_AFTER_HYPHEN})|['’]s|n['’]t")
_NO_SPACE_AFTER = re.compile(rf"[(\[{{„«]|(?:{_BEFORE_HYPHEN})-", re.IGNORECASE)


def tokenize(text: str, cut_at: Iterable[Span] = ()) -> list[Span]:
    """Token spans. No token crosses an edge of a span in `cut_at`, so each of those is whole tokens."""
    edges = sorted({0, len(text), *(edge for span in cut_at for edge in span)})
    return [Span(*token.span()) for start, end in pairwise(edges) for token in _TOKEN.finditer(text, start, end)]


def token_indices(tokens: Sequence[Span], span: Span) -> list[int]:
    return [index for index, token in enumerate(tokens) if token.overlaps(span)]


def locate_tokens(text: str, words: Iterable[str]) -> list[Span]:
    """The spans of the words that `text` was cut into. Raises ValueError if they are not its words, in order."""
    spans, position = [], 0
    for word in map(str.strip, words):
        start = text.find(word, position)
        if start < 0 or text[position:start].strip():
            raise ValueError(f"the token {word!r} does not come next in the text")
        position = start + len(word)
        spans.append(Span(start, position))
    return spans


def join_tokens(words: Iterable[str]) -> tuple[str, list[Span]]:
    """Text from tokens alone, and the span of each. A token of white space gets an empty span."""
    text, spans, glued, quoting = "", [], True, False
    for word in map(str.strip, words):
        if word:
            quote = word == '"'
            if not (glued or (quote and quoting) or _NO_SPACE_BEFORE.fullmatch(word)):
                text += " "
            quoting ^= quote
            glued = (quote and quoting) or bool(_NO_SPACE_AFTER.fullmatch(word))
        spans.append(Span(len(text), len(text) + len(word)))
        text += word
    return text, spans
