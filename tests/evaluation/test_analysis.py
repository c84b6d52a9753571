import random

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score, precision_recall_fscore_support

from rored.example import Example
from rored.text.spans import Span
from rored_evaluation.analysis import Answers, analyse
from rored_evaluation.systems import Prediction

LABELS = ["no_relation", "P19", "P20", "P26", "P40"]


def example(number, relation):
    return Example(f"A{number:04} și B{number:04}", Span(0, 5), Span(9, 14), relation, source="translated")


def answers(name, test, accuracy, trained_on=None):
    chance = random.Random(name)
    labels = [each.relation if chance.random() < accuracy else chance.choice(LABELS) for each in test]
    return Answers(name, list(map(Prediction, labels)), trained_on)


TEST = [example(number, LABELS[number % 5]) for number in range(300)]
TRAIN = [
    example(290 + n, label) for label, count in zip(LABELS, (9, 20, 60, 70, 300), strict=True) for n in range(count)
]


def test_figures_agree_with_scikit_learn_and_scipy():
    system = answers("a", TEST, 0.6)
    metrics = analyse(TEST, TRAIN, [system])
    gold, predicted = [each.relation for each in TEST], [each.relation for each in system.predictions]
    assert metrics["micro_f1"] == pytest.approx(f1_score(gold, predicted, labels=LABELS[1:], average="micro"))
    precision, recall, f1, _ = precision_recall_fscore_support(gold, predicted, labels=LABELS[1:])
    for measure, expected in (("precision", precision), ("recall", recall), ("f1", f1)):
        assert [metrics["by_relation"][label][measure] for label in LABELS[1:]] == pytest.approx(expected)
    assert metrics["correlations"]["f1"]["pearson"] == pytest.approx(stats.pearsonr(np.log([20, 60, 70, 300]), f1)[0])
    assert [(each["train"], each["relations"]) for each in metrics["by_frequency"]] == [
        ("≤50", 1),
        ("51–100", 2),
        ("251–500", 1),
    ]
    for name, (low, high) in metrics["intervals"].items():
        assert low < metrics[name] < high < low + 0.2


def test_counts_what_training_has_seen():
    metrics = analyse(TEST, TRAIN, [answers("a", TEST, 1), answers("b", TEST, 1, {TEST[0].sentence})])
    assert metrics["unseen_pairs"]["examples"] == 290
    assert [each["trained_on"]["sentences"] for each in metrics["systems"]] == [10, 1]


def test_rows_of_one_sentence_are_resampled_together():
    system = answers("a", TEST, 0.6)
    once = analyse(TEST, [], [system])["intervals"]["accuracy"]
    assert analyse(TEST * 9, [], [Answers("a", system.predictions * 9)])["intervals"]["accuracy"] == pytest.approx(once)


def test_the_paired_test_tells_a_better_system_from_an_equal_one():
    metrics = analyse(TEST, [], [answers("a", TEST, 0.6), answers("b", TEST, 0.9), answers("a", TEST, 0.6)])
    better, equal = (each["macro_f1"] for each in metrics["against_first"])
    assert better["p"] < 0.01 and better["interval"][0] > 0
    assert equal["p"] == 1 and equal["difference"] == 0
    scores = [each["macro_f1"] for each in metrics["systems"]]
    assert metrics["spread"]["macro_f1"]["deviation"] == pytest.approx(np.std(scores, ddof=1))
