"""Probabilities from one temperature, which cannot change the class that wins."""

import numpy as np
from scipy.optimize import minimize_scalar

from qbiokernel.arrays import Floats, Ints
from qbiokernel.kernels.points import Points
from qbiokernel.svm.decision import evidence, log_probabilities
from qbiokernel.svm.training import Solver, train_classes

FOLDS = 5


def fit_temperature(scores: Floats, codes: Ints, weights: Floats | None = None) -> float:
    """Return the temperature of least log loss, for held-out `scores` of the classes `codes`."""
    classes = 2 if scores.ndim == 1 else scores.shape[1]
    # Platt's softened targets keep the temperature above zero when no held-out row is wrong.
    doubt = 1 / (np.bincount(codes)[codes, None] + 2)
    targets = np.where(codes[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))

    def loss(log_temperature: float) -> float:
        logs = log_probabilities(scores, np.exp(log_temperature))
        return -float(np.average((targets * logs).sum(axis=1), weights=weights))

    return float(np.exp(minimize_scalar(loss, bounds=(-12, 8), method="bounded").x))


def held_out_scores(
    solver: Solver, points: Points, codes: Ints, weights: Floats, C: float, seed: int
) -> Floats:
    """Score each row by a model trained without it, in folds stratified by class.

    The only row of a class cannot be left out, and is scored by a model that has seen it.
    """
    order = np.random.default_rng(seed).permutation(len(codes))
    order = order[np.lexsort((codes[order], weights[order] == 0))]
    folds = np.empty(len(codes), int)
    folds[order] = np.arange(len(codes)) % FOLDS
    is_alone = np.bincount(codes, weights > 0)[codes] == 1
    parts = []
    for fold in range(FOLDS):
        kept = weights * ((folds != fold) | is_alone)
        (trained,) = train_classes(solver, points, codes, kept, [C])
        margins = trained.decision.margins(points[trained.support])
        parts.append(evidence(margins(points[np.flatnonzero(folds == fold)])))
    return np.concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]
