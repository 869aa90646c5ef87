"""Training on one part of a table and scoring the other, thousands of times over.

A fold that is tuned on is small enough for its whole Gram matrix. That is computed once, for all
values of C and all pairs of classes, and each fit is then one call of the compiled loop.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.kernels.points import Expansion, Points
from qbiokernel.svm.decision import evidence
from qbiokernel.svm.problem import Problem, Solution
from qbiokernel.svm.smo import MAX_BLOCK, optimise_pairs
from qbiokernel.svm.training import Solver, train_classes

_STEPS_PER_ROW = 50  # past this, as for a linear kernel at a large C, the usual solvers win


def held_out_scores(
    points: Points, codes: Ints, weights: Floats, costs: Sequence[float]
) -> list[Floats]:
    """Train on the first `points`, which have `codes`, and score the rest for each rising C."""
    train, test = points[: len(codes)], points[len(codes) :]
    solver = Solver()
    if len(train) <= MAX_BLOCK:
        solver, own, other = _WholeSolver(), train.large_gram(train), train.large_gram(test)
        train = _Tabulated(train, own, np.arange(len(train)))
        test = _Tabulated(test, other, np.arange(len(test)))
        path = train_classes(solver, train, codes, weights, costs)
    else:
        path = train_classes(solver, solver.prepare(train), codes, weights, costs)
    return [evidence(step.decision.margins(train[step.support])(test)) for step in path]


@dataclass
class _Tabulated(Points):
    """The rows `index` of `points`. Each has a column of `values` against all training rows."""

    points: Points
    values: Floats
    index: Ints
    per_row = ("index",)

    def gram(self, other: Self) -> Floats:
        return other.values[self.index].take(other.index, axis=1)

    def expansion(self, coefficients: Floats) -> Expansion:
        return lambda other: (coefficients.T @ other.values[self.index]).T[other.index]

    @cached_property
    def own_gram(self) -> Floats:
        """The Gram matrix of training rows. Take subsets before it is used, and not after."""
        return self.values if len(self) == len(self.values) else self.gram(self)


class _WholeSolver(Solver):
    def solve(self, points: Points, problem: Problem, start: Solution | None = None) -> Solution:
        assert isinstance(points, _Tabulated)
        if start is None:
            beta = np.zeros(len(problem))
        elif (np.abs(start.beta) < start.problem.width).all():
            return start  # C held no row back, so a larger one changes nothing
        else:
            beta = start.beta / start.problem.width * problem.width
        gram, budget = points.own_gram, _STEPS_PER_ROW * len(problem)
        residual = problem.target - gram @ beta
        bounds = problem.lower, problem.upper
        steps = optimise_pairs(gram, beta, residual, *bounds, self.tol, budget)
        solution = problem.solution(beta, residual, self.tol, steps)
        if solution.converged:
            return solution
        return super().solve(points.points[points.index], problem, solution)
