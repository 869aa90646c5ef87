"""The gates of each encoding."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.circuits.amplitudes import prepare_amplitudes, qubits_for
from qbiokernel.circuits.gates import Gate, Preparation
from qbiokernel.errors import InputError
from qbiokernel.kernels.angular import PeriodicEncoding, wrap
from qbiokernel.kernels.base import Encoding
from qbiokernel.kernels.qubits import QubitEncoding
from qbiokernel.kernels.states import DenseStates
from qbiokernel.kernels.zz import ZZEncoding


def prepare(encoding: Encoding, X: Floats) -> Preparation:
    """Return the gates that make the unit state of each checked row, global phase included."""
    if not isinstance(encoding, Encoding):
        raise InputError(f"expected an encoding such as TorsionEncoding(), not {encoding!r}")
    if own := _own_gates(encoding):
        return own(encoding, X)
    return prepare_amplitudes(DenseStates(np.asarray(encoding.states(X))).normalized().amplitudes)


def count_qubits(encoding: Encoding, X: Floats) -> int:
    """Return the qubits of one state, even past the size at which `prepare` refuses."""
    if _own_gates(encoding):
        return prepare(encoding, X[:1]).qubits
    return qubits_for(encoding.states(X[:1]).shape[1])


def _own_gates(encoding: Encoding) -> Callable[[Any, Floats], Preparation] | None:
    # By exact class: a subclass may define other states than its parent's gates would make.
    return _GATES.get(type(encoding)) or vars(type(encoding)).get("preparation")


def _qubit_gates(encoding: QubitEncoding, X: Floats) -> Preparation:
    gates = []
    for qubit, t in enumerate(encoding.angles(X).T):
        gates += [Gate("ry", (qubit,), np.pi / 2 + t), Gate("rz", (qubit,), t)]
    return Preparation(X.shape[1], gates, np.zeros(len(X)))


def _periodic_gates(encoding: PeriodicEncoding, X: Floats) -> Preparation:
    size = encoding.harmonics + 1
    width = qubits_for(size)
    if size == 2**width:
        even = [Gate("h", (bit,)) for bit in range(width)]
    else:
        tree = prepare_amplitudes(np.full((1, size), size**-0.5)).gates
        even = [g._replace(angle=np.asarray(g.angle).item()) if g.varies else g for g in tree]
    gates = []
    for first, angle in zip(range(0, width * X.shape[1], width), wrap(X).T, strict=True):
        gates += [g._replace(qubits=tuple(first + q for q in g.qubits)) for g in even]
        gates += [Gate("rz", (first + bit,), 2**bit * angle) for bit in range(width)]
    return _with_phase_gates(width * X.shape[1], gates)


def _zz_gates(encoding: ZZEncoding, X: Floats) -> Preparation:
    x, qubits = encoding.scaled(X).T, X.shape[1]
    layer = [Gate("h", (j,)) for j in range(qubits)]
    layer += [Gate("rz", (j,), 2 * x[j]) for j in range(qubits)]
    for j, k in encoding.pairs(qubits):
        turn = Gate("rz", (k,), 2 * (np.pi - x[j]) * (np.pi - x[k]))
        layer += [Gate("cx", (j, k)), turn, Gate("cx", (j, k))]
    return _with_phase_gates(qubits, layer * encoding.reps)


def _with_phase_gates(qubits: int, gates: list[Gate]) -> Preparation:
    """Read each varying RZ(θ) as the phase gate diag(1, e^{iθ}), which is e^{iθ/2} RZ(θ)."""
    turns = np.array([gate.angle for gate in gates if gate.varies])
    return Preparation(qubits, gates, wrap(turns.sum(axis=0) / 2))


_GATES: dict[type, Callable[[Any, Floats], Preparation]] = {
    QubitEncoding: _qubit_gates,
    PeriodicEncoding: _periodic_gates,
    ZZEncoding: _zz_gates,
}
