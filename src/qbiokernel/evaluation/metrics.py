"""Measures of a classifier. Each takes the true labels, the classes, and the decision scores."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import f1_score, matthews_corrcoef, roc_auc_score

from qbiokernel.arrays import Array, Floats
from qbiokernel.svm.decision import winners

Metric = Callable[[Array, Array, Floats], float]


def accuracy(y: Array, classes: Array, scores: Floats) -> float:
    """Return the share of rows that are labelled rightly."""
    return float(np.mean(classes[winners(scores)] == y))


def mcc(y: Array, classes: Array, scores: Floats) -> float:
    """Return Matthews' correlation coefficient."""
    return float(matthews_corrcoef(y, classes[winners(scores)]))


def macro_f1(y: Array, classes: Array, scores: Floats) -> float:
    """Return the mean F1 of the classes that occur or are predicted."""
    return float(f1_score(y, classes[winners(scores)], average="macro", zero_division=0))


def auc(y: Array, classes: Array, scores: Floats) -> float:
    """Return the area under the ROC curve: each class against the rest, averaged.

    It is NaN if the rows hold only one class.
    """
    columns = [-scores, scores] if scores.ndim == 1 else scores.T
    areas = [
        roc_auc_score(y == label, column)
        for label, column in zip(classes, columns, strict=True)
        if 0 < np.count_nonzero(y == label) < len(y)
    ]
    return float(np.mean(areas)) if areas else np.nan


METRICS: dict[str, Metric] = {"accuracy": accuracy, "mcc": mcc, "macro_f1": macro_f1, "auc": auc}
