"""Tuning kernels on a table, with its preparation learnt anew inside every fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from qbiokernel.arrays import Array, Floats
from qbiokernel.errors import InputError
from qbiokernel.evaluation.metrics import METRICS
from qbiokernel.evaluation.tuning import Fold, cross_validate, scores_for_costs
from qbiokernel.kernels.aligned import draw_rows
from qbiokernel.table.candidates import COSTS, Candidate, candidates
from qbiokernel.table.dataset import Dataset
from qbiokernel.table.preparation import Preparation

RARE_CLASS_ROWS = 50  # a sample keeps this many rows of every class that has them


@dataclass(frozen=True)
class Tuned:
    """A kernel's best settings, and their mean score over the folds that chose them."""

    candidate: Candidate
    C: float
    score: float


@dataclass(frozen=True)
class Search:
    """How kernels are tuned: by `metric` over `folds`, on a sample of at most `rows`."""

    metric: str
    qubits: int
    folds: int
    rows: int
    seed: int

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise InputError(f"the metric must be one of {', '.join(METRICS)}; not {self.metric!r}")

    @property
    def class_weight(self) -> Literal["balanced"] | None:
        """Classes count equally, but for accuracy, in which rows do."""
        return None if self.metric == "accuracy" else "balanced"

    def tune(self, data: Dataset, names: Sequence[str]) -> list[Tuned]:
        """Return the best settings of each named kernel. The first wins a tie."""
        features = len(Preparation.learn(data.cells).means)
        grid = [each for name in names for each in candidates(name, features, self.qubits)]
        data = sample(data, self.rows, self.seed)
        folds = split(data, self.folds, self.seed)
        table = np.ma.masked_invalid([self._score_grid(data, fold, grid) for fold in folds])
        means = table.mean(axis=0).filled(-np.inf)
        tried = [
            Tuned(candidate, C, float(means[i, j]))
            for i, candidate in enumerate(grid)
            for j, C in enumerate(COSTS)
        ]
        return [best([each for each in tried if each.candidate.name == name]) for name in names]

    def held_out_scores(self, data: Dataset, fold: Fold, tuned: Tuned) -> tuple[Array, Floats]:
        """Train on a fold's first rows, and return the classes and the scores of its second."""
        (train, test), kernel = fold, tuned.candidate.kernel
        ((_, X),) = _views(data, fold, [tuned.candidate])
        classes, (scores,) = scores_for_costs(
            kernel, [tuned.C], X[train], data.labels[train], X[test], class_weight=self.class_weight
        )
        return classes, scores

    def _score_grid(self, data: Dataset, fold: Fold, grid: Sequence[Candidate]) -> Floats:
        scores = np.empty((len(grid), len(COSTS)))
        for members, X in _views(data, fold, grid):
            scores[members] = cross_validate(
                [grid[i].kernel for i in members],
                COSTS,
                X,
                data.labels,
                [fold],
                metric=METRICS[self.metric],
                class_weight=self.class_weight,
            )[..., 0]
        return scores


def best(tuned: Sequence[Tuned]) -> Tuned:
    """Return the first with the highest score."""
    return max(tuned, key=lambda each: each.score)


def sample(data: Dataset, rows: int, seed: int) -> Dataset:
    """Return the data, or about `rows` of them if they are more."""
    return data[draw_rows(data.labels, rows, seed, least=RARE_CLASS_ROWS)]


def split(data: Dataset, folds: int, seed: int) -> list[Fold]:
    """Return training and test rows, with the classes in proportion and no group divided."""
    if data.columns.group is None:
        splitter, groups = StratifiedKFold(folds, shuffle=True, random_state=seed), None
    else:
        splitter, groups = StratifiedGroupKFold(folds, shuffle=True, random_state=seed), data.groups
    return [fold for fold in splitter.split(data.labels, data.labels, groups) if len(fold[1])]


def _views(
    data: Dataset, fold: Fold, grid: Sequence[Candidate]
) -> Iterator[tuple[list[int], Floats]]:
    """Yield the candidates that share a reduction, with all rows as the training rows teach."""
    training = data.cells[fold[0]]
    preparation = Preparation.learn(training)
    for components in dict.fromkeys(candidate.components for candidate in grid):
        members = [i for i, candidate in enumerate(grid) if candidate.components == components]
        yield members, preparation.reduced(training, components)(data.cells)
