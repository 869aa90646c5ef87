"""A user's own parameterised circuit as an encoding."""

import subprocess
import sys

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit import Parameter, ParameterVector
from qiskit.circuit.library import real_amplitudes, zz_feature_map
from qiskit.quantum_info import Statevector
from sklearn.model_selection import GridSearchCV

from qbiokernel import KernelSVC, load, save
from qbiokernel.circuits import CircuitEncoding
from qbiokernel.errors import InputError
from qbiokernel.kernels import AngleDistanceKernel, FidelityKernel, ZZEncoding

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (40, 12))
y = X[:, 0] > 0


def rotation(angle_of):
    circuit = QuantumCircuit(1)
    circuit.ry(angle_of(Parameter("x")), 0)
    return circuit


def statevectors(circuit, rows):
    return np.array([Statevector(circuit.assign_parameters(row)).data for row in rows])


def test_states_are_qiskits_with_their_phase(circuit):
    states = CircuitEncoding(circuit, scale=[2, 5])(X[:5, :2])
    np.testing.assert_allclose(states, statevectors(circuit, X[:5, :2] * [2, 5]), atol=1e-12)


def test_the_wrapped_feature_map_equals_the_built_in_one_over_several_batches():
    rows = RNG.normal(size=(300, 3))
    wrapped = CircuitEncoding(zz_feature_map(3))
    np.testing.assert_allclose(wrapped(rows), ZZEncoding()(rows), atol=1e-12)


def test_text_takes_features_in_the_order_of_its_inputs_not_of_the_alphabet():
    circuit = real_amplitudes(3)  # θ[10] is spelt before θ[2]
    states = CircuitEncoding(qasm3.dumps(circuit))(X[:2])
    np.testing.assert_allclose(states, statevectors(circuit, X[:2]), atol=1e-12)


def test_an_input_that_no_gate_uses_keeps_its_column():
    text = 'include "stdgates.inc"; input float a; input float b; qubit q; ry(b) q;'
    np.testing.assert_allclose(CircuitEncoding(text)([[1, np.pi]]), [[0, 1]], atol=1e-12)


def test_it_is_tuned_saved_and_loaded(circuit, tmp_path):
    svm = KernelSVC(AngleDistanceKernel(CircuitEncoding(circuit)))
    search = GridSearchCV(svm, {"kernel__encoding__scale": [1e-4, 1]}, cv=2).fit(X[:, :2], y)
    assert search.best_params_ == {"kernel__encoding__scale": 1}
    save(search.best_estimator_, tmp_path / "own.model")
    scores = load(tmp_path / "own.model").decision_function(X[:, :2])
    np.testing.assert_allclose(scores, search.decision_function(X[:, :2]), atol=1e-9)


@pytest.mark.parametrize(
    "angle_of", [lambda x: 2 * x.arccos(), lambda x: x**3], ids=["acos", "cube"]
)
def test_functions_of_a_parameter_work_but_never_make_a_file_that_cannot_be_read(
    angle_of, tmp_path
):
    svm = KernelSVC(FidelityKernel(CircuitEncoding(rotation(angle_of))), C=100).fit(X[:, :1], y)
    states = statevectors(rotation(angle_of), X[:, :1])
    np.testing.assert_allclose(svm.kernel_(X[:, :1]), np.abs(states @ states.T) ** 2, atol=1e-12)
    with pytest.raises(InputError, match="cannot hold"):
        save(svm, tmp_path / "own.model")


def test_a_fresh_process_loads_it_without_importing_the_circuits_first(circuit, tmp_path):
    svm = KernelSVC(FidelityKernel(CircuitEncoding(circuit))).fit(X[:, :2], y)
    save(svm, tmp_path / "own.model")
    script = "import qbiokernel; print(qbiokernel.load('own.model').predict([[0.5, 0]]))"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == f"{svm.predict([[0.5, 0]])}\n"


def test_bad_circuits_and_rows_are_named():
    measured = rotation(lambda x: x)
    measured.measure_all()
    only_phase = QuantumCircuit(1, global_phase=ParameterVector("x", 1)[0])
    np.testing.assert_allclose(CircuitEncoding(only_phase)([[0], [np.pi]])[:, 0], [1, -1])
    for call, words in [
        (lambda: CircuitEncoding(measured), "remove its measure"),
        (lambda: CircuitEncoding(QuantumCircuit(2)), "no parameters"),
        (lambda: CircuitEncoding("ry(x"), "OpenQASM 3"),
        (lambda: CircuitEncoding(zz_feature_map), "expected a Qiskit"),
        (lambda: CircuitEncoding(zz_feature_map(2), scale=[1, 2, 3]), "2 parameters"),
        (lambda: CircuitEncoding(zz_feature_map(2))(X), r"shape \(n, 2\)"),
        (lambda: CircuitEncoding(rotation(lambda x: x.arccos()))([[2.0]]), "undefined"),
        (lambda: CircuitEncoding(rotation(lambda x: 1 / x))([[0.0]]), "undefined"),
    ]:
        with pytest.raises(InputError, match=words):
            call()
