"""The fitted decision function, and how the votes of pairs of classes become scores."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.errors import InputError
from qbiokernel.kernels.points import Expansion, Points
from qbiokernel.storage import Stored


@dataclass(frozen=True, eq=False)
class Decision(Stored):
    """The coefficients of f(x) = Σᵢ βᵢ k(xᵢ, x) + b for each pair of classes, in libsvm's layout.

    Attributes
    ----------
    dual_coef : array of shape (max(1, classes − 1), support vectors)
        A support vector's β against each of the other classes.
    intercept : array of shape (pairs,)
    n_support : array of shape (classes,)
        The support vectors come in order of class, this many of each.
    """

    dual_coef: Floats
    intercept: Floats
    n_support: Ints

    def __post_init__(self) -> None:
        classes = len(self.n_support)
        if (
            self.dual_coef.shape != (max(1, classes - 1), self.n_support.sum())
            or self.intercept.shape != (max(1, classes * (classes - 1) // 2),)
            or not (np.isfinite(self.dual_coef).all() and np.isfinite(self.intercept).all())
        ):
            raise InputError("the model's coefficients are damaged: train it again")

    def margins(self, support: Points) -> Expansion:
        """Return the function from points to each pair's f, of shape (n, pairs)."""
        classes = len(self.n_support)
        if classes <= 2:
            expansion = support.expansion(self.dual_coef.T)
            return lambda points: expansion(points) + self.intercept

        ends = np.cumsum(self.n_support)
        members = [slice(end - count, end) for end, count in zip(ends, self.n_support, strict=True)]
        expansions = [support[rows].expansion(self.dual_coef[:, rows].T) for rows in members]
        first, second = np.triu_indices(classes, 1)

        def evaluate(points: Points) -> Floats:
            sums = np.array([expansion(points).T for expansion in expansions])  # own, other, row
            return np.add((sums[first, second - 1] + sums[second, first]).T, self.intercept)

        return evaluate


def votes(margins: Floats) -> Floats:
    """Return scikit-learn's scores: f for one pair, and otherwise an array (n, classes).

    A class scores the pairs that it wins, plus less than a third for their margins.
    """
    if margins.shape[1] == 1:
        return margins[:, 0]
    classes, pairs = _pairs(margins)
    wins, sums = np.zeros((2, classes, len(margins)))
    for first, second, margin in pairs:
        wins[first] += margin >= 0
        wins[second] += margin < 0
        sums[first] += margin
        sums[second] -= margin
    return np.transpose(wins + sums / (3 * (np.abs(sums) + 1)))


def evidence(margins: Floats) -> Floats:
    """Return scores with the shape and the winner of `votes`, which also say how sure it is.

    A class scores half its margin against its strongest rival, so that two rivals lie their f
    apart. Where no class wins every pair, the winner of the vote is put just ahead.
    """
    if margins.shape[1] == 1:
        return margins[:, 0]
    classes, pairs = _pairs(margins)
    worst = np.full((classes, len(margins)), np.inf)
    for first, second, margin in pairs:
        np.minimum(worst[first], margin, out=worst[first])
        np.minimum(worst[second], -margin, out=worst[second])
    torn = np.flatnonzero(worst.max(axis=0) <= 0)
    worst[winners(votes(margins[torn])), torn] = worst[:, torn].max(axis=0) + 1e-6
    return np.transpose(worst / 2)


def _pairs(margins: Floats) -> tuple[int, Iterator[tuple[int, int, Floats]]]:
    classes = math.isqrt(2 * margins.shape[1]) + 1
    first, second = np.triu_indices(classes, 1)
    return classes, zip(first.tolist(), second.tolist(), margins.T, strict=True)


def winners(scores: Floats) -> Ints:
    """Return the number of the class that each row's scores favour."""
    return (scores > 0).astype(int) if scores.ndim == 1 else np.argmax(scores, axis=1)


def log_probabilities(scores: Floats, temperature: float) -> Floats:
    """Return the log of softmax(scores / temperature), of shape (n, classes)."""
    logits = (np.array([-scores / 2, scores / 2]) if scores.ndim == 1 else scores.T) / temperature
    logits -= logits.max(axis=0)
    logs: Floats = logits - np.log(np.exp(logits).sum(axis=0))
    return logs.T
