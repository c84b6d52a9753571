"""Training only those word embeddings that the data uses."""

from collections.abc import Iterable

import torch
from torch import nn
from torch.nn import functional


class UsedRows(nn.Module):
    """An embedding table whose other rows are frozen.

    Two thirds of XLM-R and four fifths of MiniLM are embeddings, mostly for other languages. Those would get no
    gradient anyway, but they would be zeroed, clipped, stepped and checkpointed with the rest.
    """

    def __init__(self, table: nn.Embedding, used: Iterable[int]) -> None:
        super().__init__()
        self.table = table.requires_grad_(False)
        rows = torch.tensor(sorted(set(used)))
        self.trained = nn.Parameter(table.weight[rows])
        self.slots = nn.Buffer(torch.full((len(table.weight),), -1).index_put((rows,), torch.arange(len(rows))))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        slots = self.slots[ids]
        return torch.where(
            slots[..., None] >= 0, functional.embedding(slots.clamp(min=0), self.trained), self.table(ids)
        )

    @torch.no_grad()
    def merged(self) -> nn.Embedding:
        """The plain table, with the trained rows in their places."""
        self.table.weight[self.slots >= 0] = self.trained
        return self.table
