"""Choosing a solver, and building classifiers of several classes from two-class problems."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, get_args

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import check_number
from qbiokernel.kernels.explicit import ExplicitPoints
from qbiokernel.kernels.points import Points
from qbiokernel.svm.decision import Decision
from qbiokernel.svm.low_rank import solve_low_rank
from qbiokernel.svm.problem import Problem, Solution
from qbiokernel.svm.row_cache import cached
from qbiokernel.threads import serial_blas

Method = Literal["auto", "lowrank", "smo"]

MAX_AUTO_RANK = 300  # past this, a step of the low-rank solver costs more than SMO saves
MAX_RANK = 5000


@dataclass(frozen=True)
class Solver:
    """How problems are solved. The fields are those of `KernelSVC`."""

    method: Method = "auto"
    tol: float = 1e-3
    max_iter: int = -1
    cache_size: float = 200

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise InputError(f"solver must be one of {get_args(Method)}, not {self.method!r}")
        check_number("tol", self.tol)
        check_number("cache_size", self.cache_size, zero=True)
        if self.max_iter != -1:
            check_number("max_iter, unless -1,", self.max_iter, whole=True)

    def prepare(self, points: Points) -> Points:
        """Return the points to solve on. Problems on their subsets then share kernel work."""
        return points if self.is_low_rank(points) else cached(points, self.cache_size)

    def solve(self, points: Points, problem: Problem, start: Solution | None = None) -> Solution:
        """Solve one problem, helped by `start`, its solution for another C."""
        with serial_blas(), np.errstate(all="ignore"):  # overflow is reported once, below
            if isinstance(points, ExplicitPoints) and self.is_low_rank(points):
                start = solve_low_rank(points, problem, self.tol, start)
                if start.converged:
                    return start  # otherwise rounding stopped it short, and SMO finishes
            from qbiokernel.svm.smo import solve_smo

            steps = max(10**7, 100 * len(problem)) if self.max_iter == -1 else self.max_iter
            solution = solve_smo(points, problem, self.tol, steps, start)
        if not np.isfinite(solution.residual).all():
            raise InputError("the kernel's values are NaN or overflow: scale the features")
        return solution

    def is_low_rank(self, points: Points) -> bool:
        """Say whether these points get the low-rank solver."""
        rank = points.rank if isinstance(points, ExplicitPoints) else np.inf
        if self.method == "lowrank" and rank > MAX_RANK:
            raise InputError(
                f'solver="lowrank" needs a kernel with at most {MAX_RANK:,} explicit features: '
                'use solver="auto"'
            )
        return self.method == "lowrank" or (self.method == "auto" and rank <= MAX_AUTO_RANK)


@dataclass(frozen=True)
class Trained:
    """The rows that became support vectors, in order of class, and their decision function."""

    support: Ints
    decision: Decision
    steps: Ints  # for each pair of classes
    converged: bool


def train_classes(
    solver: Solver, points: Points, codes: Ints, weights: Floats, costs: Sequence[float]
) -> list[Trained]:
    """Train one against one, as libsvm does, for each C in `costs`; each helps the next.

    `codes` numbers the classes from 0, and each must have a row of positive weight.
    """
    classes = int(codes.max()) + 1
    coefficients = np.zeros((len(costs), classes - 1, len(codes)))
    solutions: list[list[tuple[float, int, bool]]] = [[] for _ in costs]
    for first, second in combinations(range(classes), 2):
        rows = np.flatnonzero(((codes == first) | (codes == second)) & (weights > 0))
        is_first = codes[rows] == first
        # scikit-learn's signs: the second class is positive if there are two, else the first.
        signs = np.where(is_first == (classes > 2), 1.0, -1.0)
        pair, solution = points if len(rows) == len(points) else points[rows], None
        for k, cost in enumerate(costs):
            solution = solver.solve(
                pair, Problem.two_classes(signs, cost * weights[rows]), solution
            )
            coefficients[k, np.where(is_first, second - 1, first), rows] = solution.beta
            solutions[k].append((solution.bias, solution.steps, solution.converged))

    trained = []
    for dual, pairs in zip(coefficients, solutions, strict=True):
        biases, steps, converged = zip(*pairs, strict=True)
        support = np.flatnonzero(dual.any(axis=0))
        support = support[np.argsort(codes[support], kind="stable")]
        counts = np.bincount(codes[support], minlength=classes)
        decision = Decision(dual[:, support], np.array(biases), counts)
        trained.append(Trained(support, decision, np.array(steps), all(converged)))
    return trained


def check_nu(nu: float) -> None:
    """Raise unless `nu` is a share of the rows."""
    check_number("nu", nu)
    if nu > 1:
        raise InputError(f"nu is a share of the rows, at most 1, not {nu}")


def train_one_class(solver: Solver, points: Points, weights: Floats, nu: float) -> Trained:
    """Find a region that leaves out at most the share `nu` of the rows."""
    rows = np.flatnonzero(weights > 0)
    solution = solver.solve(points[rows], Problem.one_class(weights[rows], nu))
    used = np.flatnonzero(solution.beta)
    decision = Decision(solution.beta[None, used], np.array([solution.bias]), np.array([len(used)]))
    return Trained(rows[used], decision, np.array([solution.steps]), solution.converged)
