"""Calibrates scores and chooses the threshold, on validation sentences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from rored.extraction.reader import SentenceReader
from rored.extraction.schema import Schema, evidence
from rored.labelled import LabelledText
from rored_evaluation.triples import found_fact, gold_facts, precision_recall_f1

_THRESHOLDS = np.arange(20, 81) / 100


def tune(reader: SentenceReader, texts: Sequence[LabelledText], precision: float) -> tuple[Schema, dict[str, float]]:
    """The schema whose threshold gives the best F1 at no less than `precision`, with its figures."""
    features, truths, gold = [], [], 0
    for text in texts:
        wanted, seen = gold_facts(text), set()
        gold += len(wanted)
        for link in reader.read(text.text).links:
            fact = found_fact(text, link.head.span, link.relation, link.tail.span)
            if fact not in seen:
                seen.add(fact)
                features.append(evidence(link.probability, link.confidence))
                truths.append(fact in wanted)
    known, right = np.array(features).reshape(-1, 3), np.array(truths, dtype=bool)
    weights = _logistic_fit(known, right)
    scores = expit(known @ weights)
    figures = {
        float(threshold): precision_recall_f1(
            int(right[scores >= threshold].sum()), int((scores >= threshold).sum()), gold
        )
        for threshold in _THRESHOLDS
    }
    # Where none is precise enough, or all do as well, the one nearest to even odds is taken.
    threshold = max(
        figures, key=lambda at: (figures[at]["precision"] >= precision and figures[at]["f1"], -abs(at - 0.5))
    )
    schema = replace(reader.schema, calibration=tuple(weights.round(4).tolist()), threshold=threshold)
    return schema, {"score": max(each["f1"] for each in figures.values()), **figures[threshold]}


def _logistic_fit(features: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Platt scaling, pulled towards the network's own odds so that a few sentences cannot upset it."""
    own = np.array([1.0, 0.0, 0.0])
    signs = np.where(right, 1, -1)
    return minimize(
        lambda weights: -log_expit(signs * (features @ weights)).sum() + ((weights - own) ** 2).sum(), own
    ).x
