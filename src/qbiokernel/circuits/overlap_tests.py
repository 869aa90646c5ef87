"""The three circuits that compare two states. Each is read by how often it gives all zeros."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Floats
from qbiokernel.circuits.export import append_gates, one_row
from qbiokernel.circuits.gates import Preparation
from qbiokernel.circuits.preparation import prepare
from qbiokernel.errors import InputError, require
from qbiokernel.kernels.base import Encoding, as_rows

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

Test = Literal["compute-uncompute", "swap", "hadamard"]

REGISTER = "outcome"


def overlap_circuit(
    encoding: Encoding, x: ArrayLike, y: ArrayLike, test: Test = "compute-uncompute"
) -> QuantumCircuit:
    """Return the circuit, with its measurements, that compares the states of two rows.

    For states of q qubits, and P the chance that every measured bit is 0:

    ===================  ======  ======================
    test                 qubits  P
    ===================  ======  ======================
    "compute-uncompute"  q       |⟨x, y⟩|²
    "swap"               2q + 1  (1 + |⟨x, y⟩|²) / 2
    "hadamard"           q + 1   (1 + Re⟨x, y⟩) / 2
    ===================  ======  ======================
    """
    left = one_row(x)
    preparation = prepare(encoding, np.vstack([left, as_rows(one_row(y), left.shape[1])]))
    template, angles = build_template(preparation, test), preparation.angles()
    return template.circuit.assign_parameters(template.values(angles[:1], angles[1:])[0])


def check_test(test: str) -> None:
    """Raise unless `test` names a test."""
    if test not in get_args(Test):
        raise InputError(f"test must be one of {get_args(Test)}, not {test!r}")


def total_qubits(test: Test, state_qubits: int) -> int:
    """Return the width of a test's circuit."""
    return {"swap": 2 * state_qubits + 1, "hadamard": state_qubits + 1}.get(test, state_qubits)


def uses_ancilla(test: Test) -> bool:
    """Say whether a test measures one extra qubit, so that its value is 2P − 1, and not P."""
    return test != "compute-uncompute"


@dataclass(frozen=True)
class Template:
    """A test's circuit with open parameters.

    `values` takes the `Preparation.angles` of the left and the right rows of some pairs, and
    gives the parameters. They are plain, since a sampler evaluates expressions one at a time.
    """

    circuit: QuantumCircuit
    values: Callable[[Floats, Floats], Floats]


def build_template(preparation: Preparation, test: Test) -> Template:
    """Return the circuit of a test, for all pairs of rows."""
    check_test(test)
    qiskit = require("qiskit", "qiskit")
    measured = qiskit.ClassicalRegister(1 if uses_ancilla(test) else preparation.qubits, REGISTER)
    qubits = qiskit.QuantumRegister(total_qubits(test, preparation.qubits), "q")
    circuit = qiskit.QuantumCircuit(qubits, measured, name=test)
    count = sum(gate.varies for gate in preparation.gates)
    theta = list(qiskit.circuit.ParameterVector("theta", 2 * count + 1))
    build = {"compute-uncompute": _compute_uncompute, "swap": _swap, "hadamard": _hadamard}[test]
    values = build(circuit, preparation, theta[:count], theta[count:])
    circuit.measure(qubits[-len(measured) :], measured)
    return Template(circuit, values)


_Values = Callable[[Floats, Floats], Floats]


def _compute_uncompute(
    circuit: QuantumCircuit, preparation: Preparation, first: list[object], second: list[object]
) -> _Values:
    undone = [
        gate if gate.angle is None else gate._replace(angle=-gate.angle)
        for gate in reversed(preparation.gates)
    ]
    append_gates(circuit, preparation.gates, first)
    append_gates(circuit, undone, reversed(second[:-1]))
    return lambda x, y: np.hstack([x[:, :-1], -y[:, :-1]])


def _swap(
    circuit: QuantumCircuit, preparation: Preparation, first: list[object], second: list[object]
) -> _Values:
    width, ancilla = preparation.qubits, 2 * preparation.qubits
    append_gates(circuit, preparation.gates, first)
    append_gates(circuit, preparation.gates, second, first=width)
    circuit.h(ancilla)
    for qubit in range(width):
        circuit.cswap(ancilla, qubit, width + qubit)
    circuit.h(ancilla)
    return lambda x, y: np.hstack([x[:, :-1], y[:, :-1]])


def _hadamard(
    circuit: QuantumCircuit, preparation: Preparation, means: list[object], halves: list[object]
) -> _Values:
    """Prepare |0⟩|x⟩ + |1⟩|y⟩, and let the two branches interfere.

    Both states have the same gates, so none needs a control. A rotation turns by the mean of
    its two angles, and by half their difference between two CX gates, which reverse that turn
    in the branch of y. Neighbouring rotations share their CX gates.
    """
    ancilla, angles = preparation.qubits, zip(means, halves, strict=False)
    flipped: set[int] = set()

    def flip(qubit: int) -> None:
        circuit.cx(ancilla, qubit)
        flipped.symmetric_difference_update({qubit})

    circuit.h(ancilla)
    for gate in preparation.gates:
        if gate.varies:
            (qubit,), (mean, half) = gate.qubits, next(angles)
            before, after = (half, mean) if qubit in flipped else (mean, half)
            append_gates(circuit, [gate], [before])
            flip(qubit)
            append_gates(circuit, [gate], [after])
        else:
            for qubit in sorted(flipped.intersection(gate.qubits)):
                flip(qubit)
            append_gates(circuit, [gate], [])
    for qubit in sorted(flipped):
        flip(qubit)
    circuit.rz(halves[-1], ancilla)  # the difference of the global phases
    circuit.h(ancilla)
    return lambda x, y: np.hstack([(x + y)[:, :-1] / 2, (x - y)[:, :-1] / 2, (y - x)[:, -1:]])
