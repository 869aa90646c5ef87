"""An encoding's state as a Qiskit circuit, and a circuit as OpenQASM 3."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Floats
from qbiokernel.circuits.gates import Gate, GateName
from qbiokernel.circuits.preparation import prepare
from qbiokernel.errors import InputError, require
from qbiokernel.kernels.base import Encoding, as_rows

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


def state_circuit(encoding: Encoding, x: ArrayLike) -> QuantumCircuit:
    """Return the circuit that prepares one row's state, of length 1 and with its global phase.

    Parameters
    ----------
    encoding : Encoding
        Any, fitted if it learns from training rows.
    x : array of shape (d,)
    """
    preparation = prepare(encoding, one_row(x))
    *angles, phase = preparation.angles()[0].tolist()
    circuit = require("qiskit", "qiskit").QuantumCircuit(preparation.qubits, global_phase=phase)
    append_gates(circuit, preparation.gates, angles)
    return circuit


def to_qasm(circuit: QuantumCircuit) -> str:
    """Return a circuit as OpenQASM 3, with the global phase that Qiskit's exporter drops.

    Angles are written in full, and not as the nearest simple multiple of π.
    """
    flat = flatten(circuit, also=["cswap"])  # a gate's definition would lose its phase as well
    phase, flat.global_phase = flat.global_phase, 0
    text: str = require("qiskit.qasm3", "qiskit").dumps(flat, disable_constants=True)
    if getattr(phase, "parameters", None) and not all(p.name in text for p in phase.parameters):
        raise InputError("the circuit's global phase has parameters: assign them first")
    return f"{text}gphase({phase});\n" if phase != 0 else text


def flatten(circuit: QuantumCircuit, also: Sequence[str] = ()) -> QuantumCircuit:
    """Return an equal circuit, phase included, of H, CX, RY and RZ, and the gates `also`."""
    qiskit = require("qiskit", "qiskit")
    if not isinstance(circuit, qiskit.QuantumCircuit):
        raise InputError(f"expected a Qiskit QuantumCircuit, not {circuit!r}")
    basis = [*get_args(GateName), *also]
    try:
        return qiskit.transpile(circuit, basis_gates=basis, optimization_level=0)
    except qiskit.QiskitError as error:
        raise InputError(f"the circuit cannot be broken into standard gates: {error}") from error


def append_gates(
    circuit: QuantumCircuit, gates: Iterable[Gate], angles: Iterable[Any], first: int = 0
) -> None:
    """Add gates, from qubit `first` up. Those that vary take `angles`, numbers or parameters."""
    remaining = iter(angles)
    for gate in gates:
        angle = next(remaining) if gate.varies else gate.angle
        arguments = [] if angle is None else [angle]
        getattr(circuit, gate.name)(*arguments, *(first + qubit for qubit in gate.qubits))


def one_row(x: ArrayLike) -> Floats:
    """Return one row of features, checked, as an array of shape (1, d)."""
    if np.ndim(x) != 1:
        raise InputError(f"expected one row of shape (d,), got {np.shape(x)}")
    return as_rows(np.reshape(x, (1, -1)))
