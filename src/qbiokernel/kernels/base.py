"""What every kernel and encoding is: a few fields, and one method."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Array, Floats
from qbiokernel.errors import InputError, NotFittedError
from qbiokernel.kernels.points import Points
from qbiokernel.kernels.states import DenseStates, States
from qbiokernel.storage import Stored


class Component(Stored):
    """A dataclass with scikit-learn's nested parameters, without importing scikit-learn."""

    def __post_init__(self) -> None:
        """Check the fields. Runs on construction and after `set_params`."""
        # An encoding may be None only where that is its default.
        encoding, default = getattr(self, "encoding", None), getattr(type(self), "encoding", ...)
        if "encoding" in vars(self) and not (isinstance(encoding, Encoding) or encoding is default):
            raise InputError(f"encoding must be an object such as QubitEncoding(), not {encoding}")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the fields and, if `deep`, their own fields as ``field__name``."""
        params = self.field_values()
        for name, part in self._parts().items() if deep else ():
            params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set fields, or with ``field__name`` the fields of a part."""
        for key in sorted(params, key=lambda key: "__" in key):  # a part before its own fields
            name, _, rest = key.partition("__")
            if name not in (self._parts() if rest else self.field_values()):
                known = ", ".join(self.get_params()) or "none"
                raise InputError(f"{type(self).__name__} has no parameter {key}; it has {known}")
            if rest:
                getattr(self, name).set_params(**{rest: params[key]})
            else:
                setattr(self, name, params[key])
        self.__post_init__()
        return self

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn what is needed from training rows `X` of shape (n, d), with labels `y`."""
        rows, labels = as_rows(X), None if y is None else np.asarray(y)
        if len(rows) == 0 or (labels is not None and len(labels) != len(rows)):
            raise InputError("fit needs at least one row, and one label for each row if any")
        for part in self._parts().values():
            part.fit(rows, labels)
        self.learn(rows, labels)
        return self

    def learn(self, X: Floats, y: Array | None) -> None:
        """Set attributes that end in ``_`` from checked rows. The parts are already fitted."""

    def learnt(self, name: str) -> Any:
        """Return an attribute that `learn` sets, or raise if `fit` has not been called."""
        if name not in vars(self):
            raise NotFittedError(f"{type(self).__name__} learns from training rows: call fit first")
        return vars(self)[name]

    def _parts(self) -> dict[str, "Component"]:
        return {k: v for k, v in self.field_values().items() if isinstance(v, Component)}


class Encoding(Component, ABC):
    """A map from rows of features to states. A subclass is a dataclass that defines `states`."""

    @abstractmethod
    def states(self, X: Floats) -> Array:
        """Return the amplitudes, real or complex, of shape (n, dimension), for checked rows."""

    def embed(self, X: Floats, *, normalize: bool = True) -> States:
        """Return the states in the form that gives their overlaps fastest."""
        states = DenseStates(np.asarray(self.states(X)))
        return states.normalized() if normalize else states

    def __call__(self, X: ArrayLike) -> Array:
        """Return the amplitudes of shape (n, dimension) for rows of shape (n, d)."""
        return self.states(as_rows(X))


class Kernel(Component, ABC):
    """A positive semi-definite similarity. A subclass is a dataclass that defines `embed`."""

    @abstractmethod
    def embed(self, X: Floats) -> Points:
        """Do for each checked row, once, all the work that does not depend on another row."""

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> Floats:
        """Return the float64 Gram matrix, (n, m), of rows `X` (n, d) and `Y` (m, d; default X)."""
        rows = as_rows(X)
        left = self.embed(rows)
        right = left if Y is None or Y is X else self.embed(as_rows(Y, columns=rows.shape[1]))
        return left.large_gram(right)

    def __add__(self, other: "Kernel") -> "Kernel":
        from qbiokernel.kernels.combined import SumKernel

        return SumKernel(self, other)

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        from qbiokernel.kernels.combined import ProductKernel, ScaledKernel

        if isinstance(other, Kernel):
            return ProductKernel(self, other)
        return ScaledKernel(self, other)

    __rmul__ = __mul__


def as_rows(X: ArrayLike, columns: int | None = None) -> Floats:
    """Return `X` as a finite float64 array of shape (n, d), or say what is wrong with it."""
    try:
        if np.iscomplexobj(X):
            raise TypeError("these are complex")
        rows = np.asarray(X, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"expected rows of real numbers: {error}") from error
    check_columns(rows, columns)
    if not np.isfinite(rows).all():
        row = np.flatnonzero(~np.isfinite(rows).all(axis=1))[0]
        raise InputError(f"row {row} holds NaN or infinity: drop it or fill it in")
    return rows


def check_columns(X: Array, columns: int | None) -> None:
    """Raise unless `X` has shape (n, `columns`), or any width above 0 for None."""
    if X.ndim != 2 or X.shape[1] == 0 or columns not in (None, X.shape[1]):
        raise InputError(f"expected an array of shape (n, {columns or 'd'}), got {X.shape}")


def check_number(name: str, value: Any, *, zero: bool = False, whole: bool = False) -> None:
    """Raise unless a parameter is a finite number above 0, or also 0 if `zero`."""
    kinds = (int, np.integer) if whole else (int, float, np.integer, np.floating)
    if not (isinstance(value, kinds) and (value >= 0 if zero else value > 0) and value < np.inf):
        wanted = f"a {'whole ' * whole}number {'of 0 or more' if zero else 'above 0'}"
        raise InputError(f"{name} must be {wanted}, not {value!r}")
