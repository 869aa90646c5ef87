"""Fitted models: a kernel and a few arrays, which predict without importing scikit-learn."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel import storage
from qbiokernel.arrays import Array, Floats, Ints
from qbiokernel.errors import InputError, NotFittedError
from qbiokernel.kernels.base import Kernel, as_rows
from qbiokernel.kernels.points import Expansion, Points
from qbiokernel.outputs import PathLike
from qbiokernel.svm.decision import Decision, log_probabilities, winners
from qbiokernel.svm.precomputed import PrecomputedKernel
from qbiokernel.threads import map_threads, slices

_ROWS_AT_A_TIME = 8192  # their encoding then stays in a core's cache
_VALUES_AT_A_TIME = 2**22


@dataclass(frozen=True, eq=False)
class Model(storage.Stored):
    """What a classifier and a detector share. Attributes are named as the estimators' are."""

    kernel_: Kernel
    support_vectors_: Array  # with a precomputed kernel, the numbers of the training rows
    decision_: Decision
    n_features_in_: int
    feature_names_in_: list[str] | None

    def __post_init__(self) -> None:
        if len(self.support_vectors_) != self.decision_.n_support.sum():
            raise InputError("the model's support vectors are damaged: train it again")

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return scores of shape (n,), or (n, classes) for three classes or more."""
        names = list(getattr(X, "columns", self.feature_names_in_ or ()))
        if self.feature_names_in_ and names != self.feature_names_in_:
            raise InputError(f"expected the columns {self.feature_names_in_}, got {names}")
        rows, (scores, size) = as_rows(X, columns=self.n_features_in_), self._evaluator
        parts = map_threads(lambda i: scores(self.kernel_.embed(rows[i])), slices(len(rows), size))
        return np.concatenate(list(parts))

    def score_points(self, points: Points) -> Floats:
        """Return `decision_function` for embedded rows, which models of one kernel can share."""
        return self._evaluator[0](points)

    @cached_property
    def _evaluator(self) -> tuple[Expansion, int]:
        """The function from points to scores, and how many rows to give it at a time."""
        if isinstance(self.kernel_, PrecomputedKernel):
            support = self.kernel_.embed_support(self.support_vectors_)
        else:
            support = self.kernel_.embed(self.support_vectors_)
        width = max(len(self.decision_.intercept), support.pair_cost)
        return self.decision_.on(support), min(_ROWS_AT_A_TIME, _VALUES_AT_A_TIME // width)

    def __getstate__(self) -> dict[str, Any]:
        return self.field_values()


@dataclass(frozen=True, eq=False)
class Classifier(Model):
    """A fitted `KernelSVC`."""

    classes_: Array
    temperature_: float | None = None

    def predict(self, X: ArrayLike) -> Array:
        """Return the class with the highest score, for each row."""
        return self.classes_[winners(self.decision_function(X))]

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Return the log of `predict_proba`."""
        return self._log_probabilities(self.decision_function(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probabilities of `classes_`, of shape (n, classes)."""
        return self.probabilities(self.decision_function(X))

    def probabilities(self, scores: Floats) -> Floats:
        """Return `predict_proba`, given the result of `decision_function`."""
        return np.exp(self._log_probabilities(scores))

    def _log_probabilities(self, scores: Floats) -> Floats:
        if self.temperature_ is None:
            raise InputError("this model has no probabilities: fit it with probability=True")
        return log_probabilities(scores, self.temperature_)


@dataclass(frozen=True, eq=False)
class Detector(Model):
    """A fitted `KernelOneClassSVM`. Its decision function is negative for outliers."""

    def predict(self, X: ArrayLike) -> Ints:
        """Return 1 for inliers and −1 for outliers."""
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score_samples(self, X: ArrayLike) -> Floats:
        """Return the decision function without its offset. Lower is more unusual."""
        return self.decision_function(X) - self.decision_.intercept


def save(model: Any, path: PathLike, *, training_data: str = "", credit: str = "") -> None:
    """Write a fitted `KernelSVC` or `KernelOneClassSVM`, or a loaded model, to a file.

    The file holds arrays and JSON, never a pickle. It includes the support vectors, which are
    rows of the training data. `training_data` and `credit` are kept in it as text.
    """
    fitted = getattr(model, "model_", model)
    if not isinstance(fitted, Model):
        raise NotFittedError(f"save takes a fitted KernelSVC or KernelOneClassSVM, not {model}")
    storage.write(
        path, "model", {"model": fitted, "training_data": training_data, "credit": credit}
    )


def load(path: PathLike) -> Classifier | Detector:
    """Read a file that `save` wrote. The model predicts exactly as the estimator did."""
    model = storage.read(path, "model").get("model")
    if not isinstance(model, Classifier | Detector):
        raise InputError(f"{path} is damaged: it holds no model")
    return model
