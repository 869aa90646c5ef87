"""The compiled simulation of `ZZEncoding`. Imported only when it is needed."""

import numpy as np

from qbiokernel.arrays import Complexes, Floats
from qbiokernel.compiled import compiled


@compiled
def simulate(
    single: Complexes, pair: Complexes, reps: int, real: Floats, imaginary: Floats
) -> None:
    """Write each row's (U H)^reps |0⟩ into `real` and `imaginary`, of shape (n, dimension).

    U is diagonal. Its entry for the bits z is the product of `single[row, j]` over the set bits
    and of `pair[row, j, k]` over the pairs j < k of set bits.
    """
    # One row at a time, so that its two vectors stay in the cache through all the gates.
    dimension = real.shape[1]
    diagonal, state = np.empty(dimension, np.complex128), np.empty(dimension, np.complex128)
    for row in range(len(real)):
        _fill_diagonal(single[row], pair[row], diagonal)
        for z in range(dimension):
            state[z] = diagonal[z]
        for _ in range(reps - 1):
            _add_and_subtract(state)
            for z in range(dimension):
                state[z] *= diagonal[z]
        for z in range(dimension):
            real[row, z], imaginary[row, z] = state[z].real, state[z].imag


@compiled
def _fill_diagonal(single: Complexes, pair: Complexes, diagonal: Complexes) -> None:
    """Double the table qubit by qubit, which needs no exponential for each entry."""
    diagonal[0] = len(diagonal) ** -0.5  # the factor that a layer of Hadamard gates brings
    for k in range(len(single)):
        new = diagonal[1 << k : 2 << k]  # the entries whose highest set bit is k
        new[0] = single[k]
        for j in range(k):
            upper, factor = new[1 << j : 2 << j], pair[j, k]
            for z in range(len(upper)):
                upper[z] = new[z] * factor
        for z in range(len(new)):
            new[z] *= diagonal[z]


@compiled
def _add_and_subtract(state: Complexes) -> None:
    """Apply √2 H to every qubit in place: the fast Walsh–Hadamard transform."""
    step = 1
    while step < len(state):
        for start in range(0, len(state), 2 * step):
            for z in range(np.uint64(start), np.uint64(start + step)):  # unsigned: no wrap-round
                zero, one = state[z], state[z + np.uint64(step)]
                state[z], state[z + np.uint64(step)] = zero + one, zero - one
        step *= 2
