"""Samples and folds of a table, with its classes in proportion."""

import numpy as np

from qbiokernel.evaluation.tuning import Fold
from qbiokernel.kernels.aligned import draw_rows
from qbiokernel.table.dataset import Dataset

RARE_CLASS_ROWS = 50  # a sample keeps this many rows of every class that has them


def sample(data: Dataset, rows: int, seed: int) -> Dataset:
    """Return the data, or about `rows` of them if they are more."""
    return data[draw_rows(data.labels, rows, seed, least=RARE_CLASS_ROWS)]


def split(data: Dataset, folds: int, seed: int) -> list[Fold]:
    """Return training and test rows, with no group divided."""
    if len(np.unique(data.groups)) < len(data):
        from sklearn.model_selection import StratifiedGroupKFold

        splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
        tests = [test for _, test in splitter.split(data.labels, data.labels, data.groups)]
    else:  # dealt out class by class, since importing scikit-learn outlasts a small table's fit
        order = np.random.default_rng(seed).permutation(len(data))
        order = order[np.argsort(data.labels[order], kind="stable")]
        tests = [np.sort(order[first::folds]) for first in range(folds)]
    pairs = [(np.delete(np.arange(len(data)), test), test) for test in tests if len(test)]
    # One large group can hold all of a sample's rows of a class.
    return [fold for fold in pairs if len(np.unique(data.labels[fold[0]])) > 1]
