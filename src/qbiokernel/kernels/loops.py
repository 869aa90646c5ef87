"""The kernels' compiled loops. Imported only when one is needed."""

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.compiled import compiled

_ROOT_HALF = 0.5**0.5
_TILE = 128  # rows of the right side at a time: their 11 qubits then stay in the first-level cache


@compiled
def multiply_qubits(
    left: Floats, right: Floats, real: float, imaginary: float, square: float, out: Floats
) -> None:
    """Set out[i, j] = real·Re z + imaginary·Im z + square·|z|², for z = ⟨left[i], right[j]⟩.

    Both sides are `QubitStates.turns`.
    """
    # The innermost loop runs along a tile of `right`, transposed and aligned so that it
    # vectorises. It takes four qubits at a time, so the running product is seldom stored.
    columns, size = right.shape[1], _TILE
    raw = np.zeros((columns + 2) * size + 8)
    product = raw[-raw.ctypes.data % 64 // 8 :]  # `size` real parts, then as many imaginary
    tile = product[2 * size :]
    for start in range(0, len(right), size):
        width = min(size, len(right) - start)
        for j in range(width):
            for k in range(columns):
                tile[k * size + j] = right[start + j, k]
        for i in range(len(left)):
            for j in range(size):
                product[j], product[size + j] = 1.0, 0.0
            for k in range(0, columns, 8):
                x, y = left[i, k:], tile[k * size :]
                c0, s0, c1, s1, c2, s2, c3, s3 = x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
                for j in range(size):
                    re, im = _times(product[j], product[size + j], c0, s0, y[j], y[size + j])
                    re, im = _times(re, im, c1, s1, y[2 * size + j], y[3 * size + j])
                    re, im = _times(re, im, c2, s2, y[4 * size + j], y[5 * size + j])
                    re, im = _times(re, im, c3, s3, y[6 * size + j], y[7 * size + j])
                    product[j], product[size + j] = re, im
            row = out[i, start:]
            for j in range(width):
                re, im = product[j], product[size + j]
                row[j] = re * (real + square * re) + im * (imaginary + square * im)


@compiled
def _times(
    re: float, im: float, cos: float, sin: float, other_cos: float, other_sin: float
) -> tuple[float, float]:
    """Multiply re + i·im by one qubit's overlap. The sines and cosines come divided by √2."""
    real = 0.5 + cos * other_cos + sin * other_sin
    imaginary = _ROOT_HALF * (cos - other_cos)
    return re * real - im * imaginary, re * imaginary + im * real


@compiled
def weigh_by_gap(cosines: Floats, left: Floats, right: Floats) -> None:
    """Turn cos θ into ½(1 + cos θ) e^{−γ|ρₓ − ρᵧ|} in place, given each side's e^{γρ}."""
    # The exponential is the smaller of e^{γρₓ}/e^{γρᵧ} and its inverse: no exp for each pair.
    inverse = np.empty(len(right))
    for j in range(len(right)):
        inverse[j] = 1.0 / right[j]
    for i in range(len(left)):
        up, down = 0.5 * left[i], 0.5 / left[i]
        for j in range(len(right)):
            cosines[i, j] = (1.0 + cosines[i, j]) * min(up * inverse[j], down * right[j])
