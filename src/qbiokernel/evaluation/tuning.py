"""A grid search over kernels and C, in which all values of C share each kernel's work.

scikit-learn is imported late, as that takes longer than tuning on a small table does.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from qbiokernel.arrays import Array, Floats, Ints
from qbiokernel.evaluation.metrics import Metric, accuracy
from qbiokernel.kernels.base import Kernel, as_rows
from qbiokernel.kernels.points import Points
from qbiokernel.svm.decision import evidence
from qbiokernel.svm.tabulated import tabulate
from qbiokernel.svm.training import train_classes
from qbiokernel.threads import map_threads

Fold = tuple[Ints, Ints]


@dataclass(frozen=True)
class Choice:
    """The winner of a search, not yet fitted, with its mean score over the folds."""

    kernel: Kernel
    C: float
    score: float


def variants(kernel: Kernel, grid: Mapping[str, Sequence[Any]]) -> list[Kernel]:
    """Return a copy of `kernel` for each point of a grid such as ``{"gamma": [0.1, 1]}``."""
    from sklearn.base import clone
    from sklearn.model_selection import ParameterGrid

    return [clone(kernel).set_params(**params) for params in ParameterGrid(dict(grid))]


def scores_for_costs(
    kernel: Kernel,
    costs: Sequence[float],
    X: Floats,
    y: Array,
    X_test: Floats,
    *,
    class_weight: Any = None,
) -> tuple[Array, list[Floats]]:
    """Train on `X` with each C, and return the classes and each model's scores for `X_test`.

    The scores are the `evidence` of a `KernelSVC`, but the rows are encoded once, the kernel's
    values are kept, and each fit starts from the last. Give `costs` in rising order.
    """
    from qbiokernel.svm.estimators import weigh_classes

    classes, codes, weights = weigh_classes(y, class_weight, np.ones(len(y)))
    fitted = deepcopy(kernel).fit(X, y)
    train, test = fitted.embed(as_rows(X)), fitted.embed(as_rows(X_test))
    return classes, held_out_scores(train, codes, weights, costs, test)


def held_out_scores(
    train: Points, codes: Ints, weights: Floats, costs: Sequence[float], test: Points
) -> list[Floats]:
    """Do the work of `scores_for_costs`, on embedded rows with numbered and weighted classes."""
    solver, train, test = tabulate(train, test)
    path = train_classes(solver, solver.prepare(train), codes, weights, costs)
    return [evidence(step.decision.margins(train[step.support])(test)) for step in path]


def cross_validate(
    kernels: Sequence[Kernel],
    costs: Sequence[float],
    X: Floats,
    y: Array,
    folds: Iterable[Fold],
    *,
    metric: Metric = accuracy,
    class_weight: Any = None,
) -> Floats:
    """Return `metric` for every candidate, of shape (kernels, costs, folds).

    A kernel learns its scales and its reference from each fold's training rows alone.
    """

    def score(task: tuple[Kernel, Fold]) -> list[float]:
        kernel, (train, test) = task
        classes, path = scores_for_costs(
            kernel, costs, X[train], y[train], X[test], class_weight=class_weight
        )
        return [metric(y[test], classes, scores) for scores in path]

    results = list(map_threads(score, list(product(kernels, folds))))
    return np.reshape(results, (len(kernels), -1, len(costs))).transpose(0, 2, 1)


def tune(
    kernels: Sequence[Kernel],
    costs: Sequence[float],
    X: Floats,
    y: Array,
    folds: Iterable[Fold],
    *,
    metric: Metric = accuracy,
    class_weight: Any = None,
) -> Choice:
    """Return the kernel and C with the best mean `metric`. The first wins a tie."""
    table = cross_validate(kernels, costs, X, y, folds, metric=metric, class_weight=class_weight)
    means = np.ma.masked_invalid(table).mean(axis=2).filled(-np.inf)
    kernel, cost = np.unravel_index(means.argmax(), means.shape)
    return Choice(kernels[kernel], costs[cost], float(means[kernel, cost]))
