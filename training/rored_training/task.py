"""What a model family gives the training loop."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import torch

Item = TypeVar("Item")


class Task(Protocol[Item]):
    model: torch.nn.Module
    """`model(**batch)["loss"]` is the mean loss of a batch."""

    def epoch(self, number: int) -> Sequence[Item]:
        """The items of one epoch, from 0. The same number gives the same items, and every epoch as many."""
        ...

    def length(self, item: Item) -> int: ...

    def collate(self, items: Sequence[Item]) -> dict[str, torch.Tensor]: ...

    def parameter_groups(self) -> list[dict[str, Any]]:
        """AdamW's groups. One that sets no `lr` or `weight_decay` gets the recipe's."""
        ...

    def validate(self) -> dict[str, float]:
        """Figures on the validation set. The epoch with the highest `score` is kept; with no score, the last."""
        ...

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the model's files, and return what its `rored.json` holds beside format, family and recipe."""
        ...
