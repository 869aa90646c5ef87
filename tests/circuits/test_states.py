"""The circuits against Qiskit's own statevectors."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit.library import zz_feature_map
from qiskit.quantum_info import Operator, Statevector

from qbiokernel.circuits import overlap_circuit, state_circuit, to_qasm
from qbiokernel.errors import InputError, LimitError
from qbiokernel.kernels import (
    AmplitudeEncoding,
    AngleDistanceKernel,
    FidelityKernel,
    PeriodicEncoding,
    QubitEncoding,
    TorsionEncoding,
    ZZEncoding,
)


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9)


def check_kernels(encoding, X, circuits):
    """The angle–distance kernel uses Re⟨x, y⟩, and so notices any lost phase."""
    states = np.array([Statevector(circuit).data for circuit in circuits])
    overlap = states.conj() @ states.T
    close(FidelityKernel(encoding)(X), np.abs(overlap) ** 2)
    radius = np.linalg.norm(states - states[0], axis=1)
    expected = (1 + overlap.real) / 2 * np.exp(-0.7 * np.abs(radius[:, None] - radius))
    close(AngleDistanceKernel(encoding, 0.7, reference=X[0])(X), expected)


def test_kernels_equal_those_of_qiskits_statevectors(encoded):
    encoding, X = encoded
    check_kernels(encoding, X, [state_circuit(encoding, x) for x in X])


def test_an_openqasm_round_trip_keeps_the_kernel_and_its_phase(encoded):
    encoding, X = encoded
    check_kernels(
        encoding, X[:3], [qasm3.loads(to_qasm(state_circuit(encoding, x))) for x in X[:3]]
    )


@pytest.mark.parametrize("encoding", [QubitEncoding(), ZZEncoding(), PeriodicEncoding(1)])
def test_eleven_qubits_have_the_encodings_very_amplitudes(encoding):
    X = np.random.default_rng(0).normal(size=(5, 11))
    close(Statevector(state_circuit(encoding.fit(X), X[0])).data, encoding(X)[0])


def test_the_zz_circuit_is_qiskits_feature_map():
    x = [0.3, -1.2, 2.5]
    close(
        Operator(state_circuit(ZZEncoding(), x)).data,
        Operator(zz_feature_map(3).assign_parameters(x)).data,
    )


@given(arrays(float, st.integers(1, 17), elements=st.sampled_from([0, 1, -1, 1e-9, -0.3, 7e5])))
def test_any_amplitudes_are_prepared_even_with_zeros_and_signs(x):
    state = Statevector(state_circuit(AmplitudeEncoding(), x)).data
    close(state[: len(x)], AmplitudeEncoding()([x])[0])


@pytest.mark.parametrize("test", ["compute-uncompute", "swap", "hadamard"])
def test_each_test_gives_all_zeros_with_the_stated_chance(encoded, test):
    encoding, X = encoded
    overlap = encoding.embed(X[:1]).overlap(encoding.embed(X[1:2])).item()
    circuit = overlap_circuit(encoding, X[0], X[1], test)
    measured = [circuit.find_bit(s.qubits[0]).index for s in circuit.data if s.name == "measure"]
    state = Statevector(circuit.remove_final_measurements(inplace=False))
    expected = {
        "compute-uncompute": abs(overlap) ** 2,
        "swap": (1 + abs(overlap) ** 2) / 2,
        "hadamard": (1 + overlap.real) / 2,
    }
    close(state.probabilities(measured)[0], expected[test])


def test_openqasm_keeps_small_angles_and_the_phases_inside_gates(circuit):
    bound = circuit.assign_parameters([np.pi / 2 + 5e-10, 1.0])
    read = qasm3.loads(to_qasm(bound))
    np.testing.assert_allclose(Operator(read).data, Operator(bound).data, rtol=0, atol=1e-13)


def test_openqasm_of_a_test_keeps_its_measurement():
    text = to_qasm(overlap_circuit(TorsionEncoding(), [1, 2], [0, 1], "swap"))
    assert {"cswap": 4, "measure": 1}.items() <= qasm3.loads(text).count_ops().items()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: state_circuit(TorsionEncoding(), [[1, 2]]), InputError, "one row"),
        (lambda: state_circuit(TorsionEncoding(), [1, np.nan]), InputError, "NaN"),
        (lambda: state_circuit(FidelityKernel(), [1, 2]), InputError, "expected an encoding"),
        (lambda: state_circuit(AmplitudeEncoding(), np.ones(5000)), LimitError, "13 qubits"),
        (lambda: overlap_circuit(ZZEncoding(), [1, 2], [1, 2, 3]), InputError, "shape"),
        (lambda: overlap_circuit(ZZEncoding(), [1], [2], "bell"), InputError, "one of"),
        (lambda: to_qasm([QuantumCircuit(1)]), InputError, "QuantumCircuit"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_without_qiskit_the_closed_form_works_and_circuits_give_the_install_command():
    script = """
import sys
sys.modules["qiskit"] = None
from qbiokernel.circuits import *
from qbiokernel.kernels import FidelityKernel
print(SampledKernel(FidelityKernel(), ClosedFormDevice()).estimate([[1, 2]]))
state_circuit(FidelityKernel().encoding, [1, 2])
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "[[1.]]\n"
    assert 'pip install ".[qiskit]"' in run.stderr
