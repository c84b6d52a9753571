"""Real Romanian sentences with a labelled pair, for the benchmarks of training and of label prediction."""

import json
import random
import sys
from pathlib import Path

from benchmarks.measure import SHARED

from rored.example import Example
from rored.labelled import read_labelled
from rored.relations import describe


def real_pairs(count: int, benchmark: str) -> list[Example]:
    """Speed depends on how the lengths of real sentences vary, so none are made up in their place."""
    path = SHARED / "native" / "train.jsonl"
    if not path.is_file():
        print(f"{benchmark}: skipped, it needs the real sentences in ../shared")
        sys.exit(0)
    examples = [
        Example(row.text, row.entities[head].spans[0], row.entities[tail].spans[0], relation)
        for row in read_labelled(path)
        for head, relation, tail in row.relations[:1]
    ]
    return random.Random(0).sample(examples, count)


def write_pairs(folder: Path, examples: list[Example]) -> str:
    rows = (example.to_row([describe(example.relation).label]) for example in examples)
    (folder / "train.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(folder / "train.jsonl")


def quiet_transformers() -> None:
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
