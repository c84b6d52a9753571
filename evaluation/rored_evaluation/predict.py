"""A model's predictions, made in parts: a stopped run keeps its finished parts, and several processes share them."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from rored import progress
from rored.batching import batched
from rored.classifier import PairClassifier
from rored.errors import RoredError
from rored.example import Example
from rored.files.output import write_json
from rored_evaluation.systems import Prediction

_PART_ROWS = 512


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def predict_rows(classifier: PairClassifier, examples: Sequence[Example], work: Path) -> list[Prediction]:
    """Under `accelerate launch`, each part is scored by one process, and all wait for the last."""
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    size = min(_PART_ROWS, -(-len(examples) // processes))
    parts = {work / f"{number * size}+{size}.json": part for number, part in enumerate(batched(examples, size))}
    own = list(parts.items())[rank::processes]
    with progress.task("predicting", sum(len(part) for _, part in own)) as advance:
        for path, part in own:
            if not path.exists():
                rows = classifier.predict(part)
                write_json(path, [(classifier.labels[row.argmax()], round(float(row.max()), 4)) for row in rows])
            advance(len(part))
    if processes > 1:
        import torch
        from accelerate import PartialState

        PartialState(cpu=not torch.accelerator.is_available()).wait_for_everyone()
    if not all(path.exists() for path in parts):
        raise RoredError(f"{work}: not every machine sees it; --out must be on a file system that they share")
    return [Prediction(*row) for path in parts for row in json.loads(path.read_bytes())]
