"""Character spans."""

from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def matches(self, other: "Span") -> bool:
        """Whether they share at least half of what they cover together."""
        shared = min(self.end, other.end) - max(self.start, other.start)
        return 2 * shared >= max(self.end, other.end) - min(self.start, other.start)

    def gap(self, other: "Span") -> int:
        return max(self.start - other.end, other.start - self.end)

    def shifted(self, offset: int) -> "Span":
        return Span(self.start + offset, self.end + offset)
