"""A pair model and its data as a task for the training loop."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from rored.classifier import write_trained_sentences
from rored.errors import RoredError
from rored_training.pairs.data import PairData
from rored_training.pairs.marking import Marked
from rored_training.pairs.model import PairModel

log = logging.getLogger(__name__)

Item = tuple[Marked, int]


class PairTask:
    def __init__(self, model: PairModel, data: PairData) -> None:
        self.model: torch.nn.Module = model
        self._data = data
        rows = model.encode(data.train)
        model.warn_of_long_entities(data.train, rows, "left out")
        kept = [(example, row) for example, row in zip(data.train, rows, strict=True) if row.whole]
        if not kept:
            raise RoredError(f"{data.name}: no row's entities fit max_length = {model.max_length}")
        numbers = {label: number for number, label in enumerate(model.labels)}
        self._items = [(row, numbers[example.relation]) for example, row in kept]
        self._sentences = {example.sentence for example, _ in kept}
        self._left_out = [example.id for example, row in zip(data.train, rows, strict=True) if not row.whole]
        self._validation = model.encode(data.validation)
        choice = f"{len(data.validation):,} more choose the best epoch" if data.validation else "the last epoch is kept"
        log.info("training on %s rows with %d labels; %s", f"{len(kept):,}", len(numbers), choice)

    def epoch(self, number: int) -> Sequence[Item]:
        return self._items

    def length(self, item: Item) -> int:
        return len(item[0].ids)

    def collate(self, items: Sequence[Item]) -> dict[str, torch.Tensor]:
        return self.model.collate([row for row, _ in items], [target for _, target in items])

    def parameter_groups(self) -> list[dict[str, Any]]:
        """Biases and norms are not decayed."""
        trained = [weight for weight in self.model.parameters() if weight.requires_grad]
        return [
            {"params": [weight for weight in trained if weight.ndim > 1]},
            {"params": [weight for weight in trained if weight.ndim <= 1], "weight_decay": 0.0},
        ]

    def validate(self) -> dict[str, float]:
        """The score is macro-F1."""
        if not self._validation:
            return {}
        from rored_f1.rored_f1 import score  # it brings `evaluate` with it, which a model that only predicts can spare

        predictions = [self.model.labels[best] for best in self.model.predict_encoded(self._validation).argmax(1)]
        scores = score(predictions, [example.relation for example in self._data.validation])
        return {"accuracy": scores["accuracy"], "score": scores["macro_f1"]}

    def save(self, folder: Path) -> dict[str, Any]:
        write_trained_sentences(folder, self._sentences)
        return self.model.save(folder) | {"names": self._data.labels, "left_out": self._left_out}
