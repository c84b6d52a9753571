"""Many chats in one row of tokens, after a single copy of the prompt that they share.

That prompt lists every label, so it is several times as long as a sentence. Each chat sees the prompt and itself, at
the positions that it would have alone, so the model computes the same as for separate chats.
"""

from dataclasses import dataclass, field

import torch

SHARED, PADDING = -1, -2


@dataclass
class Pack:
    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    """The chat that each token belongs to, or SHARED."""
    _lengths: dict[int, int] = field(default_factory=dict)

    def add(self, owner: int, ids: list[int]) -> int:
        """Go on with a chat, and return the place of its last token. The shared prompt comes first."""
        start = self._lengths.get(owner, self._lengths.get(SHARED, 0))
        self._lengths[owner] = start + len(ids)
        self.ids += ids
        self.positions += range(start, start + len(ids))
        self.owners += [owner] * len(ids)
        return len(self.ids) - 1


def attention_mask(owners: torch.Tensor, dtype: torch.dtype, cached: int = 0) -> torch.Tensor:
    """What is added to the attention scores, [row, 1, query, key], for the tokens after the first `cached`."""
    places = torch.arange(owners.shape[1], device=owners.device)
    keys, queries = owners[:, None, None, :], owners[:, None, cached:, None]
    seen = ((keys == queries) | (keys == SHARED)) & (places <= places[cached:, None])
    return torch.zeros_like(seen, dtype=dtype).masked_fill_(~seen, -torch.inf)
