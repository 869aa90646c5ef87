"""Kernels from circuits, beside Qiskit Machine Learning on the same circuit and sampler."""

import harness
import numpy as np
from qiskit.circuit.library import zz_feature_map
from qiskit_aer.primitives import SamplerV2
from qiskit_machine_learning.kernels import FidelityQuantumKernel, FidelityStatevectorKernel
from qiskit_machine_learning.state_fidelities import ComputeUncompute

from qbiokernel.circuits import CircuitEncoding, ClosedFormDevice, SampledKernel, SamplerDevice
from qbiokernel.kernels import FidelityKernel, ZZEncoding

QUBITS, SHOTS = 4, 1024
KERNEL = FidelityKernel(ZZEncoding())


def compare(job, rows, ours, peer, theirs, tolerance):
    """Time both sides from scratch, so that neither uses its cache, and check that they agree."""
    X = np.random.default_rng(0).uniform(0, 1, (rows, QUBITS))
    times = []
    for gram in (ours, theirs):
        np.testing.assert_allclose(gram(X[:10]), KERNEL(X[:10]), atol=tolerance)
        times.append(harness.seconds(lambda gram=gram: gram(X), repeats=2))
    harness.report_ratio(f"{job}, {rows} rows of {QUBITS} qubits", times[0], peer, times[1])


def aer():
    return SamplerV2(default_shots=SHOTS, seed=0)


def main():
    circuit = zz_feature_map(QUBITS)
    compare(
        f"Gram matrix on Aer, {SHOTS} shots",
        60,
        lambda X: SampledKernel(KERNEL, SamplerDevice(aer(), SHOTS)).estimate(X),
        "FidelityQuantumKernel",
        lambda X: FidelityQuantumKernel(
            feature_map=circuit, fidelity=ComputeUncompute(aer()), enforce_psd=False
        ).evaluate(X),
        tolerance=0.07,
    )
    compare(
        f"Gram matrix in closed form, {SHOTS} shots",
        500,
        lambda X: SampledKernel(KERNEL, ClosedFormDevice(SHOTS)).estimate(X),
        "FidelityStatevectorKernel",
        lambda X: FidelityStatevectorKernel(
            feature_map=circuit, shots=SHOTS, enforce_psd=False
        ).evaluate(X),
        tolerance=0.07,
    )
    compare(
        "Exact Gram matrix of a wrapped circuit",
        500,
        lambda X: FidelityKernel(CircuitEncoding(circuit))(X),
        "FidelityStatevectorKernel",
        lambda X: FidelityStatevectorKernel(feature_map=circuit, enforce_psd=False).evaluate(X),
        tolerance=1e-9,
    )
    harness.finish()


if __name__ == "__main__":
    main()
