"""Gates that prepare any given amplitudes, after Möttönen and others (arXiv:quant-ph/0407010).

Qiskit's own `StatePreparation` takes numbers only, so it would be compiled anew for every pair.
"""

from collections.abc import Iterator

import numpy as np

from qbiokernel.arrays import Array, Floats
from qbiokernel.circuits.gates import Gate, GateName, Preparation
from qbiokernel.errors import LimitError

MAX_QUBITS = 12  # the gates double with each qubit, and are 16,000 here


def qubits_for(dimension: int) -> int:
    """Return the qubits that hold `dimension` amplitudes."""
    return max(1, (dimension - 1).bit_length())


def prepare_amplitudes(states: Array) -> Preparation:
    """Return the gates for unit vectors of shape (n, dimension), padded with zeros.

    Real vectors of q qubits take 2^q − q − 1 CX gates, and complex ones 2^q − 2 more.
    """
    qubits = qubits_for(states.shape[1])
    if qubits > MAX_QUBITS:
        raise LimitError(
            f"preparing {states.shape[1]:,} amplitudes one by one takes {qubits} qubits, and the "
            f"limit is {MAX_QUBITS}: write the circuit yourself and wrap it in CircuitEncoding"
        )
    padded = np.pad(states, ((0, 0), (0, 2**qubits - states.shape[1])))
    if not np.iscomplexobj(padded):
        return Preparation(qubits, list(_real_gates(padded, qubits)), np.zeros(len(padded)))
    gates, phases = list(_real_gates(np.abs(padded), qubits)), np.angle(padded)
    for target in range(qubits):
        zero, one = phases[:, 0::2], phases[:, 1::2]
        gates += _multiplexed("rz", one - zero, target)
        phases = (zero + one) / 2
    return Preparation(qubits, gates, phases[:, 0])


def _real_gates(states: Floats, qubits: int) -> Iterator[Gate]:
    """From the highest qubit down, split each branch's weight between its two halves."""
    for target in reversed(range(qubits)):
        halves = states.reshape(len(states), -1, 2, 2**target)  # row, branch, bit, lower bits
        weights = np.linalg.norm(halves, axis=3) if target else halves[..., 0]
        angles = 2 * np.arctan2(weights[..., 1], weights[..., 0])
        if target == qubits - 1:
            yield from _multiplexed("ry", angles, target)
        else:
            # X RY(θ)|0⟩ = RY(π − θ)|0⟩, so the last CX goes into the angles of its branches.
            flipped = angles[:, angles.shape[1] // 2 :]
            np.subtract(np.pi, flipped, out=flipped)
            yield from _multiplexed("ry", angles, target)[:-1]


def _multiplexed(name: GateName, angles: Floats, target: int) -> list[Gate]:
    """Turn `target` by ``angles[:, c]`` where the qubits above it read c."""
    count = angles.shape[1]
    if count == 1:
        return [Gate(name, (target,), angles[:, 0])]
    branches = np.arange(count)
    gray = branches ^ (branches >> 1)
    signs = (-1.0) ** np.bitwise_count(branches[:, None] & gray)
    gates = []
    for turn, changed in zip((angles @ signs / count).T, gray ^ np.roll(gray, -1), strict=True):
        control = target + int(changed).bit_length()
        gates += [Gate(name, (target,), turn), Gate("cx", (control, target))]
    return gates
