"""The fitted decision function, and how the votes of pairs of classes become scores."""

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

    def on(self, support: Points) -> Expansion:
        """Return the function from points to scores: (n,) for up to two classes, else (n, classes).

        A class's score is its votes, plus less than a third for their margins to break ties.
        """
        classes = len(self.n_support)
        if classes <= 2:
            expansion = support.expansion(self.dual_coef.T)
            return lambda points: expansion(points)[:, 0] + self.intercept

        ends = np.cumsum(self.n_support)
        members = [slice(end - count, end) for end, count in zip(ends, self.n_support, strict=True)]
        expansions = [support[rows].expansion(self.dual_coef[:, rows].T) for rows in members]
        first, second = np.triu_indices(classes, 1)

        def scores(points: Points) -> Floats:
            sums = np.array([expansion(points).T for expansion in expansions])  # own, other, row
            pairs = sums[first, second - 1] + sums[second, first] + self.intercept[:, None]
            margins, votes = np.zeros((2, classes, len(points)))
            for winner, loser, margin in zip(first, second, pairs, strict=True):
                margins[winner] += margin
                margins[loser] -= margin
                votes[winner] += margin >= 0
                votes[loser] += margin < 0
            return np.transpose(votes + margins / (3 * (np.abs(margins) + 1)))

        return scores


def winners(scores: Floats) -> Ints:
    """Return the number of the class that each row's scores favour."""
    return (scores > 0).astype(int) if scores.ndim == 1 else np.argmax(scores, axis=1)


def log_probabilities(scores: Floats, temperature: float) -> Floats:
    """Return the log of softmax(scores / temperature), of shape (n, classes)."""
    logits = (np.array([-scores / 2, scores / 2]) if scores.ndim == 1 else scores.T) / temperature
    logits -= logits.max(axis=0)
    logs: Floats = logits - np.log(np.exp(logits).sum(axis=0))
    return logs.T
