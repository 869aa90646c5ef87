"""Fitted models: a kernel and a few arrays, which predict without importing scikit-learn."""

from collections.abc import Callable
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
from qbiokernel.svm.decision import Decision, evidence, log_probabilities, votes, winners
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
        count = self.decision_.n_support.sum()
        if self.support_vectors_.shape not in ((count,), (count, self.n_features_in_)):
            raise InputError("the model's support vectors are damaged: train it again")

    def try_out(self) -> None:
        with np.errstate(all="ignore"):
            if not np.isfinite(self.pair_margins(np.ones((1, self.n_features_in_)))).all():
                raise ValueError("its scores are not finite")

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return scores of shape (n,), or (n, classes) for three classes or more."""
        return self._evaluate(X, votes)

    def pair_margins(self, X: ArrayLike) -> Floats:
        """Return f for each pair of classes, (n, pairs), ordered and signed as by `SVC`."""
        return self._evaluate(X, lambda margins: margins)

    def score_points(self, points: Points) -> Floats:
        """Return `decision_function` for embedded rows, which models of one kernel can share."""
        return votes(self._evaluator[0](points))

    def _evaluate(self, X: ArrayLike, finish: Callable[[Floats], Floats]) -> Floats:
        names = list(getattr(X, "columns", self.feature_names_in_ or ()))
        if self.feature_names_in_ and names != self.feature_names_in_:
            raise InputError(f"expected the columns {self.feature_names_in_}, got {names}")
        rows, (margins, size) = as_rows(X, columns=self.n_features_in_), self._evaluator
        pieces = [rows[piece] for piece in slices(len(rows), size)]
        parts = map_threads(lambda piece: finish(margins(self.kernel_.embed(piece))), pieces)
        return np.concatenate(list(parts))

    @cached_property
    def _evaluator(self) -> tuple[Expansion, int]:
        """The function from points to margins, and how many rows to give it at a time."""
        if isinstance(self.kernel_, PrecomputedKernel):
            support = self.kernel_.embed_support(self.support_vectors_)
        else:
            support = self.kernel_.embed(self.support_vectors_)
        width = max(len(self.decision_.intercept), support.pair_cost)
        return self.decision_.margins(support), min(_ROWS_AT_A_TIME, _VALUES_AT_A_TIME // width)

    def __getstate__(self) -> dict[str, Any]:
        return self.field_values()


@dataclass(frozen=True, eq=False)
class Classifier(Model):
    """A fitted `KernelSVC`."""

    classes_: Array
    temperature_: float | None = None

    def try_out(self) -> None:
        super().try_out()
        if self.classes_.shape != self.decision_.n_support.shape or not (
            self.temperature_ is None or self.temperature_ > 0
        ):
            raise ValueError("its classes or its temperature do not fit")

    def predict(self, X: ArrayLike) -> Array:
        """Return the class with the highest score, for each row."""
        return self.classes_[winners(self.decision_function(X))]

    def evidence(self, X: ArrayLike) -> Floats:
        """Return scores with the winner of `decision_function`, graded by margin, not vote."""
        return self._evaluate(X, evidence)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Return the log of `predict_proba`."""
        return self._log_probabilities(self.evidence(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probabilities of `classes_`, of shape (n, classes)."""
        return self.probabilities(self.evidence(X))

    def probabilities(self, scores: Floats) -> Floats:
        """Return `predict_proba`, given the result of `evidence`."""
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
