"""What the network is taught: items, their batches and the loss."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from rored.extraction.pieces import Pieces, cut_into_pieces
from rored.extraction.schema import SAME, UNRELATED, Schema
from rored.extraction.tags import decode_tags, encode_tags
from rored.labelled import LabelledText
from rored.relations import describe
from rored.text.spans import Span
from rored_training.families.joint.network import JointNetwork

_UNKNOWN = -100
_MOST_FALSE_MENTIONS = 3
_TAG_WEIGHT = 0.5


@dataclass(frozen=True, slots=True)
class Item:
    pieces: Pieces
    tags: np.ndarray
    """Of each piece; unknown but for a word's first."""
    mentions: np.ndarray
    """[mention, 3]: first word, end word, entity."""
    classes: np.ndarray
    """[mention, mention]"""
    exhaustive: bool


def relations_by_pair(text: LabelledText) -> dict[tuple[int, int], tuple[str, ...]]:
    pairs = defaultdict(set)
    for head, relation, tail in text.relations:
        pairs[head, tail].add(relation)
        if describe(relation).symmetric:
            pairs[tail, head].add(relation)
    return {pair: tuple(sorted(relations)) for pair, relations in pairs.items()}


def make_item(text: LabelledText, exhaustive: bool, tokenizer: Tokenizer, schema: Schema) -> Item:
    """In a text that is not exhaustive, the tags and all unlabelled pairs are unknown."""
    pieces = cut_into_pieces(tokenizer, text.text)
    mentions = [(pieces.words_of(span), index) for index, entity in enumerate(text.entities) for span in entity.spans]
    tags = np.full(len(pieces.ids), _UNKNOWN)
    classes = np.full((len(text.entities),) * 2, UNRELATED if exhaustive else _UNKNOWN)
    if exhaustive:
        typed = [(words, schema.types.index(text.entities[index].type)) for words, index in mentions]
        tags[pieces.starts[:-1]] = encode_tags(len(pieces.words), typed)
        np.fill_diagonal(classes, SAME)
    for pair, relations in relations_by_pair(text).items():
        classes[pair] = schema.classes.index(relations if relations in schema.classes else relations[:1])
    table = np.array([(*words, index) for words, index in mentions], dtype=np.int64).reshape(-1, 3)
    classes = classes[np.ix_(table[:, 2], table[:, 2])]
    np.fill_diagonal(classes, _UNKNOWN)
    return Item(pieces, tags, table, classes, exhaustive)


def collate(items: Sequence[Item]) -> dict[str, Tensor]:
    def padded(arrays: list[np.ndarray], value: int) -> Tensor:
        return pad_sequence(list(map(torch.from_numpy, arrays)), batch_first=True, padding_value=value)

    most = max(len(item.mentions) for item in items)
    classes = [np.pad(item.classes, (0, most - len(item.classes)), constant_values=_UNKNOWN) for item in items]
    return {
        "ids": padded([item.pieces.ids for item in items], 1),
        "shapes": padded([item.pieces.shapes for item in items], 0),
        "lengths": torch.tensor([len(item.tags) for item in items]),
        "starts": padded([item.pieces.starts for item in items], 0),
        "tags": padded([item.tags for item in items], _UNKNOWN),
        "mentions": padded([item.mentions for item in items], -1),
        "classes": torch.from_numpy(np.stack(classes)),
        "exhaustive": torch.tensor([item.exhaustive for item in items]),
    }


class Objective(nn.Module):
    def __init__(self, network: JointNetwork, dataset_weight: float) -> None:
        super().__init__()
        self.network, self.dataset_weight = network, dataset_weight

    def forward(self, **batch: Tensor) -> dict[str, Tensor]:
        mask = torch.arange(batch["ids"].shape[1], device=batch["ids"].device) < batch["lengths"][:, None]
        states, tags = self.network(batch["ids"], batch["shapes"], mask)
        loss = _TAG_WEIGHT * functional.nll_loss(tags.transpose(1, 2), batch["tags"], reduction="sum")
        padding = torch.where(mask, 0.0, -1e4)

        # Sentences with equally many mentions share a table of pairs, which then needs no padding.
        groups = defaultdict(list)
        for row, guessed in enumerate(tags.detach().float().cpu().numpy()):
            mentions, classes = _with_false_mentions({name: each[row] for name, each in batch.items()}, guessed)
            if len(mentions) > 1:
                groups[len(mentions)].append((row, mentions, classes))
        for group in groups.values():
            rows = [row for row, _, _ in group]
            mentions, classes = (torch.stack([each[part] for each in group]) for part in (1, 2))
            spans = batch["starts"][rows].gather(1, mentions[..., :2].flatten(1)).reshape(len(rows), -1, 2)
            logits = self.network.scorer(states[rows], spans, padding[rows])
            loss = loss + self._pair_loss(logits.float(), mentions[..., 2], classes, batch["exhaustive"][rows])
        if not groups:  # with several processes, every weight must take part in every step
            loss = loss + 0 * sum(weight.sum() for weight in self.network.scorer.parameters())
        return {"loss": loss / len(states)}

    def _pair_loss(self, logits: Tensor, entities: Tensor, classes: Tensor, exhaustive: Tensor) -> Tensor:
        # A dataset's pair is related whatever its sentence says, so it teaches which relation, and not whether.
        logits[..., : SAME + 1] -= 1e4 * ~exhaustive[:, None, None, None]
        losses = functional.cross_entropy(logits.permute(0, 3, 1, 2), classes, reduction="none")
        losses = (losses * torch.where(exhaustive, 1.0, self.dataset_weight)[:, None, None]).flatten(1)
        # A relation is labelled between entities: it is enough that one pair of their mentions states it.
        related = (classes > SAME).flatten(1)
        facts = (entities[:, :, None] * entities.shape[1] + entities[:, None]).flatten(1)
        least = torch.zeros_like(losses).scatter_reduce(1, facts, losses * related, "amin", include_self=False)
        return least.sum() + (losses * ~related).sum()


def _with_false_mentions(row: dict[str, Tensor], tags: np.ndarray) -> tuple[Tensor, Tensor]:
    """The scorer meets the tagger's mistakes in use, so it learns from them too."""
    gold = [mention for mention in row["mentions"].tolist() if mention[0] >= 0]
    starts, exhaustive = row["starts"][row["starts"] > 0].tolist(), bool(row["exhaustive"])
    clashes = Span.matches if exhaustive else Span.overlaps
    found = [each.words for each in decode_tags(tags[starts[:-1]])] if len(starts) > 1 else []
    false = [words for words in found if not any(clashes(words, Span(start, end)) for start, end, _ in gold)]
    false = false[: _MOST_FALSE_MENTIONS if exhaustive else 2 * _MOST_FALSE_MENTIONS]
    mentions = gold + [[*words, len(gold) + number] for number, words in enumerate(false)]
    known = row["classes"][: len(gold), : len(gold)]
    classes = functional.pad(known, (0, len(false)) * 2, value=UNRELATED if exhaustive else _UNKNOWN)
    return row["mentions"].new_tensor(mentions), classes.clone().fill_diagonal_(_UNKNOWN)
