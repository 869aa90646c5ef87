"""Undoing noise in measured overlaps, and repairing a Gram matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Floats
from qbiokernel.circuits.overlap_tests import Test, uses_ancilla
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import as_rows

_LEAST_SIGNAL = 1e-3  # a weaker one is lost in the shots, and dividing by it would only add noise
_ROUNDING = 1e-10  # of an eigenvalue, as a share of the largest


@dataclass(frozen=True)
class Measured:
    """Overlaps as a device gave them. A mitigation function takes this, and returns `values`.

    Attributes
    ----------
    values : array of shape (n, m)
        Estimates of |⟨x, y⟩|², or of Re⟨x, y⟩ for the Hadamard test.
    left_diagonal : array of shape (n,)
        The same circuit on each x and itself. Without noise it gives 1.
    right_diagonal : array of shape (m,)
        Likewise for each y.
    landmark_diagonal : array
        Likewise for the rows that all others are compared with. These stay the same from call to
        call, so an average over them does not depend on which rows are predicted together.
    floor : float
        What a fully mixed state gives: 2^−qubits for compute-uncompute, and otherwise 0.
    test : {"compute-uncompute", "swap", "hadamard"}
    shots : int or None
    """

    values: Floats
    left_diagonal: Floats
    right_diagonal: Floats
    landmark_diagonal: Floats
    floor: float
    test: Test
    shots: int | None


Mitigation = Callable[[Measured], Floats]


def mitigate_by_diagonal(measured: Measured) -> Floats:
    """Undo depolarising noise, by how far each row's overlap with itself has fallen from 1.

    If the share λₓλᵧ of the signal survives, a value v reads f + λₓλᵧ(v − f), for the floor f.
    The diagonal, where v = 1, gives each row's λ². It is first drawn towards the landmarks' mean,
    as far as shot noise explains their spread: its luck would otherwise spoil a whole row.
    """
    floor, mean = measured.floor, measured.landmark_diagonal.mean()
    spread, shot_variance = measured.landmark_diagonal.var(), 0.0
    if measured.shots is not None:
        shot_variance = (1 - mean) * (mean + uses_ancilla(measured.test)) / measured.shots
    trust = 1.0 if shot_variance == 0 else 1 - shot_variance / max(spread, shot_variance)

    def survival(diagonal: Floats) -> Floats:
        signal = (mean + trust * (diagonal - mean) - floor) / (1 - floor)
        share: Floats = np.sqrt(signal.clip(min=_LEAST_SIGNAL))
        return share

    kept = np.outer(survival(measured.left_diagonal), survival(measured.right_diagonal))
    values: Floats = floor + (measured.values - floor) / kept
    return values


def apply_mitigation(mitigation: Mitigation | None, measured: Measured) -> Floats:
    """Return the mitigated values, after checking what a user's function gave."""
    if mitigation is None:
        return measured.values
    values, shape = np.asarray(mitigation(measured)), measured.values.shape
    if values.shape != shape or values.dtype.kind not in "fiu" or not np.isfinite(values).all():
        raise InputError(f"the mitigation function must return finite numbers of shape {shape}")
    return np.asarray(values, np.float64)


def nearest_psd(gram: ArrayLike) -> Floats:
    """Return the positive semi-definite matrix nearest to `gram`, in Frobenius's norm."""
    values, vectors = _spectrum(gram)
    roots = vectors * np.sqrt(values.clip(min=0))
    nearest: Floats = roots @ roots.T
    return nearest


def feature_basis(gram: Floats) -> Floats:
    """Return B, such that k(x, rows) B are features of x, given the rows' noisy Gram matrix.

    On those rows, the features' inner products are `gram` without its smallest eigenvalues.
    Noise spreads eigenvalues about equally to both sides of 0, so the most negative one says up
    to where they are noise. Keeping those would magnify the noise of every other row.
    """
    values, vectors = _spectrum(gram)
    is_kept = values > max(-values[0], _ROUNDING * values[-1])
    if not is_kept.any():
        return np.zeros((len(gram), 1))
    basis: Floats = vectors[:, is_kept] / np.sqrt(values[is_kept])
    return basis


def _spectrum(gram: ArrayLike) -> tuple[Floats, Floats]:
    matrix = as_rows(gram)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"a Gram matrix must be square, not {matrix.shape}")
    return np.linalg.eigh((matrix + matrix.T) / 2)
