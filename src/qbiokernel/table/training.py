"""Fitting a model to keep: a tuned classifier, or without labels an anomaly detector."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qbiokernel.errors import InputError
from qbiokernel.svm.calibration import fit_temperature
from qbiokernel.svm.models import Classifier, Detector
from qbiokernel.svm.training import Solver, check_nu, train_classes, train_one_class
from qbiokernel.table.candidates import DEFAULT_QUBITS, Candidate, candidates, kernel_names
from qbiokernel.table.dataset import Dataset, Source, read_dataset
from qbiokernel.table.folds import sample, split
from qbiokernel.table.model import TableModel
from qbiokernel.table.preparation import Preparation
from qbiokernel.table.search import Search, Tuned, best

FOLDS = 5
TUNING_ROWS = 2000
NOT_CONVERGED = "The solver has not converged, so the model may be poor: try another --kernel."


def fit(
    source: Source,
    label: str | None = None,
    *,
    group: str | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    categorical: Sequence[str] = (),
    kernel: str = "all",
    metric: str = "auc",
    qubits: int = DEFAULT_QUBITS,
    nu: float = 0.05,
    seed: int = 0,
) -> TableModel:
    """Train a classifier of `label` or, without one, a detector of rows unlike these.

    Parameters
    ----------
    source, label, group, ignore, keep, categorical, metric, qubits, seed
        As in `compare`.
    kernel : str
        A kernel's name, or "all", "quantum" or "classical" for the best of those by
        cross-validation. A detector has no labels to choose by: "quantum" gives it the fidelity
        kernel, and the other two the RBF kernel.
    nu : float
        The share of the training rows that a detector may flag.
    """
    names, search = kernel_names(kernel), Search(metric, qubits, FOLDS, TUNING_ROWS, seed)
    check_nu(nu)
    data = read_dataset(source, label, group, ignore, keep, categorical)
    preparation = Preparation.learn(data.cells)
    tuned = None if label is None else best(search.tune(data, names))
    candidate = tuned.candidate if tuned else _for_detection(names, len(preparation.means), qubits)
    preparation = preparation.reduced(data.cells, candidate.components)
    X, solver = preparation(data.cells), Solver()
    fitted = candidate.fitted(X)
    points = solver.prepare(fitted.embed(X))

    svm: Classifier | Detector
    details: dict[str, Any]
    if tuned is None:
        trained = train_one_class(solver, points, np.ones(len(X)), nu)
        svm = Detector(fitted, X[trained.support], trained.decision, X.shape[1], None)
        details = {"nu": nu}
    else:
        classes, codes, weights = search.weigh(data.labels)
        (trained,) = train_classes(solver, points, codes, weights, [tuned.C])
        fields = fitted, X[trained.support], trained.decision, X.shape[1], None
        svm = Classifier(*fields, classes, _temperature(data, search, tuned))
        details = {"C": tuned.C, "metric": metric, "tuning_score": tuned.score}
    training = {
        "rows": len(data),
        "support_vectors": len(trained.support),
        "kernel": candidate.name,
        "settings": candidate.settings,
    }
    notes = data.notes if trained.converged else [*data.notes, NOT_CONVERGED]
    return TableModel(data.columns, preparation, svm, training | details, notes)


def _for_detection(names: Sequence[str], features: int, qubits: int) -> Candidate:
    """Return a kernel of middling width, on as many features as it can take."""
    name = "rbf" if "rbf" in names else names[0]
    if name in ("linear", "polynomial"):
        raise InputError(f"the {name} kernel cannot enclose normal rows: choose another")
    grid = candidates(name, features, qubits)
    widest = [candidate for candidate in grid if candidate.components == grid[0].components]
    return widest[len(widest) // 3]


def _temperature(data: Dataset, search: Search, tuned: Tuned) -> float:
    """Calibrate on held-out rows, in folds that keep groups whole."""
    data = sample(data, search.rows, search.seed)
    classes, codes, weights = search.weigh(data.labels)
    folds = split(data, search.folds, search.seed)
    folds = [fold for fold in folds if len(np.unique(codes[fold[0]])) == len(classes)]
    trials = [(tuned.candidate, [tuned.C])]
    scores = np.concatenate([search.held_out_scores(data, fold, trials)[1][0][0] for fold in folds])
    rows = np.concatenate([test for _, test in folds])
    return fit_temperature(scores, codes[rows], weights[rows])
