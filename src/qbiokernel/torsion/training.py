"""Training the torsion models from a density."""

import numpy as np

from qbiokernel.arrays import Bools, Floats
from qbiokernel.kernels import FidelityKernel, PeriodicEncoding
from qbiokernel.svm.estimators import KernelSVC
from qbiokernel.svm.models import Classifier
from qbiokernel.torsion.candidates import CANDIDATES
from qbiokernel.torsion.dataset import balanced_points
from qbiokernel.torsion.density import (
    MIN_PIXELS,
    SIDE,
    THRESHOLD,
    Density,
    compact,
    pixel_centres_deg,
)
from qbiokernel.torsion.models import TorsionModels
from qbiokernel.torsion.residue_regions import regions

_EVERY_OTHER_PIXEL = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[::2, ::2].ravel()


def train(
    density: Density,
    *,
    residue_density: Density | None = None,
    threshold: float = THRESHOLD,
    min_pixels: int = MIN_PIXELS,
    seed: int = 0,
) -> TorsionModels:
    """Train the paper's two classifiers, and a pair of periodic models for each category.

    Parameters
    ----------
    density : Density
    residue_density : Density, optional
        Residues for the residue-aware models, by default `density`. These models call 2% of
        their residues not favored, so they are only as strict as those structures are good.
    threshold, min_pixels
        As in `Density.allowed`.
    seed : int, default 0
        Of the balanced points and the folds.
    """
    mask = density.allowed(threshold, min_pixels)
    radians, labels = balanced_points(mask, seed=seed)
    rbf, rbf_notes = _tuned("rbf", radians, labels, seed)
    quantum, quantum_notes = _tuned("quantum", radians, labels, seed)

    by_category = residue_density or density
    favored, allowed = {}, {}
    for category, (inner, outer) in regions(by_category).items():
        if not outer.ravel()[_EVERY_OTHER_PIXEL].all():
            favored[category], allowed[category] = _outline(inner), _outline(outer)

    training = {
        "density": density.to_dict(),
        "residue_density": by_category.to_dict(),
        "threshold": threshold,
        "min_pixels": min_pixels,
        "seed": seed,
        "points": len(labels),
        "tuning": [rbf_notes, quantum_notes],
    }
    return TorsionModels(compact(density.total), mask, rbf, quantum, favored, allowed, training)


def _tuned(name: str, X: Floats, y: Bools, seed: int) -> tuple[Classifier, dict[str, object]]:
    choice = CANDIDATES[name].tune(X, y, seed)
    estimator = KernelSVC(choice.kernel, choice.C, probability=True, random_state=seed).fit(X, y)
    notes = {
        "model": name,
        "kernel": str(choice.kernel),
        "C": choice.C,
        "cv_accuracy": choice.score,
    }
    return estimator.model_, notes


def _outline(region: Bools) -> Classifier:
    radians = np.radians(pixel_centres_deg(_EVERY_OTHER_PIXEL))
    estimator = KernelSVC(FidelityKernel(PeriodicEncoding(harmonics=7)), C=100)  # six qubits
    model: Classifier = estimator.fit(radians, region.ravel()[_EVERY_OTHER_PIXEL]).model_
    return model
