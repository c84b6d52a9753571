"""What a joint model's outputs mean, and how they become scores."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rored.example import NO_RELATION

SAME_ENTITY = "same_entity"
UNRELATED, SAME = 0, 1  # the first two classes


@dataclass(frozen=True)
class Schema:
    types: tuple[str, ...]
    classes: tuple[tuple[str, ...], ...]
    """A pair gets one class. A class is one relation, or several that are often stated together (born and died in)."""
    calibration: tuple[float, ...] = (1.0, 0.0, 0.0)
    """The weights of `evidence` in the log-odds of a score."""
    threshold: float = 0.5

    @property
    def labels(self) -> list[str]:
        return [NO_RELATION, *sorted({relation for relations in self.classes[SAME + 1 :] for relation in relations})]

    @property
    def tags(self) -> tuple[str, ...]:
        return ("O", *(f"{place}-{kind}" for kind in self.types for place in "BI"))

    def score(self, probability: float, confidence: float) -> float:
        """The share of such triples that are right."""
        weighted = zip(self.calibration, evidence(probability, confidence), strict=True)
        return 1 / (1 + math.exp(-sum(weight * value for weight, value in weighted)))

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Schema":
        types, classes = tuple(fields["types"]), tuple(map(tuple, fields["classes"]))
        return cls(types, classes, tuple(fields["calibration"]), fields["threshold"])


def evidence(probability: float, confidence: float) -> tuple[float, float, float]:
    """The pair scorer's log-odds, the tagger's confidence in both entities, and a constant."""
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability)), math.log(max(confidence, 1e-4)), 1.0
