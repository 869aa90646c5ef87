"""Measures of a classifier. Each takes the true labels, the classes, and the decision scores.

They equal scikit-learn's, whose checks of each call would take longer than a small fit does.
"""

from collections.abc import Callable

import numpy as np

from qbiokernel.arrays import Array, Floats
from qbiokernel.svm.decision import winners

Metric = Callable[[Array, Array, Floats], float]


def accuracy(y: Array, classes: Array, scores: Floats) -> float:
    """Return the share of rows that are labelled rightly."""
    return float(np.mean(classes[winners(scores)] == y))


def mcc(y: Array, classes: Array, scores: Floats) -> float:
    """Return Matthews' correlation coefficient."""
    right, true, predicted = _tallies(y, classes, scores)
    spread = (1 - true @ true) * (1 - predicted @ predicted)
    return float((right.sum() - true @ predicted) / np.sqrt(spread)) if spread > 0 else 0.0


def macro_f1(y: Array, classes: Array, scores: Floats) -> float:
    """Return the mean F1 of the classes that occur or are predicted."""
    right, true, predicted = _tallies(y, classes, scores)
    return float(np.mean(2 * right / (true + predicted)))


def auc(y: Array, classes: Array, scores: Floats) -> float:
    """Return the area under the ROC curve: each class against the rest, averaged.

    It is NaN if the rows hold only one class.
    """
    columns = [-scores, scores] if scores.ndim == 1 else scores.T
    areas = [
        _area(column[y == label], column[y != label])
        for label, column in zip(classes, columns, strict=True)
        if 0 < np.count_nonzero(y == label) < len(y)
    ]
    return float(np.mean(areas)) if areas else np.nan


def _tallies(y: Array, classes: Array, scores: Floats) -> Floats:
    """Return each class's share of the rows: labelled rightly, in truth, and as predicted."""
    names, codes = np.unique(np.concatenate([y, classes[winners(scores)]]), return_inverse=True)
    true, predicted = codes.reshape(2, -1)
    groups = (true[true == predicted], true, predicted)
    return np.array([np.bincount(group, minlength=len(names)) / len(y) for group in groups])


def _area(own: Floats, others: Floats) -> float:
    """Return the chance that one of `own` outscores one of `others`. A tie counts half."""
    others = np.sort(others)
    below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
    return float(below.mean() / 2 / len(others))


METRICS: dict[str, Metric] = {"accuracy": accuracy, "mcc": mcc, "macro_f1": macro_f1, "auc": auc}
