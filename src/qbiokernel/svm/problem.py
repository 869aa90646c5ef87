"""The one optimisation problem behind both classification and novelty detection."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from qbiokernel.arrays import Bools, Floats
from qbiokernel.kernels.points import Index


@dataclass(frozen=True)
class Problem:
    """Minimise ½ βᵀKβ − targetᵀβ, with lower ≤ β ≤ upper and Σβ = total.

    This is libsvm's dual with β = yα. The decision function is f = Kβ + bias, and the solvers
    work on the *residual*, target − Kβ. One of a row's two bounds is always 0.
    """

    target: Floats
    lower: Floats
    upper: Floats
    total: float

    @classmethod
    def two_classes(cls, signs: Floats, costs: Floats) -> Self:
        """Hinge loss with a free bias, for `signs` of ±1 and each row's C."""
        return cls(signs, np.minimum(0, signs * costs), np.maximum(0, signs * costs), 0.0)

    @classmethod
    def one_class(cls, weights: Floats, nu: float) -> Self:
        """Schölkopf's ν formulation, scaled as libsvm scales it."""
        return cls(np.zeros_like(weights), np.zeros_like(weights), weights, nu * weights.sum())

    def __len__(self) -> int:
        return len(self.target)

    def __getitem__(self, index: Index) -> Self:
        return type(self)(self.target[index], self.lower[index], self.upper[index], self.total)

    @property
    def width(self) -> Floats:
        """The distance between each row's bounds."""
        return self.upper - self.lower

    def is_free(self, beta: Floats) -> Bools:
        """Say which rows lie strictly between their bounds."""
        return (self.lower < beta) & (beta < self.upper)

    def feasible(self, beta: Floats) -> Floats:
        """Clip `beta` to the bounds, and restore its sum by moving as few rows as possible."""
        beta = beta.clip(self.lower, self.upper)
        excess = beta.sum() - self.total
        if abs(excess) <= 1e-12 * np.abs(beta).sum():
            return beta
        bound = self.lower if excess > 0 else self.upper
        order = np.lexsort((beta == 0, ~self.is_free(beta)))  # free rows, then support vectors
        room = np.abs(bound - beta)[order]
        step = (abs(excess) - (np.cumsum(room) - room)).clip(0, room)
        beta[order] = np.where(step < room, beta[order] - np.sign(excess) * step, bound[order])
        return beta

    def pulls(self, beta: Floats, residual: Floats) -> tuple[Floats, Floats]:
        """Return the residuals of the rows that can rise (else −∞) and that can fall (else +∞).

        At the optimum, the bias lies above all of the first and below all of the second.
        """
        rising = np.where(beta < self.upper, residual, -np.inf)
        return rising, np.where(beta > self.lower, residual, np.inf)

    def violation(self, beta: Floats, residual: Floats) -> float:
        """Return libsvm's measure of the distance from the optimum, where it is at most 0."""
        rising, falling = self.pulls(beta, residual)
        return float(rising.max() - falling.min())

    def solution(self, beta: Floats, residual: Floats, tol: float, steps: int) -> "Solution":
        """Judge `beta`, and choose its bias as libsvm does."""
        rising, falling = self.pulls(beta, residual)
        ends = [end for end in (rising.max(), falling.min()) if np.isfinite(end)]
        free = residual[self.is_free(beta)]
        bias = float(np.mean(free if len(free) else ends or np.nan))
        return Solution(
            self, beta, residual, bias, steps, converged=bool(rising.max() - falling.min() < tol)
        )


@dataclass(frozen=True)
class Solution:
    """A point of a `Problem`. It has converged if no pair of rows violates optimality by tol."""

    problem: Problem
    beta: Floats
    residual: Floats
    bias: float
    steps: int
    converged: bool

    def scaled_to(self, problem: Problem) -> Floats:
        """Return β for the same rows with another C: most that were on a bound stay on it."""
        return self.beta / self.problem.width * problem.width
