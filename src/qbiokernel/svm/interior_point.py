"""Mehrotra's interior-point method for a `Problem` whose kernel is ΦΦᵀ, with Φ of few columns.

Each Newton system (ΦΦᵀ + D) is solved through one of size rank + 1 (Ferris and Munson, 2002),
so a step costs rows × rank², and the number of steps hardly depends on C.
"""

from collections.abc import Iterator

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.svm.newton import factorise, with_bias
from qbiokernel.svm.problem import Problem, Solution

_MAX_STEPS = 100
_TO_BOUNDARY = 0.99
_NEAR_GAP = 1e-7  # the relative duality gap from which an iterate is worth rounding
_LAST_GAP = 1e-17
_SIDES = np.array([[1.0], [-1.0]])


def interior_point(features: Floats, problem: Problem, tol: float) -> Solution:
    """Solve `problem` for `features` of shape (rows, rank)."""
    best, least_violation = None, np.inf
    for steps, beta in _rounded_iterates(features, problem):
        residual = problem.target - features @ (beta @ features)
        violation = problem.violation(beta, residual)
        if best is None or violation < least_violation:
            best, least_violation = problem.solution(beta, residual, tol, steps), violation
        if best.converged:
            break
    assert best is not None
    return best


def _rounded_iterates(features: Floats, problem: Problem) -> Iterator[tuple[int, Floats]]:
    """Near the optimum, yield each step's number and β, rounded to the bounds it heads for."""
    design = with_bias(features)  # the weights' last entry is the bias
    width = problem.width
    damping = 1e-14 * np.einsum("ij,ij->i", design, design)  # keeps the small system positive
    # Axis 0 is (lower bound, upper bound): the distance to it, and its Lagrange multiplier.
    slack, price = np.array([width / 2, width / 2]), np.ones((2, len(design)))
    weights = np.zeros(design.shape[1])

    for steps in range(_MAX_STEPS + 1):
        beta = np.where(slack[0] < slack[1], problem.lower + slack[0], problem.upper - slack[1])
        miss = problem.target - design @ weights
        drift = beta @ design - np.append(weights[:-1], problem.total)
        gap = float(np.vdot(slack, price))
        objective = weights[:-1] @ weights[:-1] + abs(beta @ problem.target)
        inverse = 1 / ((price / slack).sum(axis=0) + damping)
        can_improve = steps < _MAX_STEPS and gap > _LAST_GAP * objective
        solve = factorise(design, inverse) if can_improve else None

        if solve is None or gap < _NEAR_GAP * objective:
            on_bound = slack < price * np.minimum(width, np.abs(beta).max())
            beta = np.select(list(on_bound), [problem.lower, problem.upper], beta)
            yield steps, problem.feasible(beta)
        if solve is None:
            return

        # The predictor aims at a gap of zero, and how far it gets sets the corrector's aim.
        aim = np.zeros_like(price)
        for is_predictor in (True, False):
            pull = miss + aim[0] - aim[1]
            d_weights = solve((inverse * pull) @ design + drift)
            d_slack = _SIDES * (inverse * (pull - design @ d_weights))
            growth = d_slack / slack
            d_price = aim - price * (1 + growth)
            step = 1 / max(1.0, -min(growth.min(), (d_price / price).min()) / _TO_BOUNDARY)
            if is_predictor:
                reached = np.vdot(slack + step * d_slack, price + step * d_price)
                aim = ((reached / gap) ** 3 * gap / price.size - d_slack * d_price) / slack
        slack += step * d_slack
        price += step * d_price
        weights += step * d_weights
