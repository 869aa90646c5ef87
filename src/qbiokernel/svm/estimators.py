"""The scikit-learn estimators."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, OutlierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from qbiokernel.arrays import Array, Floats, Ints
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import Encoding, Kernel, check_number
from qbiokernel.kernels.classical import LinearKernel, PolynomialKernel, RBFKernel
from qbiokernel.kernels.points import Points
from qbiokernel.svm.calibration import fit_temperature, held_out_scores
from qbiokernel.svm.models import Classifier, Detector
from qbiokernel.svm.precomputed import FunctionKernel, PrecomputedKernel
from qbiokernel.svm.training import (
    Method,
    Solver,
    Trained,
    check_nu,
    train_classes,
    train_one_class,
)

KernelLike = Kernel | str | Callable[[Floats, Floats], Floats]

_NAMED_KERNELS: dict[str, Callable[[], Kernel]] = {
    "linear": LinearKernel,
    "poly": lambda: PolynomialKernel(degree=3),  # SVC's default degree
    "rbf": RBFKernel,
    "precomputed": PrecomputedKernel,
}


class _KernelMachine(BaseEstimator):  # type: ignore[misc]
    kernel: KernelLike
    solver: Method
    tol: float
    max_iter: int
    cache_size: float
    model_: Any

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return scores of shape (n,), or (n, classes) for three classes or more."""
        rows = self._checked(X)
        scores: Floats = self.model_.decision_function(rows)
        return scores

    def predict(self, X: ArrayLike) -> Array:
        """Return each row's class; a one-class model gives 1 for inliers and −1 for outliers."""
        rows = self._checked(X)
        predictions: Array = self.model_.predict(rows)
        return predictions

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "model_")
        rows: Floats = validate_data(
            self, X, reset=False, skip_check_array=_is_plain(X), dtype=np.float64
        )
        return rows

    def _prepare(self, X: Floats, y: Array | None, weights: Floats) -> tuple[Solver, Points]:
        """Fit a copy of the kernel on the rows that count, and embed all of them."""
        solver = Solver(self.solver, self.tol, self.max_iter, self.cache_size)
        self.kernel_ = _new_kernel(self.kernel)
        if not isinstance(self.kernel_, PrecomputedKernel):
            counted = slice(None) if weights.all() else weights > 0
            self.kernel_.fit(X[counted], None if y is None else y[counted])
        elif X.shape[0] != X.shape[1]:
            raise InputError(f"a precomputed Gram matrix must be square, not {X.shape}")
        return solver, solver.prepare(self.kernel_.embed(X))

    def _keep(self, X: Floats, trained: Trained) -> dict[str, Any]:
        """Set the attributes that `SVC` has, and return the fields of the fitted model."""
        self.converged_ = trained.converged
        if not trained.converged:
            message = "the solver has not converged: scale the features, lower C or raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        decision, is_matrix = trained.decision, isinstance(self.kernel_, PrecomputedKernel)
        self.support_, self.n_support_ = trained.support, decision.n_support
        self.support_vectors_ = np.empty((0, 0)) if is_matrix else X[trained.support]
        self.dual_coef_, self.intercept_ = decision.dual_coef, decision.intercept
        self.n_iter_ = trained.steps
        return {
            "kernel_": self.kernel_,
            "support_vectors_": self.support_ if is_matrix else self.support_vectors_,
            "decision_": decision,
            "n_features_in_": X.shape[1],
            "feature_names_in_": list(getattr(self, "feature_names_in_", ())) or None,
        }


class KernelSVC(ClassifierMixin, _KernelMachine):  # type: ignore[misc]
    """A support vector classifier for any kernel, which never holds the n × n Gram matrix.

    It solves libsvm's problem: hinge loss, a free bias, and one against one for several classes.
    `predict` is the arg max of `decision_function`, as in ``SVC(break_ties=True)``.

    Parameters
    ----------
    kernel : Kernel, callable or {"rbf", "linear", "poly", "precomputed"}, default "rbf"
        A copy is fitted and kept as `kernel_`. Its fields are tuned as ``kernel__gamma``.
    C : float, default 1
        The cost of a margin violation.
    class_weight : dict or "balanced", optional
        A multiple of C for each class.
    probability : bool, default False
        Offer `predict_proba`, at the price of five more fits. It is a softmax of the margins
        with a cross-validated temperature, so it never contradicts `predict`.
    solver : {"auto", "lowrank", "smo"}, default "auto"
        "auto" takes the low-rank solver for a kernel of up to 300 explicit features.
    tol : float, default 1e-3
        libsvm's stopping tolerance.
    max_iter : int, default -1
        The most SMO steps for a pair of classes. -1 allows max(10⁷, 100 n), as libsvm does.
    cache_size : float, default 200
        Megabytes for the rows of a costly kernel.
    random_state : int, RandomState or None, default 0
        Shuffles the folds behind the probabilities.

    Attributes
    ----------
    model_ : Classifier
        All that prediction needs, free of scikit-learn. This is what `save` writes.
    converged_ : bool
    classes_, support_, support_vectors_, n_support_, dual_coef_, intercept_, n_iter_
        As in `SVC`.
    """

    def __init__(
        self,
        kernel: KernelLike = "rbf",
        C: float = 1.0,
        *,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        probability: bool = False,
        solver: Method = "auto",
        tol: float = 1e-3,
        max_iter: int = -1,
        cache_size: float = 200,
        random_state: Any = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.class_weight = class_weight
        self.probability = probability
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.cache_size = cache_size
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on rows (n, d) with labels (n,). A row's weight multiplies its C; 0 drops it."""
        check_number("C", self.C)
        is_plain = _is_plain(X) and _is_plain_labels(y, X)
        rows, labels = validate_data(self, X, y, skip_check_array=is_plain, dtype=np.float64)
        if not is_plain:
            check_classification_targets(labels)
        own_weights = _sample_weights(sample_weight, len(rows))
        self.classes_, codes, weights = weigh_classes(labels, self.class_weight, own_weights)
        solver, points = self._prepare(rows, labels, weights)
        (trained,) = train_classes(solver, points, codes, weights, [self.C])
        temperature = None
        if self.probability:
            seed = check_random_state(self.random_state).randint(2**31 - 1)
            scores = held_out_scores(solver, points, codes, weights, self.C, seed)
            temperature = fit_temperature(scores, codes, own_weights * (weights > 0))
        fields = self._keep(rows, trained)
        self.model_ = Classifier(**fields, classes_=self.classes_, temperature_=temperature)
        return self

    @available_if(lambda self: self.probability)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probabilities of `classes_`, of shape (n, classes)."""
        return np.exp(self.predict_log_proba(X))  # type: ignore[no-any-return]

    @available_if(lambda self: self.probability)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Return the log of `predict_proba`."""
        rows = self._checked(X)
        logs: Floats = self.model_.predict_log_proba(rows)
        return logs


class KernelOneClassSVM(OutlierMixin, _KernelMachine):  # type: ignore[misc]
    """A one-class SVM for any kernel: it learns where normal rows lie, and flags the rest.

    Scores are scaled as those of scikit-learn's `OneClassSVM`, and are negative for outliers.

    Parameters
    ----------
    kernel, solver, tol, max_iter, cache_size
        As in `KernelSVC`.
    nu : float, default 0.5
        At most this share of the training rows is left outside.
    """

    def __init__(
        self,
        kernel: KernelLike = "rbf",
        nu: float = 0.5,
        *,
        solver: Method = "auto",
        tol: float = 1e-3,
        max_iter: int = -1,
        cache_size: float = 200,
    ) -> None:
        self.kernel = kernel
        self.nu = nu
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.cache_size = cache_size

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Train on normal rows of shape (n, d). `y` is ignored."""
        check_nu(self.nu)
        rows = validate_data(self, X, dtype=np.float64)
        weights = _sample_weights(sample_weight, len(rows))
        solver, points = self._prepare(rows, None, weights)
        self.model_ = Detector(
            **self._keep(rows, train_one_class(solver, points, weights, self.nu))
        )
        self.offset_ = -self.intercept_
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """Return the decision function without its offset. Lower is more unusual."""
        rows = self._checked(X)
        scores: Floats = self.model_.score_samples(rows)
        return scores


def weigh_classes(y: Array, class_weight: Any, weights: Floats) -> tuple[Array, Ints, Floats]:
    """Return the classes that carry weight, each row's class number, and its whole weight."""
    classes, codes = np.unique(y, return_inverse=True)
    if class_weight is not None:
        factors = compute_class_weight(class_weight, classes=classes, y=y)
        weights = _sample_weights(weights * factors[codes], len(y))
    is_present = np.bincount(codes, weights) > 0
    if is_present.sum() < 2:
        raise InputError(
            f"the training rows have only one class, {classes[is_present][0]}: "
            "a classifier needs two, and KernelOneClassSVM learns from one"
        )
    return classes[is_present], (np.cumsum(is_present) - 1).clip(0)[codes], weights


def _is_plain(X: Any) -> bool:
    """Say whether scikit-learn's checks, which cost as much as a small fit, have nothing to do."""
    if type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2:
        return False
    return X.size > 0 and bool(np.isfinite(X).all())


def _is_plain_labels(y: Any, X: Any) -> bool:
    """Likewise for labels. Many distinct integers must still get the checks' warning."""
    if type(y) is not np.ndarray or y.dtype.kind not in "biu" or y.shape != (len(X),):
        return False
    return int(y.max()) - int(y.min()) < 10


def _sample_weights(sample_weight: ArrayLike | None, rows: int) -> Floats:
    weights = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=float)
    if weights.shape not in ((), (rows,)):
        raise InputError(f"expected sample_weight of shape ({rows},), got {weights.shape}")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError("weights must be finite, not negative, and not all zero")
    return np.full(rows, weights)


def _new_kernel(kernel: KernelLike) -> Kernel:
    if isinstance(kernel, Kernel):
        copy: Kernel = clone(kernel)
        return copy
    if isinstance(kernel, str) and kernel in _NAMED_KERNELS:
        return _NAMED_KERNELS[kernel]()
    if callable(kernel) and not isinstance(kernel, type | Encoding):
        return FunctionKernel(kernel)
    raise InputError(
        f"kernel must be an object such as FidelityKernel(), a function, or one of "
        f"{', '.join(_NAMED_KERNELS)}; not {kernel!r}"
    )
