"""The entangled ZZ encoding of Havlíček and others, simulated in batches."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Array, Complexes, Floats
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import Encoding, check_number
from qbiokernel.kernels.states import States, check_dense_size
from qbiokernel.threads import map_threads, slices

Entanglement = Literal["full", "linear", "circular"]

_BATCH_AMPLITUDES = 2**17
_THIN = 32  # with fewer rows than this on a side, a matrix product waits on memory


@dataclass
class ZZEncoding(Encoding):
    """One qubit for each feature, in the state (U(x) H)^reps |0⟩. H acts on every qubit, and

        U(x)|z⟩ = exp(2i Σⱼ xⱼ zⱼ + 2i Σⱼₖ (π − xⱼ)(π − xₖ)(zⱼ ⊕ zₖ)) |z⟩.

    With the defaults this is Qiskit's ``zz_feature_map`` on the raw features, phase included.
    n states of d qubits take 16 · n · 2^d bytes, and more than 4 GB are refused.

    Parameters
    ----------
    reps : int, default 2
    entanglement : {"full", "linear", "circular"}, default "full"
        The pairs jk: all of them, neighbours, or neighbours on a ring.
    scale : float or array of shape (d,), default 1
        Multiplies the features first. At 1, standardised rows are all nearly orthogonal and
        nothing can be learnt: try 0.01 to 0.1.
    """

    reps: int = 2
    entanglement: Entanglement = "full"
    scale: ArrayLike = 1.0

    def __post_init__(self) -> None:
        check_number("reps", self.reps, whole=True)
        if self.entanglement not in (known := get_args(Entanglement)):
            raise InputError(f"entanglement must be one of {known}, not {self.entanglement!r}")
        for value in np.ravel(self.scale).tolist():
            check_number("scale", value, zero=np.ndim(self.scale) > 0)

    def pairs(self, qubits: int) -> list[tuple[int, int]]:
        """Return the entangled pairs (j, k), with j < k."""
        if self.entanglement == "full":
            return list(combinations(range(qubits), 2))
        closing = [(0, qubits - 1)] if self.entanglement == "circular" and qubits > 2 else []
        return closing + [(j, j + 1) for j in range(qubits - 1)]

    def scaled(self, X: Floats) -> Floats:
        """Return the x of the formula, of shape (n, d)."""
        if np.ndim(self.scale) > 0 and np.shape(self.scale) != X.shape[1:]:
            raise InputError(f"scale has shape {np.shape(self.scale)} for {X.shape[1]} features")
        x: Floats = np.asarray(self.scale) * X
        return x

    def states(self, X: Floats) -> Complexes:
        states = self.embed(X)
        return states.real + 1j * states.imaginary

    def embed(self, X: Floats, *, normalize: bool = True) -> "SplitStates":
        dimension = 2 ** X.shape[1]
        check_dense_size(max(len(X), 4), dimension)  # simulating one state takes four vectors
        x = self.scaled(X)
        real, imaginary = np.empty((len(X), dimension)), np.empty((len(X), dimension))

        def fill(rows: slice) -> None:
            # Rows are the last axis, so that every step runs over long contiguous stretches.
            state = diagonal = self._diagonal(x[rows].T)
            for _ in range(self.reps - 1):
                state = _add_and_subtract(state)
                state *= diagonal
            real[rows], imaginary[rows] = state.real.T, state.imag.T

        if len(X):
            list(map_threads(fill, slices(len(X), _BATCH_AMPLITUDES // dimension)))
        return SplitStates(real, imaginary)

    def _diagonal(self, x: Floats) -> Complexes:
        """Return U's diagonal over √2^d, of shape (2^d, n), for `x` of shape (d, n).

        As zⱼ ⊕ zₖ = zⱼ + zₖ − 2zⱼzₖ, an entry has a factor for each set bit and each pair of them.
        The table is doubled qubit by qubit, which needs no exponential for each entry.
        """
        qubits, rows = x.shape
        single, double = 2 * x, np.ones((qubits, qubits, rows), complex)
        for j, k in self.pairs(qubits):
            coupling = 2 * (np.pi - x[j]) * (np.pi - x[k])
            single[j] += coupling
            single[k] += coupling
            double[j, k] = np.exp(-2j * coupling)
        diagonal = np.empty((2**qubits, rows), complex)
        diagonal[0] = 2 ** (-qubits / 2)
        for k, factor in enumerate(np.exp(1j * single)):
            new = diagonal[2**k : 2 ** (k + 1)]  # the entries whose highest set bit is k
            new[0] = factor
            for j in range(k):
                np.multiply(new[: 2**j], double[j, k], out=new[2**j : 2 ** (j + 1)])
            new *= diagonal[: 2**k]
        return diagonal


def _add_and_subtract(states: Complexes) -> Complexes:
    """Apply √2 H to every qubit of `states`, (2^d, n), by a matrix product for every few qubits."""
    values = states.view(float)
    for qubits in slices(len(states).bit_length() - 1, 4):
        z = np.arange(2 ** (qubits.stop - qubits.start))
        signs = (-1.0) ** np.bitwise_count(z[:, None] & z)
        values = signs @ values.reshape(2**qubits.start, len(z), -1)
    return values.reshape(len(states), -1).view(complex)


@dataclass
class SplitStates(States):
    """Complex states with their two parts apart, each of shape (n, dimension).

    Overlaps then take three real matrix products, by Gauss's trick, where BLAS would take four.
    """

    real: Floats
    imaginary: Floats
    per_row = ("real", "imaginary")

    @property
    def pair_cost(self) -> int:
        return 3 * int(self.real.shape[1])

    def overlap(self, other: Self) -> Array:
        real, imaginary = self._overlap_parts(other)
        return real + 1j * imaginary

    def real_overlap(self, other: Self) -> Floats:
        return self.real @ other.real.T + self.imaginary @ other.imaginary.T

    def fidelity(self, other: Self) -> Floats:
        real, imaginary = self._overlap_parts(other)
        real *= real
        imaginary *= imaginary
        real += imaginary
        return real

    def _overlap_parts(self, other: Self) -> tuple[Floats, Floats]:
        a, b, c, d = self.real, self.imaginary, other.real, other.imaginary
        if len(self) < _THIN:
            real, imaginary = np.split(np.vstack([a, -b]) @ c.T + np.vstack([b, a]) @ d.T, 2)
            return real, imaginary
        if a.__array_interface__ == c.__array_interface__:  # symmetry saves a third
            cross = a @ b.T
            return a @ a.T + b @ b.T, cross - cross.T
        ac, bd, imaginary = a @ c.T, b @ d.T, (a - b) @ (c + d).T
        imaginary -= ac
        imaginary += bd
        ac += bd
        return ac, imaginary
