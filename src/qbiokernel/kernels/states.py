"""Batches of encoded states, and their overlaps ⟨x, y⟩."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from qbiokernel.arrays import Array, Floats
from qbiokernel.errors import InputError, LimitError
from qbiokernel.kernels.explicit import Power
from qbiokernel.kernels.points import Batch, Points

MAX_STATE_BYTES = 2**32


def check_dense_size(rows: int, dimension: int) -> None:
    """Refuse to write out complex states that would take more than `MAX_STATE_BYTES`."""
    if 16 * rows * dimension > MAX_STATE_BYTES:
        raise LimitError(
            f"{rows:,} states of {(dimension - 1).bit_length()} qubits need more than the limit "
            f"of {MAX_STATE_BYTES >> 30} GB: use fewer rows or fewer columns"
        )


class States(Batch, ABC):
    """States in whatever form gives their overlaps fastest."""

    @abstractmethod
    def overlap(self, other: Self) -> Array:
        """Return ⟨x, y⟩ for every pair, of shape (len(self), len(other))."""

    @property
    @abstractmethod
    def pair_cost(self) -> int:
        """Roughly the multiplications in one overlap."""

    def real_overlap(self, other: Self) -> Floats:
        """Return Re⟨x, y⟩ for every pair."""
        return np.ascontiguousarray(self.overlap(other).real)

    def fidelity(self, other: Self) -> Floats:
        """Return |⟨x, y⟩|² for every pair."""
        overlap = self.overlap(other)
        squares: Floats = overlap.real**2 + overlap.imag**2
        return squares

    def fidelity_points(self) -> Points:
        """Return the points of the kernel |⟨x, y⟩|², with explicit features if there are few."""
        return _Fidelities(self)


@dataclass
class DenseStates(States):
    """States written out in full, as `amplitudes` of shape (n, dimension)."""

    amplitudes: Array
    per_row = ("amplitudes",)

    def __post_init__(self) -> None:
        if self.amplitudes.ndim != 2:
            shape = self.amplitudes.shape
            raise InputError(f"an encoding's states have shape (n, dimension), not {shape}")
        self.amplitudes = self.amplitudes.astype(np.result_type(self.amplitudes, float), copy=False)

    def normalized(self) -> "DenseStates":
        """Return the states scaled to length 1."""
        vectors = self.real_vectors()
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        if not lengths.all():
            raise InputError(f"row {lengths.argmin()} is encoded as zero, which is no state")
        if np.abs(lengths - 1).max(initial=0) < 1e-13:
            return self
        return DenseStates(self.amplitudes / lengths[:, None])

    def real_vectors(self) -> Floats:
        """Return real vectors whose inner products are Re⟨x, y⟩."""
        if np.iscomplexobj(self.amplitudes):
            return np.ascontiguousarray(self.amplitudes).view(np.float64)
        return self.amplitudes

    def overlap(self, other: Self) -> Array:
        overlap: Array = self.amplitudes.conj() @ other.amplitudes.T
        return overlap

    @property
    def pair_cost(self) -> int:
        return int(self.amplitudes.shape[1]) * (4 if np.iscomplexobj(self.amplitudes) else 1)

    def real_overlap(self, other: Self) -> Floats:
        return self.real_vectors() @ other.real_vectors().T

    def fidelity_points(self) -> Points:
        if np.iscomplexobj(self.amplitudes):
            return super().fidelity_points()
        return Power(self.amplitudes, 2)


@dataclass
class _Fidelities(Points):
    states: States
    per_row = ("states",)

    def gram(self, other: Self) -> Floats:
        return self.states.fidelity(other.states)

    @property
    def pair_cost(self) -> int:
        return self.states.pair_cost
