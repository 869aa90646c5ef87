"""The torsion problem, small enough to measure circuit by circuit."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

from qbiokernel.circuits.study import Split
from qbiokernel.kernels.angular import TorsionEncoding
from qbiokernel.kernels.fidelity import FidelityKernel
from qbiokernel.torsion.dataset import balanced_points
from qbiokernel.torsion.density import Density

TITLE = "Allowed against disallowed torsions, with the fidelity-inspired kernel"
KERNEL = FidelityKernel(TorsionEncoding(), normalize=False)
FOLDS = 5


def noise_splits(train: int = 60, test: int = 100, repeats: int = 10, seed: int = 0) -> list[Split]:
    """Draw points from the shipped density, half of them allowed, anew for each repeat."""
    mask, splits = Density.shipped().allowed(), []
    for repeat in range(repeats):
        X, y = balanced_points(mask, (train + test + 1) // 2, seed + repeat)
        alternating = np.column_stack([np.flatnonzero(y), np.flatnonzero(~y)]).ravel()
        first, second = alternating[:train], alternating[train : train + test]
        folds = list(StratifiedKFold(FOLDS).split(X[first], y[first]))
        splits.append(Split(X[first], y[first], X[second], y[second], folds))
    return splits
