"""Encodings of angles, in radians."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from qbiokernel.arrays import Array, Complexes, Floats
from qbiokernel.kernels.base import Encoding, check_columns, check_number
from qbiokernel.kernels.explicit import Product, product_of_inner_products, tensor_product
from qbiokernel.kernels.points import Points
from qbiokernel.kernels.states import States, check_dense_size


def wrap(angles: Floats, turn: float = 2 * np.pi) -> Floats:
    """Bring angles into [−turn/2, turn/2), leaving those already there unchanged."""
    wrapped: Floats = angles - turn * np.floor(angles / turn + 0.5)
    return wrapped


def _sin_and_cos(angles: Floats) -> tuple[Floats, Floats]:
    """Take both from the tangent of the half angle, which costs less than either."""
    tangent = np.tan(angles / 2)
    scale = 2 / (1 + tangent * tangent)
    return scale * tangent, scale - 1


@dataclass
class TorsionEncoding(Encoding):
    """Malik and Ascher's twelve features of a backbone torsion pair (φ, ψ), in radians.

    e = (sin φ, cos φ, sin ψ, cos ψ, sin(φ+ψ), cos(φ+ψ), sin(φ−ψ), cos(φ−ψ), sin φψ, cos φψ,
    sin 2φ, cos 2ψ)

    The terms in φψ are not periodic, so angles are first wrapped into [−π, π), and a model can
    still disagree with itself across ±π. `PeriodicEncoding` has no such seam.
    """

    def states(self, X: Floats) -> Floats:
        check_columns(X, 2)
        phi, psi = wrap(X[:, 0]), wrap(X[:, 1])
        (sin_phi, cos_phi), (sin_psi, cos_psi) = _sin_and_cos(phi), _sin_and_cos(psi)
        features = [  # sums and doubles by the angle formulas: a product is cheaper than a sine
            sin_phi,
            cos_phi,
            sin_psi,
            cos_psi,
            sin_phi * cos_psi + cos_phi * sin_psi,  # sin(φ+ψ)
            cos_phi * cos_psi - sin_phi * sin_psi,  # cos(φ+ψ)
            sin_phi * cos_psi - cos_phi * sin_psi,  # sin(φ−ψ)
            cos_phi * cos_psi + sin_phi * sin_psi,  # cos(φ−ψ)
            *_sin_and_cos(phi * psi),
            2 * sin_phi * cos_phi,  # sin 2φ
            2 * cos_psi * cos_psi - 1,  # cos 2ψ
        ]
        return np.array(features).T


@dataclass
class PeriodicEncoding(Encoding):
    """Each angle θ, in radians, sets one register to Σₖ e^{ikθ}|k⟩ / √(L + 1), for k = 0 … L.

    The fidelity of two such states is a product of Fejér kernels, one for each angle. It is
    exactly periodic, and for two angles it has (2L + 1)² explicit features.

    Parameters
    ----------
    harmonics : int, default 7
        L. Detail finer than about 180° / L is smoothed away. A register is ⌈log₂(L + 1)⌉ qubits.
    """

    harmonics: int = 7

    def __post_init__(self) -> None:
        check_number("harmonics", self.harmonics, whole=True)

    def states(self, X: Floats) -> Complexes:
        check_dense_size(len(X), (self.harmonics + 1) ** X.shape[1])
        return tensor_product(self.embed(X).registers)

    def embed(self, X: Floats, *, normalize: bool = True) -> "HarmonicStates":
        check_dense_size(X.size, self.harmonics + 1)
        step = np.exp(1j * wrap(X.T))
        powers = np.empty((self.harmonics + 1, *step.shape), complex)  # harmonic, angle, row
        powers[0] = (self.harmonics + 1) ** -0.5
        for k in range(self.harmonics):
            np.multiply(powers[k], step, out=powers[k + 1])
        return HarmonicStates(powers.T)


@dataclass
class HarmonicStates(States):
    """The states of `PeriodicEncoding`, as `registers` of shape (n, angles, L + 1)."""

    registers: Complexes
    per_row = ("registers",)

    def overlap(self, other: Self) -> Array:
        left, right = map(np.ascontiguousarray, (self.registers.conj(), other.registers))
        return product_of_inner_products(left, right)

    @property
    def pair_cost(self) -> int:
        return int(4 * self.registers.shape[1] * self.registers.shape[2])

    def fidelity_points(self) -> Points:
        # Fejér's kernel is Σₖ (L + 1 − |k|) e^{ikΔ} / (L + 1)², for k = −L … L.
        size = self.registers.shape[2]
        weights = np.sqrt(2 * (size - np.arange(1, size)) / size)
        factors = np.empty((*self.registers.shape[:2], 2 * size - 1))
        factors[..., 0] = size**-0.5
        np.multiply(self.registers[..., 1:].real, weights, out=factors[..., 1:size])
        np.multiply(self.registers[..., 1:].imag, weights, out=factors[..., size:])
        return Product(factors)
