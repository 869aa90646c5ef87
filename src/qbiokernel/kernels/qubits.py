"""Encodings of any features: one on each qubit, or one on each amplitude."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Array, Complexes, Floats
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import Encoding, check_columns, check_number
from qbiokernel.kernels.explicit import tensor_product
from qbiokernel.kernels.states import States, check_dense_size

_WIDEST = 512  # columns of `turns` for one call of the loop: more would not stay in the cache


@dataclass
class QubitEncoding(Encoding):
    """Each standardised feature x sets one qubit to RZ(t) RY(π/2 + t)|0⟩, with t = sx.

    t is clipped to ±π/2, the poles of the Bloch sphere, so that distant values never wrap round
    to meet. The mean and standard deviation of each feature come from `fit`.

    Parameters
    ----------
    scale : float or array of shape (d,), default 0.5
        s, in radians for each standard deviation. A larger one makes a narrower kernel.
    """

    scale: ArrayLike = 0.5

    def __post_init__(self) -> None:
        for value in np.ravel(self.scale).tolist():
            check_number("scale", value, zero=np.ndim(self.scale) > 0)

    def learn(self, X: Floats, y: Array | None) -> None:
        if np.ndim(self.scale) > 0 and np.shape(self.scale) != X.shape[1:]:
            raise InputError(f"scale has shape {np.shape(self.scale)} for {X.shape[1]} features")
        self.mean_ = X.mean(axis=0)
        self.std_ = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1.0)

    def angles(self, X: Floats) -> Floats:
        """Return each qubit's t, of shape (n, d)."""
        check_columns(X, len(self.learnt("mean_")))
        turns: Floats = np.asarray(self.scale) * (X - self.mean_) / self.std_
        return turns.clip(-np.pi / 2, np.pi / 2)

    def qubits(self, X: Floats) -> Complexes:
        """Return each qubit's two amplitudes, of shape (n, d, 2)."""
        t = self.angles(X)
        half_polar, phase = (np.pi / 2 + t) / 2, np.exp(0.5j * t)
        return np.stack([np.cos(half_polar) / phase, np.sin(half_polar) * phase], axis=-1)

    def states(self, X: Floats) -> Complexes:
        check_dense_size(len(X), 2 ** X.shape[1])
        return tensor_product(self.qubits(X))

    def embed(self, X: Floats, *, normalize: bool = True) -> "QubitStates":
        return QubitStates.of(self.angles(X))


@dataclass
class QubitStates(States):
    """The states of `QubitEncoding`. Their overlap is a product of one term for each qubit:

    ½(1 + cos(t − t′)) + ½i(cos t − cos t′)

    `turns` holds cos t and sin t of each qubit in turn, divided by √2. Qubits with t = 0, whose
    term is 1, pad their number to a multiple of four.
    """

    turns: Floats
    per_row = ("turns",)

    @classmethod
    def of(cls, angles: Floats) -> Self:
        """Take each qubit's t, of shape (n, qubits)."""
        qubits = angles.shape[1]
        turns = np.zeros((len(angles), 8 * -(-qubits // 4)))
        turns[:, 2 * qubits :: 2] = 1
        np.cos(angles, out=turns[:, : 2 * qubits : 2])
        np.sin(angles, out=turns[:, 1 : 2 * qubits : 2])
        return cls(turns * 0.5**0.5)

    def overlap(self, other: Self) -> Array:
        return self._mix(other, 1, 0, 0) + 1j * self._mix(other, 0, 1, 0)

    @property
    def pair_cost(self) -> int:
        return 4 * int(self.turns.shape[1])

    def real_overlap(self, other: Self) -> Floats:
        return self._mix(other, 1, 0, 0)

    def fidelity(self, other: Self) -> Floats:
        return self._mix(other, 0, 0, 1)

    def _mix(self, other: Self, real: float, imaginary: float, square: float) -> Floats:
        from qbiokernel.kernels.loops import multiply_qubits

        if (columns := self.turns.shape[1]) > _WIDEST:
            z = np.ones((len(self), len(other)), complex)
            for start in range(0, columns, _WIDEST):
                left, right = (
                    QubitStates(side.turns[:, start : start + _WIDEST].copy())
                    for side in (self, other)
                )
                z *= left.overlap(right)
            mixed: Floats = real * z.real + imaginary * z.imag + square * np.abs(z) ** 2
            return mixed
        out = np.empty((len(self), len(other)))
        multiply_qubits(self.turns, other.turns, float(real), float(imaginary), float(square), out)
        return out


@dataclass
class AmplitudeEncoding(Encoding):
    """The features are the amplitudes of one state, x / ‖x‖, on ⌈log₂ d⌉ qubits.

    A row of zeros has no direction, and becomes the even superposition.
    """

    def states(self, X: Floats) -> Floats:
        largest = np.abs(X).max(axis=1, keepdims=True)  # dividing first keeps the squares in range
        rows = np.divide(X, largest, out=np.ones_like(X), where=largest > 0)
        states: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return states
