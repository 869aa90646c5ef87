"""The kernels' compiled loops. Imported only when one is needed."""

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.compiled import compiled


@compiled
def multiply_qubits(
    left: Floats, right: Floats, real: float, imaginary: float, square: float, out: Floats
) -> None:
    """Set out[i, j] = real·Re z + imaginary·Im z + square·|z|², for z = ⟨left[i], right[j]⟩.

    `left` has the axes (row, term, part) of `QubitStates`, and `right` has (term, part, row).
    """
    # The innermost loop runs along `right`'s rows, so that it vectorises. It takes two terms
    # at a time, which halves the traffic to the running products.
    terms, width = right.shape[0], right.shape[2]
    re, im = np.empty(width), np.empty(width)
    for i in range(left.shape[0]):
        for j in range(width):
            re[j], im[j] = 1.0, 0.0
        for q in range(0, terms - 1, 2):
            a, b, c = left[i, q, 0], left[i, q, 1], left[i, q, 2]
            d, e, f = left[i, q + 1, 0], left[i, q + 1, 1], left[i, q + 1, 2]
            for j in range(width):
                r1 = a * right[q, 0, j] + b * right[q, 1, j] + c * right[q, 2, j]
                i1 = b * right[q, 2, j] - c * right[q, 1, j]
                r2 = d * right[q + 1, 0, j] + e * right[q + 1, 1, j] + f * right[q + 1, 2, j]
                i2 = e * right[q + 1, 2, j] - f * right[q + 1, 1, j]
                r3, i3 = r1 * r2 - i1 * i2, r1 * i2 + i1 * r2
                re[j], im[j] = re[j] * r3 - im[j] * i3, re[j] * i3 + im[j] * r3
        if terms % 2:
            q = terms - 1
            a, b, c = left[i, q, 0], left[i, q, 1], left[i, q, 2]
            for j in range(width):
                r1 = a * right[q, 0, j] + b * right[q, 1, j] + c * right[q, 2, j]
                i1 = b * right[q, 2, j] - c * right[q, 1, j]
                re[j], im[j] = re[j] * r1 - im[j] * i1, re[j] * i1 + im[j] * r1
        for j in range(width):
            out[i, j] = re[j] * (real + square * re[j]) + im[j] * (imaginary + square * im[j])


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
