"""The solver for any kernel: sequential minimal optimisation on kernel rows computed as needed.

SMO with second-order selection (Fan, Chen and Lin, 2005) runs on one small block of rows at a
time, as in Joachims (1999), so that the kernel is always asked for many values at once. Rows
that have settled on a bound are shrunk away, and checked again before the end.
"""

from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.compiled import compiled
from qbiokernel.kernels.points import Points
from qbiokernel.svm.problem import Problem, Solution

MIN_BLOCK = 256
MAX_BLOCK = 2048  # a power of two; its Gram matrix, 32 MB, is the largest array that we make
_WHOLE = 2 * MIN_BLOCK  # up to this many rows, one Gram matrix costs less than several blocks
_BLOCK_PROGRESS = 0.1  # a block is left once its violation is this share of the whole problem's
_STEPS_PER_ROW = 100  # or after this many steps, as the other rows have by then fallen behind


def solve_smo(
    points: Points, problem: Problem, tol: float, max_steps: int, start: Solution | None = None
) -> Solution:
    """Solve `problem` in at most `max_steps` updates of a pair. `start` solves it for another C."""
    known: Floats
    known, sums = np.zeros((2, len(problem)))  # a β, and Kβ
    if start is not None:
        known = start.scaled_to(problem)
        sums = (problem.target - start.residual) * (problem.width[0] / start.problem.width[0])
    beta = problem.feasible(known)
    residual = problem.target - sums - _product(points, beta - known, points)
    descent = _Descent(tol, max_steps)
    descent.run(points, problem, beta, residual)
    return problem.solution(beta, residual, tol, max_steps - descent.steps_left)


@dataclass
class _Descent:
    tol: float
    steps_left: int

    def run(self, points: Points, problem: Problem, beta: Floats, residual: Floats) -> None:
        """Improve `beta` and its `residual` in place, until optimal or out of steps."""
        rows: Ints
        block: Ints = np.empty(0, int)
        while self.steps_left > 0:
            rising, falling = problem.pulls(beta, residual)
            violation = float(rising.max() - falling.min())
            if not violation >= self.tol:
                return
            is_active = (rising >= falling.min()) | (falling <= rising.max())
            if len(beta) > max(MIN_BLOCK, 2 * int(is_active.sum())):
                rows, others = np.flatnonzero(is_active), np.flatnonzero(~is_active)
                subset, moved, local = points[rows], beta[rows], residual[rows]
                self.run(subset, problem[rows], moved, local)
                residual[rows] = local
                residual[others] -= _product(subset, moved - beta[rows], points[others])
            elif len(beta) <= _WHOLE:
                self._optimise_block(points, problem, beta, residual, goal=0)
                continue
            else:
                free = problem.is_free(beta)
                size = min(max(2 * int(free.sum()), MIN_BLOCK), MAX_BLOCK)
                rows = block = _next_block(rising, falling, block[free[block]], size)
                subset, moved = points[rows], beta[rows]
                goal = _BLOCK_PROGRESS * violation if len(rows) < len(beta) else 0
                self._optimise_block(subset, problem[rows], moved, residual[rows], goal)
                residual -= _product(subset, moved - beta[rows], points)
            beta[rows] = moved

    def _optimise_block(
        self, points: Points, problem: Problem, beta: Floats, residual: Floats, goal: float
    ) -> None:
        gram = np.ascontiguousarray(points.gram(points))
        steps = min(self.steps_left, _STEPS_PER_ROW * len(beta))
        tol = max(goal, 0.9 * self.tol)
        taken = optimise_pairs(gram, beta, residual, problem.lower, problem.upper, tol, steps)
        self.steps_left -= max(1, taken)


def _next_block(rising: Floats, falling: Floats, kept: Ints, size: int) -> Ints:
    """Keep the last block's free rows, and add those that most want to rise and to fall."""
    if len(rising) <= size:
        return np.arange(len(rising))
    kept = kept[-(size // 2) :]
    count = (size - len(kept)) // 2
    keenest = [np.argpartition(pull, count)[:count] for pull in (-rising, falling)]
    rows = np.concatenate([kept, *keenest])
    return rows[np.sort(np.unique(rows, return_index=True)[1])]


def _product(terms: Points, coefficients: Floats, points: Points) -> Floats:
    """Return Σᵢ coefficients[i] k(terms[i], x) for each x of `points`."""
    used = np.flatnonzero(coefficients)
    if len(used) == 0:
        return np.zeros(len(points))
    return terms[used].expansion(coefficients[used, None])(points)[:, 0]


@compiled
def optimise_pairs(
    gram: Floats,
    beta: Floats,
    residual: Floats,
    lower: Floats,
    upper: Floats,
    tol: float,
    max_steps: int,
) -> int:
    """Run SMO in place on one block, and return the number of steps taken."""
    size = len(beta)
    diagonal, scores = np.empty(size), np.empty(size)
    for k in range(size):
        diagonal[k] = gram[k, k]
    for step in range(max_steps):
        # i is the row that most wants to rise, and j the partner that gains most by falling.
        for k in range(size):
            pull = residual[k]
            scores[k] = pull if beta[k] < upper[k] else -np.inf
        i = _argmax(scores)
        top, own, violations = scores[i], diagonal[i], 0
        for k in range(size):
            difference = top - residual[k]
            slope = difference if beta[k] > lower[k] else 0.0
            violations += slope >= tol
            scores[k] = slope * abs(slope) / max(own + diagonal[k] - 2 * gram[i, k], 1e-12)
        if violations == 0:
            return step
        j = _argmax(scores)
        curvature = max(own + diagonal[j] - 2 * gram[i, j], 1e-12)
        up, down = upper[i] - beta[i], beta[j] - lower[j]
        move = min((top - residual[j]) / curvature, min(up, down))
        beta[i] = upper[i] if move == up else beta[i] + move
        beta[j] = lower[j] if move == down else beta[j] - move
        for k in range(size):
            residual[k] -= move * (gram[i, k] - gram[j, k])
    return max_steps


@compiled
def _argmax(values: Floats) -> int:
    # A search over floats does not vectorise, but one over integers does. A float's bits, with
    # the magnitude flipped if it is negative, sort as it does; the lowest give way to the index.
    bits = values.view(np.int64)
    best = -(2**63)
    for k in range(len(bits)):
        ordered = bits[k] ^ ((bits[k] >> 63) & (2**63 - 1))
        best = max(best, (ordered & -MAX_BLOCK) | k)
    return best & (MAX_BLOCK - 1)
