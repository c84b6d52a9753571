"""A row's id and its side of the split. Each depends on the row alone, so a rebuild keeps both."""

from dataclasses import dataclass, replace

from rored.example import Example
from rored.hashing import assign_split, digest
from rored_builder.assembly.settings import SplitSettings

SPLITS = ("train", "test")


def with_id(example: Example, sentence: str, repeat: int = 0) -> Example:
    """`repeat` tells apart the equal rows that the paper's procedure keeps."""
    own = digest(example.text, *example.head, *example.tail, example.relation, repeat, length=8)
    return replace(example, id=f"{sentence}-{own}")


@dataclass(frozen=True)
class Splitter:
    settings: SplitSettings
    seed: int

    def side(self, example: Example) -> str:
        group = example.sentence if self.settings.by == "sentence" else example.id
        shares = 1 - self.settings.test_share, self.settings.test_share
        return assign_split(group, dict(zip(SPLITS, shares, strict=True)), self.seed)
