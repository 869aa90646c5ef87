"""A parameterised Qiskit circuit as an encoding."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Complexes, Floats
from qbiokernel.circuits.export import append_gates, flatten, to_qasm
from qbiokernel.circuits.gates import Gate, GateName, Preparation
from qbiokernel.errors import InputError, require
from qbiokernel.kernels.base import Encoding, check_columns, check_number
from qbiokernel.kernels.states import check_dense_size
from qbiokernel.threads import slices, thread_count

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

_ROWS_AT_A_TIME = 256
_FUNCTION_OR_POWER = re.compile(r"\(.*\w\(|\*\*")  # Qiskit writes these, but cannot read them


@dataclass
class CircuitEncoding(Encoding):
    """The state that a parameterised circuit prepares, with one feature for each parameter.

    States are simulated by Aer. A model file holds the circuit as OpenQASM 3, provided that its
    angles use no more than +, −, × and ÷.

    Parameters
    ----------
    circuit : QuantumCircuit or str
        Gates only, with no measurement. Features go to ``circuit.parameters`` in that order, or
        to the ``input`` lines of an OpenQASM 3 text in theirs.
    scale : float or array of shape (d,), default 1
        Multiplies the features first.
    """

    circuit: QuantumCircuit | str
    scale: ArrayLike = 1.0

    def __post_init__(self) -> None:
        circuit, inputs = _read(self.circuit)
        if not circuit.num_parameters:
            raise InputError("the circuit has no parameters, so every row would get one state")
        for value in np.ravel(self.scale).tolist():
            check_number("scale", value, zero=np.ndim(self.scale) > 0)
        if np.ndim(self.scale) > 0 and np.shape(self.scale) != (len(inputs),):
            raise InputError(f"scale has shape {np.shape(self.scale)} for {len(inputs)} parameters")
        self._flat, self._inputs = flatten(circuit), inputs
        if others := set(self._flat.count_ops()) - {*get_args(GateName), "barrier"}:
            raise InputError(f"the circuit must hold gates only: remove its {min(others)}")
        vars(self).pop("_storable", None)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"circuit": self.circuit, "scale": self.scale}

    def field_values(self) -> dict[str, Any]:
        return {"circuit": self._storable, "scale": self.scale}

    def preparation(self, X: Floats) -> Preparation:
        """Return the circuit's gates, with their angles for checked rows."""
        check_columns(X, len(self._inputs))
        columns = dict(zip(self._inputs, (np.asarray(self.scale) * X).T, strict=True))
        gates = [
            Gate(
                step.name,
                tuple(self._flat.find_bit(qubit).index for qubit in step.qubits),
                *(_evaluate(angle, columns) for angle in step.params),
            )
            for step in self._flat.data
            if step.name != "barrier"
        ]
        phase = np.zeros(len(X)) + _evaluate(self._flat.global_phase, columns)
        return Preparation(self._flat.num_qubits, gates, phase)

    def states(self, X: Floats) -> Complexes:
        qiskit, aer = require("qiskit", "qiskit"), require("qiskit_aer", "qiskit")
        check_dense_size(len(X), 2**self._flat.num_qubits)
        preparation = self.preparation(X)
        angles = preparation.angles()
        theta = qiskit.circuit.ParameterVector("theta", angles.shape[1] - 1)
        circuit = qiskit.QuantumCircuit(preparation.qubits)
        append_gates(circuit, preparation.gates, theta)
        circuit.save_statevector()
        simulator = aer.AerSimulator(method="statevector", max_parallel_threads=thread_count())
        states = np.empty((len(X), 2**preparation.qubits), complex)
        for rows in slices(len(X), _ROWS_AT_A_TIME) if len(X) else ():
            values = dict(zip(theta, angles[rows].T.tolist(), strict=False))
            result = simulator.run(circuit, parameter_binds=[values], shots=1).result()
            states[rows] = [np.asarray(run.data.statevector) for run in result.results]
        states *= np.exp(1j * preparation.phase)[:, None]
        return states

    @cached_property
    def _storable(self) -> QuantumCircuit | str:
        """The circuit as text if that reads back the same; otherwise `save` will refuse it."""
        if isinstance(self.circuit, str):
            return self.circuit
        gates = self._flat.copy()
        gates.global_phase = 0
        if gates.num_parameters < len(self._inputs):  # the text would lack an input
            return self.circuit
        parameter = require("qiskit.circuit", "qiskit").Parameter
        prefix = "x" * max(len(old.name) for old in self._inputs)  # longer than any name in use
        names = [parameter(f"{prefix}{column:05}") for column in range(len(self._inputs))]
        text = to_qasm(self._flat.assign_parameters(names))
        return self.circuit if _FUNCTION_OR_POWER.search(text) else text


def _read(source: QuantumCircuit | str) -> tuple[QuantumCircuit, list[Any]]:
    """Return a circuit, and the parameter of each feature: None where no gate uses it."""
    if isinstance(source, require("qiskit", "qiskit").QuantumCircuit):
        return source, list(getattr(source, "parameters", ()))
    if not isinstance(source, str):
        raise InputError(f"expected a Qiskit QuantumCircuit or OpenQASM 3 text, not {source!r}")
    importer, syntax = require("qiskit_qasm3_import", "qiskit"), require("openqasm3", "qiskit")
    try:
        program = syntax.parse(source)
        circuit = importer.convert(program)
    except (syntax.parser.QASM3ParsingError, importer.ConversionError) as error:
        raise InputError(f"cannot read the circuit as OpenQASM 3: {error}") from error
    used = {parameter.name: parameter for parameter in circuit.parameters}
    lines = (line for line in program.statements if isinstance(line, syntax.ast.IODeclaration))
    return circuit, [used.get(line.identifier.name) for line in lines]


def _evaluate(angle: Any, columns: dict[Any, Floats]) -> Floats | float:
    """Return an angle for each row, or one number if it has no parameters."""
    inputs = list(getattr(angle, "parameters", ()))
    if not inputs:
        return float(angle)
    if angle.is_symbol():
        return columns[inputs[0]]
    rows = zip(*(columns[input].tolist() for input in inputs), strict=True)
    try:
        values = [angle.bind_all(dict(zip(inputs, row, strict=True))) for row in rows]
        return np.asarray_chkfinite(values, dtype=float)
    except (ArithmeticError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"the circuit's angle {angle} is undefined for some row") from error
