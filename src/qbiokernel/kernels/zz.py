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

_BATCH_ROWS = 256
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
        from qbiokernel.kernels.zz_loops import simulate

        dimension = 2 ** X.shape[1]
        check_dense_size(max(len(X), 3), dimension)  # simulating one state takes three vectors
        x = self.scaled(X)
        real, imaginary = np.empty((len(X), dimension)), np.empty((len(X), dimension))

        def fill(rows: slice) -> None:
            simulate(*self._phase_factors(x[rows]), int(self.reps), real[rows], imaginary[rows])

        list(map_threads(fill, slices(len(X), _BATCH_ROWS)))
        return SplitStates(real, imaginary)

    def _phase_factors(self, x: Floats) -> tuple[Complexes, Complexes]:
        """Return U's factors for one set bit, (n, d), and for two, (n, d, d)."""
        j, k = np.array(self.pairs(x.shape[1]), dtype=int).reshape(-1, 2).T
        coupling = np.zeros((*x.shape, x.shape[1]))
        coupling[:, j, k] = 2 * (np.pi - x[:, j]) * (np.pi - x[:, k])
        # zⱼ ⊕ zₖ = zⱼ + zₖ − 2zⱼzₖ
        single = 2 * x + coupling.sum(axis=1) + coupling.sum(axis=2)
        return np.exp(1j * single, order="C"), np.exp(-2j * coupling)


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
        ac, bd, imaginary = a @ c.T, b @ d.T, (a - b) @ (c + d).T
        imaginary -= ac
        imaginary += bd
        ac += bd
        return ac, imaginary
