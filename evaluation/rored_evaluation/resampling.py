"""Bootstrap intervals and the paired test. Rows of one sentence are not independent, so sentences are what is drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from rored.example import NO_RELATION, Example
from rored_f1.rored_f1 import macro_f1

RESAMPLES = 1000
SCORES = ("accuracy", "macro_f1", "micro_f1")
_AT_ONCE = 100

Draws = dict[str, np.ndarray]


def resample(examples: Sequence[Example], predicted: Sequence[str]) -> Draws:
    """Each score on each resample. The draws depend on the examples alone, so two systems' draws are paired."""
    _, sentence = np.unique([example.sentence for example in examples], return_inverse=True)
    labels, label = np.unique([[example.relation for example in examples], list(predicted)], return_inverse=True)
    gold, guessed = label.reshape(2, -1)
    shape, ones = (len(labels), sentence.max() + 1), np.ones(len(examples))
    counted = (((gold == guessed) * ones, gold), (ones, guessed), (ones, gold))
    tables = [sparse.csr_array((count, (label, sentence)), shape=shape) for count, label in counted]
    chance, sums = np.random.default_rng(0), []
    for _ in range(RESAMPLES // _AT_ONCE):
        times = np.stack(
            [np.bincount(chance.integers(shape[1], size=shape[1]), minlength=shape[1]) for _ in range(_AT_ONCE)]
        )
        sums.append([(table @ times.T).T for table in tables])
    right, found, wanted = np.concatenate(sums, axis=1)
    positive = labels != NO_RELATION
    return {
        "accuracy": right.sum(1) / wanted.sum(1),
        "macro_f1": macro_f1(right, found, wanted),
        "micro_f1": 2 * right[:, positive].sum(1) / np.maximum((found + wanted)[:, positive].sum(1), 1),
    }


def interval(draws: np.ndarray) -> list[float]:
    """The middle 95%."""
    return np.quantile(draws, [0.025, 0.975]).tolist()


def paired_test(difference: np.ndarray) -> dict[str, Any]:
    """Two-sided: how often the difference between two systems falls on its rarer side of zero."""
    rarer = min(int((difference <= 0).sum()), int((difference >= 0).sum()))
    return {"interval": interval(difference), "p": min(1.0, 2 * (rarer + 1) / (len(difference) + 1))}
