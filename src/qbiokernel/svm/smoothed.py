"""A quick guess at the optimum, for a kernel with explicit features.

Rounding off the hinge's corner over a band makes the primal problem smooth, and Newton's method
then needs curvature only from the rows in that band. The band narrows until few rows are in it.
"""

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.kernels.explicit import ExplicitPoints
from qbiokernel.svm.newton import factorise, with_bias
from qbiokernel.svm.problem import Problem, Solution

_MAX_STEPS = 100
_NARROWING = 0.4
_SETTLED = 0.3  # the band narrows once a step moves less than this share of its rows far


def guess_miss(
    points: ExplicitPoints, problem: Problem, rows: int, start: Solution | None
) -> Floats:
    """Return target − f, for an f that misplaces few but the `rows` nearest their margin."""
    width, middle = problem.width, (problem.upper + problem.lower) / 2
    if start is None:
        weights = points.combine(problem.total * width / width.sum())
        miss: Floats = problem.target - points.project(weights)
        miss -= miss.mean()
        band = 4 * np.abs(miss).max()
    else:
        weights, miss = points.combine(start.beta), start.residual - start.bias
        band = 2 * np.quantile(np.abs(miss), min(1, 3 * rows / len(miss)))

    inside = np.flatnonzero(np.abs(miss) < band / 2)
    for _ in range(_MAX_STEPS):
        if len(inside) == 0:
            break
        slope = width / band
        stride = 1 + len(inside) // (10 * rows)  # a sample of a crowded band gives its curvature
        sample = inside[::stride]
        solve = factorise(with_bias(points[sample].features()), stride * slope[sample])
        if solve is None:
            break
        unclipped = middle + slope * miss
        beta = unclipped.clip(problem.lower, problem.upper)
        descent = np.append(points.combine(beta) - weights, beta.sum() - problem.total)
        direction = solve(descent)
        change = points.project(direction[:-1]) + direction[-1]
        step = _line_search(problem, unclipped, beta, slope, change, direction, descent)
        weights = weights + step * direction[:-1]
        miss -= step * change

        inside = np.flatnonzero(np.abs(miss) < band / 2)
        if np.count_nonzero(np.abs(change[inside]) > band / 4) < _SETTLED * len(inside):
            if len(inside) <= rows * 0.6:
                break
            band *= _NARROWING
            inside = inside[np.abs(miss[inside]) < band / 2]
    return miss


def _line_search(
    problem: Problem,
    unclipped: Floats,
    beta: Floats,
    slope: Floats,
    change: Floats,
    direction: Floats,
    descent: Floats,
) -> float:
    """Find the step at which the objective's derivative, which only rises, is nearly zero."""
    decrement, d_beta = float(direction @ descent), slope * change
    low, at_low, high, at_high, step = 0.0, -decrement, np.inf, np.inf, 1.0
    for _ in range(20):
        moved = (unclipped - step * d_beta).clip(problem.lower, problem.upper) - beta
        derivative = float(step * (direction[:-1] @ direction[:-1]) - moved @ change - decrement)
        if abs(derivative) <= 0.2 * abs(decrement):
            break
        if derivative < 0:
            low, at_low = step, derivative
        else:
            high, at_high = step, derivative
        share = min(max(at_low / (at_low - at_high), 0.1), 0.9)
        step = 2 * low if high == np.inf else low + (high - low) * share
    return step
