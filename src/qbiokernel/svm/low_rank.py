"""The solver for kernels with few explicit features: an interior-point method on a working set.

Only the rows near their margin decide the optimum. Given a good guess at the decision function,
the rows well outside the margin are dropped, and those well inside it are merged into one for
each class, since the hinge loss is linear there. The small problem that remains has the same
optimum unless a row was misplaced; then the working set grows, and it is solved again.
"""

import math

import numpy as np

from qbiokernel.arrays import Bools, Floats
from qbiokernel.kernels.explicit import ExplicitPoints
from qbiokernel.svm.interior_point import interior_point
from qbiokernel.svm.problem import Problem, Solution
from qbiokernel.svm.smoothed import guess_miss


def solve_low_rank(
    points: ExplicitPoints, problem: Problem, tol: float, start: Solution | None = None
) -> Solution:
    """Solve `problem`, guided by `start`, its solution for another C."""
    size = max(200, 3 * points.rank, 2 * math.isqrt(len(points)))
    guess = guess_miss(points, problem, size, start) if len(points) > size else problem.target
    working, fixed = _nearest(guess, size), np.where(guess > 0, problem.upper, problem.lower)
    while True:
        beta, small = _solve_merged(points, problem, working, fixed, tol / 10)
        residual = problem.target - points.project(points.combine(beta))
        miss = residual - small.bias
        misplaced = ~working & (np.where(guess > 0, -miss, miss) > tol / 4)
        if not misplaced.any():
            return problem.solution(beta, residual, tol, small.steps)
        size = int(working.sum())
        if misplaced.sum() < size // 2:
            working |= misplaced | _nearest(miss, size)
        else:  # too few rows held the function in place, so the guess is still the better guide
            working |= _nearest(guess, 2 * size)


def _nearest(miss: Floats, count: int) -> Bools:
    chosen = np.zeros(len(miss), bool)
    chosen[np.argpartition(np.abs(miss), min(count, len(miss)) - 1)[:count]] = True
    return chosen


def _solve_merged(
    points: ExplicitPoints, problem: Problem, working: Bools, fixed: Floats, tol: float
) -> tuple[Floats, Solution]:
    """Return β and the small solution. Outside `working`, β is `fixed` scaled for each class."""
    rows = np.flatnonzero(working)
    sides = (~working & (fixed > 0), ~working & (fixed < 0))
    groups = [np.flatnonzero(side) for side in sides if side.any()]
    sums = np.array([fixed[group].sum() for group in groups])
    merged = [(group, fixed[group] / total) for group, total in zip(groups, sums, strict=True)]
    small = Problem(
        np.append(problem.target[rows], [share @ problem.target[group] for group, share in merged]),
        np.append(problem.lower[rows], sums.clip(max=0)),
        np.append(problem.upper[rows], sums.clip(min=0)),
        problem.total,
    )
    centroids = [points[group].combine(share) for group, share in merged]
    solution = interior_point(np.vstack([points[rows].features(), *centroids]), small, tol)
    beta = np.zeros(len(problem))
    beta[rows] = solution.beta[: len(rows)]
    for group, fraction in zip(groups, solution.beta[len(rows) :] / sums, strict=True):
        beta[group] = fraction * fixed[group]
    return beta, solution
