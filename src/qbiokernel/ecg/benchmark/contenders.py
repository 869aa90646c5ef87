"""The models that every benchmark compares, tuned alike on training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from qbiokernel.arrays import Array, Bools, Floats, Strings
from qbiokernel.ecg.model import class_margins
from qbiokernel.ecg.training import DETECTOR_BEATS, NU, patient_folds
from qbiokernel.evaluation.metrics import Metric, accuracy
from qbiokernel.evaluation.tuning import tune, variants
from qbiokernel.kernels.angle_distance import AngleDistanceKernel
from qbiokernel.kernels.base import Encoding, Kernel
from qbiokernel.kernels.classical import LinearKernel, RBFKernel
from qbiokernel.svm.estimators import KernelOneClassSVM, KernelSVC

NORMAL = "N"
COSTS = (1.0, 4.0, 16.0, 64.0)
_GAMMAS = (0.02, 0.1)
_ANGLES = ("origin", "fidelity", "reference")
_TUNING_FOLDS = 3


@dataclass(frozen=True)
class Rows:
    """Beats as the classifier and the detector see them, with labels and patients."""

    classifier: Floats
    detector: Floats
    labels: Strings
    patients: Array

    def take(self, index: Array | slice) -> Self:
        """Return the beats that a mask, indices or a slice choose."""
        return type(self)(*(values[index] for values in vars(self).values()))


@dataclass(frozen=True)
class Outcome:
    """A model's labels, its margin against normal, and its anomaly scores; None if it has none."""

    labels: Strings | None
    abnormality: Floats | None
    anomaly: Floats | None


@dataclass(frozen=True)
class Settings:
    """A model, ready to fit. Without a classifier's kernel it is the plain distance ρ."""

    kernel: Kernel | None
    cost: float
    detector_kernel: Kernel | None

    def predict(self, train: Rows, test: Rows) -> Outcome:
        """Fit to `train`, and apply to `test` without looking at its labels."""
        anomaly = self.anomaly(train, test)
        if self.kernel is None:
            return Outcome(None, None, anomaly)
        model = KernelSVC(self.kernel, self.cost).fit(train.classifier, train.labels).model_
        margins = class_margins(model, test.classifier)
        normal = margins[:, model.classes_.tolist().index(NORMAL)]
        return Outcome(model.classes_[margins.argmax(axis=1)], -normal, anomaly)

    def anomaly(self, train: Rows, test: Rows) -> Floats | None:
        """Learn from the normal rows of `train`, and score `test`."""
        normal = train.detector[train.labels == NORMAL][:DETECTOR_BEATS]
        if self.detector_kernel is None:
            return None
        if self.kernel is None:
            radius: Floats = clone(self.detector_kernel).fit(normal).radius(test.detector)
            return radius
        detector = KernelOneClassSVM(self.detector_kernel, NU).fit(normal)
        return -detector.decision_function(test.detector)

    def __str__(self) -> str:
        classifier = f"classifier {self.kernel}, C={self.cost:g}" if self.kernel else ""
        detector = f"detector {self.detector_kernel}" if self.detector_kernel else ""
        return "; ".join(filter(None, [classifier, detector]))


def choose_settings(
    rows: Rows, encodings: Sequence[Encoding], seed: int, metric: Metric = accuracy
) -> dict[str, Settings]:
    """Tune every contender by folds of the patients in `rows`.

    Each kernel with parameters gets about as many candidates, and the same values of C. The linear
    kernel gets a longer list of C instead. It has no detector, as a half-space encloses nothing.
    """
    everyone = patient_folds(rows.labels, rows.patients, _TUNING_FOLDS, seed)
    folds = [(train, test) for train, test in everyone if NORMAL in rows.labels[train]]

    def best_detector(candidates: Sequence[Settings]) -> Settings:
        def area(settings: Settings) -> float:
            areas = [
                auc(
                    rows.labels[test] != NORMAL, settings.anomaly(rows.take(train), rows.take(test))
                )
                for train, test in folds
            ]
            return float(np.nansum(areas))

        return max(candidates, key=area)

    chosen = {}
    for name, kernels in _grids(rows, encodings).items():
        best = tune(kernels, COSTS, rows.classifier, rows.labels, everyone, metric=metric)
        chosen[name] = best_detector([Settings(best.kernel, best.C, each) for each in kernels])
    costs = (4.0 ** np.arange(-4, 4)).tolist()
    best = tune([LinearKernel()], costs, rows.classifier, rows.labels, everyone, metric=metric)
    chosen["linear"] = Settings(best.kernel, best.C, None)
    chosen["distance"] = best_detector(
        [Settings(None, 0, AngleDistanceKernel(e)) for e in encodings]
    )
    return chosen


def auc(is_abnormal: Bools, scores: Floats | None) -> float:
    """Return the area under the ROC curve, or NaN without scores or with one class only."""
    if scores is None or is_abnormal.all() or not is_abnormal.any():
        return np.nan
    return float(roc_auc_score(is_abnormal, scores))


def _grids(rows: Rows, encodings: Sequence[Encoding]) -> dict[str, list[Kernel]]:
    ours = AngleDistanceKernel(normal_label=NORMAL)
    count = len(_GAMMAS) * len(_ANGLES)
    spread = rows.classifier.var(axis=0).sum() or 1.0
    rbf_gammas = np.geomspace(0.03, 5, count * len(encodings)) / spread
    grids: dict[str, dict[str, Sequence[object]]] = {
        "angle-distance": {"gamma": _GAMMAS, "angle": _ANGLES},
        "angle only": {"gamma": [0], "angle": _ANGLES},
        "gap only": {"gamma": [0.02, 0.1, 0.3, 1, 3, 10], "angle": [None]},
    }
    return {
        name: variants(ours, {"encoding": encodings, **grid}) for name, grid in grids.items()
    } | {"rbf": [RBFKernel(float(f"{gamma:.2g}")) for gamma in rbf_gammas]}
