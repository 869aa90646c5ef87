"""The classical kernels, defined as scikit-learn defines them."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from qbiokernel.arrays import Array, Floats
from qbiokernel.kernels.base import Encoding, Kernel, check_columns, check_number
from qbiokernel.kernels.explicit import Power
from qbiokernel.kernels.points import Points
from qbiokernel.kernels.states import DenseStates

Gamma = float | Literal["scale"]


@dataclass
class LinearKernel(Kernel):
    """k(x, y) = ⟨x, y⟩, on the rows or on their `encoding`."""

    encoding: Encoding | None = None

    def embed(self, X: Floats) -> Points:
        return Power(_vectors(X, self.encoding), 1)


@dataclass
class PolynomialKernel(Kernel):
    """k(x, y) = (γ⟨x, y⟩ + c)^degree, on the rows or on their `encoding`.

    Parameters
    ----------
    degree : int, default 2
    gamma : float or "scale", default "scale"
        γ. "scale" learns 1 / (d · variance) from the training rows.
    coef0 : float, default 0
        c, at least 0.
    encoding : Encoding, optional
    """

    degree: int = 2
    gamma: Gamma = "scale"
    coef0: float = 0.0
    encoding: Encoding | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("degree", self.degree, whole=True)
        check_number("coef0", self.coef0, zero=True)
        _check_gamma(self.gamma)

    def learn(self, X: Floats, y: Array | None) -> None:
        self.scale_ = _scale(_vectors(X, self.encoding))

    def embed(self, X: Floats) -> Points:
        gamma = self.learnt("scale_") if self.gamma == "scale" else self.gamma
        vectors = np.sqrt(gamma) * _vectors(X, self.encoding)
        if self.coef0:
            vectors = np.column_stack([vectors, np.full(len(X), np.sqrt(self.coef0))])
        return Power(vectors, self.degree)


@dataclass
class RBFKernel(Kernel):
    """k(x, y) = exp(−γ‖x − y‖²).

    Parameters
    ----------
    gamma : float or "scale", default "scale"
        γ. "scale" learns 1 / (d · variance) from the training rows.
    """

    gamma: Gamma = "scale"

    def __post_init__(self) -> None:
        _check_gamma(self.gamma)

    def learn(self, X: Floats, y: Array | None) -> None:
        self.scale_ = _scale(X)
        self.centre_ = X.mean(axis=0)  # distances come from squares, which an offset would swamp

    def embed(self, X: Floats) -> Points:
        gamma = self.learnt("scale_") if self.gamma == "scale" else self.gamma
        if hasattr(self, "centre_"):
            check_columns(X, len(self.centre_))
            X = X - self.centre_
        return Gaussians.of(X, gamma)


@dataclass
class Gaussians(Points):
    """Points of exp(−γ‖x − y‖²), padded so that one matrix product gives every exponent."""

    padded: Floats  # √(2γ) x, −γ‖x‖², 1
    per_row = ("padded",)

    @classmethod
    def of(cls, X: Floats, gamma: float) -> Self:
        """Take rows of shape (n, d)."""
        squares = np.einsum("ij,ij->i", X, X)
        return cls(np.column_stack([np.sqrt(2 * gamma) * X, -gamma * squares, np.ones(len(X))]))

    def gram(self, other: Self) -> Floats:
        left = self.padded.copy()
        left[:, -2:] = self.padded[:, :-3:-1]
        exponents = left @ other.padded.T
        if left[:, -1].min(initial=0) + other.padded[:, -2].min(initial=0) < -150:
            # Far out, rounding can leave an exponent above 0, and exp is slow where it underflows.
            exponents.clip(-300, 0, out=exponents)
        return np.exp(exponents, out=exponents)

    @property
    def pair_cost(self) -> int:
        return int(self.padded.shape[1]) + 20


def _vectors(X: Floats, encoding: Encoding | None) -> Floats:
    return X if encoding is None else DenseStates(encoding.states(X)).real_vectors()


def _scale(X: Floats) -> float:
    return float(1 / (X.shape[1] * X.var())) if np.ptp(X) > 0 else 1.0


def _check_gamma(gamma: Gamma) -> None:
    if gamma != "scale":
        check_number('gamma, unless "scale",', gamma)
