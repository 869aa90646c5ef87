"""Tuning kernels on a table, with its preparation learnt anew inside every fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product

import numpy as np

from qbiokernel.arrays import Floats, Ints, Strings
from qbiokernel.errors import InputError
from qbiokernel.evaluation.metrics import METRICS
from qbiokernel.evaluation.tuning import Fold, held_out_scores
from qbiokernel.svm.decision import winners
from qbiokernel.table.candidates import COSTS, Candidate, candidates
from qbiokernel.table.dataset import Dataset
from qbiokernel.table.folds import sample, split
from qbiokernel.table.preparation import Preparation
from qbiokernel.threads import map_threads

# AUC ignores the threshold, so alone it can pick a model that gives nearly every row one class.
LABELLING_SLACK = 0.05  # of balanced accuracy, behind the same kernel's best setting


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

    def weigh(self, labels: Strings) -> tuple[Strings, Ints, Floats]:
        """Return the classes, and each row's class number and weight.

        Classes count equally, but for accuracy, in which rows do.
        """
        classes, codes, balanced = _balance(labels)
        return classes, codes, np.ones(len(codes)) if self.metric == "accuracy" else balanced

    def tune(self, data: Dataset, names: Sequence[str]) -> list[Tuned]:
        """Return the best settings of each named kernel. The first wins a tie."""
        data = sample(data, self.rows, self.seed)
        features = len(Preparation.learn(data.cells).means)
        grid = [each for name in names for each in candidates(name, features, self.qubits)]
        table = [self._score_grid(data, fold, grid) for fold in split(data, self.folds, self.seed)]
        scores, labelling = np.ma.masked_invalid(table).mean(axis=0).filled(-np.inf).T
        tried = [
            Tuned(*pair, float(s)) for pair, s in zip(product(grid, COSTS), scores, strict=True)
        ]
        chosen = []
        for name in names:
            own = np.flatnonzero([each.candidate.name == name for each in tried])
            if self.metric == "auc":
                own = own[labelling[own] >= labelling[own].max() - LABELLING_SLACK]
            chosen.append(best([tried[i] for i in own]))
        return chosen

    def _score_grid(
        self, data: Dataset, fold: Fold, grid: Sequence[Candidate]
    ) -> list[tuple[float, float]]:
        """Return the metric and the balanced accuracy of each candidate with each C."""
        classes, paths = self.held_out_scores(data, fold, [(each, COSTS) for each in grid])
        metric, truth = METRICS[self.metric], data.labels[fold[1]]
        shares = _balance(truth)[2] / len(truth)
        return [
            (metric(truth, classes, scores), shares @ (classes[winners(scores)] == truth))
            for scores in chain(*paths)
        ]

    def held_out_scores(
        self, data: Dataset, fold: Fold, trials: Sequence[tuple[Candidate, Sequence[float]]]
    ) -> tuple[Strings, list[list[Floats]]]:
        """Train on a fold's first rows; return the classes, and each trial's scores for each C."""
        classes, codes, weights = self.weigh(data.labels[fold[0]])
        views = dict(_views(data, fold, {candidate.components for candidate, _ in trials}))

        def run(trial: tuple[Candidate, Sequence[float]]) -> list[Floats]:
            (candidate, costs), X = trial, views[trial[0].components]
            points = candidate.fitted(X[: len(codes)]).embed(X)
            return held_out_scores(
                points[: len(codes)], codes, weights, costs, points[len(codes) :]
            )

        return classes, list(map_threads(run, trials))


def best(tuned: Sequence[Tuned]) -> Tuned:
    """Return the first with the highest score."""
    return max(tuned, key=lambda each: each.score)


def _balance(labels: Strings) -> tuple[Strings, Ints, Floats]:
    classes, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return classes, codes, counts.mean() / counts[codes]


def _views(
    data: Dataset, fold: Fold, reductions: set[int | None]
) -> Iterator[tuple[int | None, Floats]]:
    """Yield each reduction of the training rows and then the test rows, as the former teach."""
    training, cells = data.cells[fold[0]], data.cells[np.concatenate(fold)]
    preparation = Preparation.learn(training)
    for components in reductions:
        yield components, preparation.reduced(training, components)(cells)
