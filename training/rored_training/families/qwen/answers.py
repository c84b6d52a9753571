"""The labels' answers as a tree of tokens: greedy decoding that can only end at a label."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Branch:
    tokens: list[int]
    """What all of its answers go on with. The model is asked only where they part."""
    labels: list[int]
    children: list["Branch"]


def grow(answers: Mapping[int, list[int]]) -> Branch:
    """`answers` are each label's tokens. They close with an end token, so none is the start of another."""
    first = next(iter(answers.values()))
    if len(answers) == 1:
        return Branch(first, list(answers), [])
    common = next(place for place, column in enumerate(zip(*answers.values(), strict=False)) if len(set(column)) > 1)
    groups: dict[int, dict[int, list[int]]] = defaultdict(dict)
    for label, tokens in answers.items():
        groups[tokens[common]][label] = tokens[common:]
    return Branch(first[:common], list(answers), [grow(group) for group in groups.values()])


def descend(branch: Branch, chances: np.ndarray, row: np.ndarray) -> Branch:
    """Share the branch's probability in `row` among its children, by their `chances`, and return the likeliest."""
    mass = row[branch.labels].sum()
    for child, chance in zip(branch.children, chances, strict=True):
        row[child.labels] = mass * chance / len(child.labels)
    return branch.children[int(chances.argmax())]


def put_first(label: int, row: np.ndarray) -> None:
    """The greedy answer is the prediction. Where it is unsure, a label on a branch not taken may not outrank it."""
    chosen = row[label]
    np.minimum(row, chosen * 0.999, out=row)
    row[label] = chosen
    row /= row.sum()
