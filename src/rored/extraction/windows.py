"""Text that is longer than the network reads at once."""

from collections.abc import Iterator

from tokenizers import Tokenizer

from rored.extraction.pieces import Pieces, cut_into_pieces
from rored.text.spans import Span

MAX_PIECES = 160
_MAX_CHARACTERS = 5 * MAX_PIECES


def windows(tokenizer: Tokenizer, text: str) -> Iterator[tuple[Span, Pieces]]:
    """Stretches that cover `text`, each starting about halfway into the one before. Most sentences are one."""
    start = 0
    while True:
        end = _word_edge(text, start, start + _MAX_CHARACTERS)
        while len((pieces := cut_into_pieces(tokenizer, text[start:end])).ids) > MAX_PIECES:
            end = _word_edge(text, start, start + (end - start) * (MAX_PIECES - 10) // len(pieces.ids))
        yield Span(start, end), pieces
        if end == len(text):
            return
        start = _word_edge(text, start, (start + end + 1) // 2)


def _word_edge(text: str, start: int, end: int) -> int:
    """`end`, moved back to a space if the second half of the stretch has one."""
    if end >= len(text):
        return len(text)
    space = text.rfind(" ", (start + end) // 2 + 1, end + 1)
    return end if space < 0 else space


def around_pair(tokenizer: Tokenizer, text: str, head: Span, tail: Span) -> tuple[str, Span, Span]:
    """`text` if it fits; otherwise both mentions, each with as much around it as does."""
    first, second = sorted((head, tail))
    reach, short, moved = _MAX_CHARACTERS, text, (first, second)
    while len(short) > _MAX_CHARACTERS or len(tokenizer.encode(short)) > MAX_PIECES:
        reach = reach * 2 // 3
        one, other = (Span(span.start, min(span.end, span.start + reach)) for span in (first, second))
        start = max(0, one.start - reach)
        skipped = max(0, other.start - one.end - 2 * reach)
        short = text[start : one.end + reach] + text[one.end + reach + skipped : other.end + reach]
        moved = one.shifted(-start), other.shifted(-start - skipped)
    return (short, *moved) if head <= tail else (short, moved[1], moved[0])
