"""A quick guess at the optimum, for a kernel with explicit features.

Rounding off the hinge's corner over a band makes the primal problem smooth, and Newton's method
then needs curvature only from the rows in that band. The band narrows until few rows are in it,
and the rows that it leaves far behind are set aside.
"""

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.kernels.explicit import ExplicitPoints
from qbiokernel.svm.newton import factorise, with_bias
from qbiokernel.svm.problem import Problem, Solution

_MAX_STEPS = 100
_SAMPLE = 3  # times the rows wanted: enough of a crowded band to give its curvature
_NARROWING = 0.4
_SETTLED = 0.3  # the band narrows once a step moves less than this share of its rows far
_REACH = 3  # bands from the margin, past which a row is set aside


def guess_miss(
    points: ExplicitPoints, problem: Problem, rows: int, start: Solution | None
) -> Floats:
    """Return target − f, for an f that misplaces few but the `rows` nearest their margin."""
    if start is None:
        weights = points.combine(problem.total * problem.width / problem.width.sum())
        miss: Floats = problem.target - points.project(weights)
        bias = float(miss.mean())
        miss -= bias
        band = 4 * np.abs(miss).max()
    else:
        weights, bias = points.combine(start.beta), start.bias
        miss = start.residual - bias
        band = 2 * np.quantile(np.abs(miss), min(1, 3 * rows / len(miss)))
    weights = _descend(points, problem, rows, np.append(weights, bias), miss, band)
    guess: Floats = problem.target - points.project(weights[:-1]) - weights[-1]
    return guess


def _descend(
    points: ExplicitPoints, problem: Problem, rows: int, weights: Floats, miss: Floats, band: float
) -> Floats:
    """Improve `weights`, whose last entry is the bias, and which leave each row its `miss`."""

    def pull(beta: Floats) -> Floats:
        return np.append(points.combine(beta), beta.sum())

    aside = np.zeros_like(weights)  # the pull of the rows that are set aside
    inside = np.flatnonzero(np.abs(miss) < band / 2)
    for _ in range(_MAX_STEPS):
        if len(inside) == 0:
            break
        slope = problem.width / band
        stride = 1 + len(inside) // (_SAMPLE * rows)
        sample = inside[::stride]
        solve = factorise(with_bias(points[sample].features()), stride * slope[sample])
        if solve is None:
            break
        unclipped = (problem.upper + problem.lower) / 2 + slope * miss
        beta = unclipped.clip(problem.lower, problem.upper)
        descent = pull(beta) + aside - np.append(weights[:-1], problem.total)
        direction = solve(descent)
        change = points.project(direction[:-1]) + direction[-1]
        step = _line_search(problem, unclipped, beta, slope, change, direction, descent)
        weights = weights + step * direction
        miss = miss - step * change

        inside = np.flatnonzero(np.abs(miss) < band / 2)
        if np.count_nonzero(np.abs(change[inside]) > band / 4) < _SETTLED * len(inside):
            if len(inside) <= rows * 0.6:
                break
            is_near = np.abs(miss) < _REACH * band
            if 2 * is_near.sum() < len(miss):
                aside += pull(np.where(miss > 0, problem.upper, problem.lower) * ~is_near)
                near = np.flatnonzero(is_near)
                points, problem, miss = points[near], problem[near], miss[near]
            band *= _NARROWING
            inside = np.flatnonzero(np.abs(miss) < band / 2)
    return weights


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
