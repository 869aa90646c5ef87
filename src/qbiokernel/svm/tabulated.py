"""Many small fits on one kernel, as tuning makes them.

The whole Gram matrix is computed once, for all values of C and all pairs of classes, and each
fit is then one call of the compiled loop.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.kernels.points import Expansion, Points
from qbiokernel.svm.problem import Problem, Solution
from qbiokernel.svm.training import Solver

MAX_ROWS = 2048  # the most that the compiled loop takes
_MAX_LOW_RANK_ROWS = 1000  # with more, the low-rank solver is the faster
_MAX_TEST_VALUES = 2**22
_STEPS_PER_ROW = 50  # past this, as for a linear kernel at a large C, the usual solvers win


def tabulate(train: Points, test: Points) -> tuple[Solver, Points, Points]:
    """Return a solver and the points for it: with all their values looked up, if they are few."""
    usual = Solver()
    if (
        len(train) > (_MAX_LOW_RANK_ROWS if usual.is_low_rank(train) else MAX_ROWS)
        or len(train) * len(test) > _MAX_TEST_VALUES
    ):
        return usual, train, test
    own, other = (_Tabulated(p, train.large_gram(p), np.arange(len(p))) for p in (train, test))
    return _WholeSolver(), own, other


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
        from qbiokernel.svm.smo import optimise_pairs

        assert isinstance(points, _Tabulated)
        if start is None:
            beta: Floats = np.zeros(len(problem))
        elif (np.abs(start.beta) < start.problem.width).all():
            return start  # C held no row back, so a larger one changes nothing
        else:
            beta = start.scaled_to(problem)
        gram, budget = points.own_gram, _STEPS_PER_ROW * len(problem)
        residual = problem.target - gram @ beta
        bounds = problem.lower, problem.upper
        steps = optimise_pairs(gram, beta, residual, *bounds, self.tol, budget)
        solution = problem.solution(beta, residual, self.tol, steps)
        if solution.converged:
            return solution
        return super().solve(points.points[points.index], problem, solution)
