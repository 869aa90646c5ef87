"""The 11-qubit Gram matrix of 4,000 points, against qmlkit, Qiskit and PennyLane.

Run as ``python benchmarks/gram.py`` with the ``bench`` extra. It takes about a minute.
Every peer's matrix is checked against ours, so that both sides did the same job.
"""

import harness  # isort: skip

import numpy as np
import pennylane as qml
import qmlkit
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import zz_feature_map
from qiskit_machine_learning.kernels import FidelityStatevectorKernel

from qbiokernel.kernels import FidelityKernel, QubitEncoding, ZZEncoding

QUBITS = 11
ROWS = 4000
FEW_ROWS = 400  # what the peers that simulate one row or one pair at a time can finish
X = np.random.default_rng(0).uniform(0, np.pi, (ROWS, QUBITS))
PRODUCT = FidelityKernel(QubitEncoding()).fit(X)
ZZ = FidelityKernel(ZZEncoding(reps=2))


def compare(job, kernel, rows, peer, peer_gram, **goals):
    """Time both sides on the first `rows` points, after a small call that warms each up."""
    kernel(X[:8]), peer_gram(X[:8])
    grams = []
    peer_s = harness.seconds(lambda: grams.append(peer_gram(X[:rows])), repeats=1)
    np.testing.assert_allclose(kernel(X[:rows]), grams.pop(), rtol=0, atol=1e-9)
    ours_s = harness.seconds(lambda: kernel(X[:rows]), repeats=3)
    harness.report_ratio(f"{job}, {rows:,} points", ours_s, peer, peer_s, **goals)


class QmlkitQubits(qmlkit.AngleFeatureMap):
    """`QubitEncoding`'s circuit, on qmlkit's batched path."""

    def _emit(self, angles):
        circuit = qmlkit.QCircuit(QUBITS)
        for qubit in range(QUBITS):
            circuit.apply("h", qubit)  # on |0⟩, the same as RY(π/2)
            circuit.apply("ry", qubit, angles[qubit])
            circuit.apply("rz", qubit, angles[qubit])
        return circuit.to_spec()


def qmlkit_product(rows):
    return qmlkit.QuantumKernel(QmlkitQubits(QUBITS))(PRODUCT.encoding.angles(rows))


def qmlkit_zz(rows):
    return qmlkit.QuantumKernel(qmlkit.ZZFeatureMap(QUBITS, reps=2, entanglement="full"))(rows)


def qiskit_product(rows):
    circuit = QuantumCircuit(QUBITS)
    for qubit, angle in enumerate(ParameterVector("t", QUBITS)):
        circuit.ry(np.pi / 2 + angle, qubit)
        circuit.rz(angle, qubit)
    return FidelityStatevectorKernel(feature_map=circuit).evaluate(PRODUCT.encoding.angles(rows))


def qiskit_zz(rows):
    return FidelityStatevectorKernel(feature_map=zz_feature_map(QUBITS)).evaluate(rows)


def pennylane_gram(gates, rows):
    """PennyLane at its best: all states in one broadcast run, and not a circuit for each pair."""

    @qml.qnode(qml.device("default.qubit", wires=QUBITS))
    def states(columns):
        gates(columns)
        return qml.state()

    amplitudes = states(rows.T)
    return np.abs(amplitudes.conj() @ amplitudes.T) ** 2


def pennylane_product(rows):
    def gates(t):
        for qubit in range(QUBITS):
            qml.RY(np.pi / 2 + t[qubit], qubit)
            qml.RZ(t[qubit], qubit)

    return pennylane_gram(gates, PRODUCT.encoding.angles(rows))


def pennylane_zz(rows):
    def gates(x):
        for _ in range(2):
            for qubit in range(QUBITS):
                qml.Hadamard(qubit)
                qml.RZ(2 * x[qubit], qubit)
            for j, k in ZZ.encoding.pairs(QUBITS):
                qml.IsingZZ(2 * (np.pi - x[j]) * (np.pi - x[k]), (j, k))

    return pennylane_gram(gates, rows)


if __name__ == "__main__":
    compare("Product encoding", PRODUCT, ROWS, "qmlkit", qmlkit_product, floor=50)
    compare("ZZ encoding", ZZ, ROWS, "qmlkit", qmlkit_zz, floor=5, target=10)
    compare("Product encoding", PRODUCT, ROWS // 2, "PennyLane", pennylane_product)
    compare("ZZ encoding", ZZ, ROWS // 2, "PennyLane", pennylane_zz)
    compare("Product encoding", PRODUCT, FEW_ROWS, "Qiskit", qiskit_product)
    compare("ZZ encoding", ZZ, FEW_ROWS, "Qiskit", qiskit_zz)
    harness.finish()
