"""The extractor's network: one encoder pass, a tag for each word, and a table of scores over all pairs of mentions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rored.extraction.schema import Schema

_WIDTH, _HEADS, _PAIR_LAYERS = 256, 8, 2
_DISTANCES = (1, 2, 3, 4, 6, 8, 12, 17, 25, 40)  # in pieces: exact when near, coarse when far
_BUCKETS = 2 * len(_DISTANCES) + 1
_FARTHEST_RANK = 5
_BIAS_GAIN = 4.0  # so that position biases learn as fast as the weights beside them


def _bucket(offset: Tensor) -> Tensor:
    steps = (offset.abs()[..., None] >= torch.tensor(_DISTANCES, device=offset.device)).sum(-1)
    return len(_DISTANCES) + torch.where(offset < 0, -steps, steps)


class Tagger(nn.Module):
    """Reads each piece with its two neighbours."""

    def __init__(self, hidden: int, tags: int) -> None:
        super().__init__()
        self.parts = nn.Linear(hidden, 3 * 128)
        self.tags = nn.Linear(hidden + 128, tags)

    def forward(self, states: Tensor) -> Tensor:
        before, own, after = self.parts(states).split(128, dim=-1)
        around = own + torch.cat([before[:, :1], before[:, :-1]], 1) + torch.cat([after[:, 1:], after[:, -1:]], 1)
        return self.tags(torch.cat([states, functional.gelu(around)], -1)).log_softmax(-1)


class PairLayer(nn.Module):
    """Each pair reads the sentence, knowing where its head and tail are; then the pairs that share its head or tail."""

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(3))
        self.query, self.memory, self.read = (
            nn.Linear(_WIDTH, _WIDTH),
            nn.Linear(hidden, 2 * _WIDTH),
            nn.Linear(_WIDTH, _WIDTH),
        )
        self.rivals, self.compared = nn.Linear(_WIDTH, 7 * 64), nn.Linear(3 * 64, _WIDTH)
        self.expand, self.contract = nn.Linear(_WIDTH, 2 * _WIDTH), nn.Linear(2 * _WIDTH, _WIDTH)
        self.dropout = nn.Dropout(dropout)
        # At the start, some attention heads look near the head, some near the tail, and the rest between the two.
        near = -0.5 * (torch.arange(_BUCKETS) - len(_DISTANCES)).abs()[:, None] / _BIAS_GAIN
        self.from_head = nn.Parameter(near * torch.tensor([1, 1, 0, 0, 0.3, 0.3, 0, 0]))
        self.from_tail = nn.Parameter(near * torch.tensor([0, 0, 1, 1, 0.3, 0.3, 0, 0]))
        self.between = nn.Parameter(torch.tensor([0, 0, 0, 0, 2.0, 2, 2, 0]) / _BIAS_GAIN)

    def forward(
        self, pairs: Tensor, states: Tensor, offsets: Tensor, between: Tensor, padding: Tensor | None
    ) -> Tensor:
        """`pairs` is [sentence, head, tail, width], `offsets` [sentence, mention, piece]."""
        sentences, count = pairs.shape[:2]
        size = _WIDTH // _HEADS
        query = self.query(self.norms[0](pairs)).reshape(sentences, -1, _HEADS, size).transpose(1, 2)
        keys, values = self.memory(states).reshape(sentences, -1, 2 * _HEADS, size).transpose(1, 2).split(_HEADS, 1)
        from_head, from_tail = (
            functional.embedding(offsets, table).permute(0, 3, 1, 2) for table in (self.from_head, self.from_tail)
        )
        bias = (
            from_head[:, :, :, None]
            + from_tail[:, :, None]
            + (between[..., None] * self.between).permute(0, 4, 1, 2, 3)
        )
        scores = query @ keys.transpose(2, 3) * size**-0.5 + _BIAS_GAIN * bias.flatten(2, 3)
        if padding is not None:
            scores = scores + padding[:, None, None]
        heard = (scores.softmax(-1) @ values).transpose(1, 2).reshape(sentences, count, count, _WIDTH)
        pairs = pairs + self.dropout(self.read(heard))

        same_head, same_tail, mirrored = self.rivals(self.norms[1](pairs)).split([192, 192, 64], -1)
        views = [_attend(same_head), _attend(same_tail.transpose(1, 2)).transpose(1, 2), mirrored.transpose(1, 2)]
        pairs = pairs + self.dropout(self.compared(torch.cat(views, -1)))
        return pairs + self.dropout(self.contract(functional.gelu(self.expand(self.norms[2](pairs)))))


def _attend(packed: Tensor) -> Tensor:
    query, keys, values = packed.split(64, -1)
    return (query @ keys.transpose(-1, -2) / 8).softmax(-1) @ values


class PairScorer(nn.Module):
    def __init__(self, hidden: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.mention = nn.Linear(3 * hidden, 4 * _WIDTH)
        self.gap, self.product = nn.Linear(hidden, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.distance, self.rank = nn.Embedding(_BUCKETS, _WIDTH), nn.Embedding(2 * _FARTHEST_RANK + 1, _WIDTH)
        for table in (self.distance, self.rank):
            nn.init.normal_(table.weight, std=0.1)
        self.layers = nn.ModuleList(PairLayer(hidden, dropout) for _ in range(_PAIR_LAYERS))
        self.norm, self.dropout = nn.LayerNorm(_WIDTH), nn.Dropout(dropout)
        self.classes = nn.Linear(_WIDTH, classes)
        nn.init.constant_(self.classes.bias[:1], 2.0)

    def forward(self, states: Tensor, spans: Tensor, padding: Tensor | None = None) -> Tensor:
        """Logits [sentence, head, tail, class]. `spans` are in pieces; `padding` is added to attention scores."""
        position = torch.arange(states.shape[1], device=states.device)
        start, last = spans[..., :1], spans[..., 1:] - 1
        offset = (position - last).clamp(min=0) + (position - start).clamp(max=0)
        inside = (offset == 0).to(states.dtype)
        ends = [(position == edge).to(states.dtype) @ states for edge in (start, last)]
        mentions = self.mention(torch.cat([*ends, inside @ states / inside.sum(-1, keepdim=True)], -1))
        head, tail, left, right = mentions.split(_WIDTH, -1)

        between = (offset[:, :, None] * offset[:, None] < 0).to(states.dtype)
        gap = between @ self.gap(states)[:, None] / between.sum(-1, keepdim=True).clamp(min=1)
        distance = (start.transpose(1, 2) - last).clamp(min=0) + (last.transpose(1, 2) - start).clamp(max=0)
        order = (start > start.transpose(1, 2)).sum(-1)
        rank = (order[:, None] - order[:, :, None]).clamp(-_FARTHEST_RANK, _FARTHEST_RANK) + _FARTHEST_RANK
        pairs = head[:, :, None] + tail[:, None] + self.product(left[:, :, None] * right[:, None]) + gap
        pairs = self.dropout(pairs + self.distance(_bucket(distance)) + self.rank(rank))
        offsets = _bucket(offset)
        for layer in self.layers:
            pairs = layer(pairs, states, offsets, between, padding)
        return self.classes(self.norm(pairs))


class JointNetwork(nn.Module):
    def __init__(self, encoder: nn.Module, schema: Schema) -> None:
        super().__init__()
        hidden = encoder.config.hidden_size
        self.encoder = encoder
        self.tagger = Tagger(hidden, len(schema.tags))
        self.scorer = PairScorer(hidden, len(schema.classes), encoder.config.hidden_dropout_prob)

    def forward(self, ids: Tensor, shapes: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The state and the tags' log-probabilities of each piece. Word shapes take the place of BERT's segment ids."""
        states = self.encoder(input_ids=ids, token_type_ids=shapes, attention_mask=mask).last_hidden_state
        return states, self.tagger(states)
