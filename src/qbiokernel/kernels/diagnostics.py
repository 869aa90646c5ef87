"""What a Gram matrix says about a kernel, before any model is trained."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Floats
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import as_rows, check_number


def target_alignment(gram: ArrayLike, y: ArrayLike, *, centered: bool = True) -> float:
    """Return the cosine between a Gram matrix and the ideal one, ⟨K, T⟩ / (‖K‖‖T‖).

    T is 1 for two rows of one class, and −1 / (classes − 1) otherwise: yyᵀ for labels of ±1.

    Parameters
    ----------
    gram : array of shape (n, n)
    y : array of shape (n,)
        Class labels of any kind.
    centered : bool, default True
        Centre both matrices first, as Cortes, Mohri and Rostamizadeh do. Otherwise, on unbalanced
        classes, a constant kernel scores well.
    """
    K = _as_gram(gram)
    classes, labels = np.unique(np.asarray(y), return_inverse=True)
    if labels.shape != (len(K),) or len(classes) < 2:
        raise InputError(f"alignment needs {len(K)} labels, of at least two classes")
    corners = np.eye(len(classes))[labels] - 1 / len(classes)  # T is a multiple of their products
    if centered:
        K = K - K.mean(axis=0)
        K -= K.mean(axis=1, keepdims=True)
        corners -= corners.mean(axis=0)
    norms = np.linalg.norm(K) * np.linalg.norm(corners.T @ corners)
    return float(np.vdot(corners, K @ corners) / norms) if norms > 0 else 0.0


@dataclass(frozen=True)
class Concentration:
    """How far a kernel's values have collapsed to one number, after scaling its diagonal to 1.

    Attributes
    ----------
    mean, variance : float
        Of the values between different rows. Both near 0 mean that all rows look unrelated; a
        mean near 1 that all look the same.
    shots : float
        The measurements of each pair at which binomial noise falls to the spread of the values,
        mean · (1 − mean) / variance. A device needs many times more. It applies to fidelities.
    """

    mean: float
    variance: float
    shots: float


def concentration(gram: ArrayLike) -> Concentration:
    """Return the spread of a Gram matrix of shape (n, n) off its diagonal."""
    K = _as_gram(gram)
    lengths = np.sqrt(np.where(K.diagonal() > 0, K.diagonal(), 1))
    values = (K / lengths / lengths[:, None])[~np.eye(len(K), dtype=bool)]
    mean, variance = float(values.mean()), float(values.var())
    return Concentration(mean, variance, abs(mean * (1 - mean)) / variance if variance else np.inf)


def geometric_difference(
    classical: ArrayLike, quantum: ArrayLike, *, regularization: float = 1e-3
) -> float:
    """Return Huang and others' g = √‖√Q √C (C + λI)⁻² √C √Q‖, with both traces scaled to n.

    Near 1 or below, the classical kernel can learn whatever the quantum one can, for any labels.
    Near √n, some labels would favour the quantum kernel; yours need not be among them.

    Parameters
    ----------
    classical, quantum : arrays of shape (n, n)
        C and Q, the Gram matrices of the same rows.
    regularization : float, default 0.001
        λ. A smaller one gives a larger g.
    """
    check_number("regularization", regularization)
    C, Q = _as_gram(classical), _as_gram(quantum)
    if C.shape != Q.shape or min(C.trace(), Q.trace()) <= 0:
        raise InputError(f"expected two non-zero Gram matrices alike, got {C.shape} and {Q.shape}")
    values, vectors = np.linalg.eigh(C * len(C) / C.trace())
    values = values.clip(0)
    half = vectors * np.sqrt(values) / (values + regularization)
    # AAᵀ and AᵀA have the same norm, which spares the root of Q.
    return float(np.sqrt(np.linalg.eigvalsh(half.T @ Q @ half)[-1] * len(Q) / Q.trace()))


def _as_gram(gram: ArrayLike) -> Floats:
    K = as_rows(gram)
    if K.shape[0] != K.shape[1] or len(K) < 2:
        raise InputError(f"expected a Gram matrix of shape (n, n) with n ≥ 2, got {K.shape}")
    return K
