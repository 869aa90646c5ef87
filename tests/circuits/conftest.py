"""Every kind of encoding, fitted, with rows for it; and a sampler that counts its circuits."""

from dataclasses import dataclass

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit_aer.primitives import SamplerV2

from qbiokernel.circuits import CircuitEncoding
from qbiokernel.kernels import (
    AmplitudeEncoding,
    Encoding,
    PeriodicEncoding,
    QubitEncoding,
    TorsionEncoding,
    ZZEncoding,
)


@dataclass
class Waves(Encoding):
    """A user's own: five complex amplitudes, of no fixed length."""

    def states(self, X):
        return (1 + X[:, :1] ** 2) * np.exp(1j * X @ np.arange(10).reshape(2, 5)) + 0.3


@dataclass
class Conjugated(QubitEncoding):
    """A user's subclass, whose states its parent's gates would get wrong."""

    def states(self, X):
        return super().states(X).conj()

    embed = Encoding.embed


def own_circuit():
    x = ParameterVector("x", 2)
    inner = QuantumCircuit(2, global_phase=x[0] / 3 + 0.2)
    inner.u(x[0], x[1], 0.4, 0)
    inner.crx(x[0] * x[1], 0, 1)
    circuit = QuantumCircuit(3)
    circuit.sx([1, 2])
    circuit.append(inner.to_gate(), [2, 0])
    circuit.barrier()
    circuit.t(1)
    circuit.swap(0, 1)
    circuit.cp(2 * x[1], 1, 2)
    return circuit


ENCODINGS = {
    "torsion": (TorsionEncoding, 2),
    "periodic": (lambda: PeriodicEncoding(3), 2),
    "periodic-padded": (lambda: PeriodicEncoding(2), 2),
    "qubit": (QubitEncoding, 3),
    "amplitude": (AmplitudeEncoding, 5),
    "amplitude-one": (AmplitudeEncoding, 1),
    "zz": (ZZEncoding, 3),
    "zz-circular": (lambda: ZZEncoding(1, "circular", scale=0.3), 4),
    "own-class": (Waves, 2),
    "own-subclass": (Conjugated, 2),
    "own-circuit": (lambda: CircuitEncoding(own_circuit()), 2),
}


@pytest.fixture(params=ENCODINGS)
def encoded(request):
    make, columns = ENCODINGS[request.param]
    X = np.random.default_rng(0).uniform(-4, 4, (4, columns))
    return make().fit(X), X


@pytest.fixture
def circuit():
    return own_circuit()


class CountingSampler(SamplerV2):
    """Aer's sampler, which notes the size of each job and can fail after some."""

    def __init__(self, fail_after=None, **options):
        super().__init__(seed=1, **options)
        self.jobs, self.fail_after = [], fail_after

    def run(self, pubs, *, shots=None):
        if len(self.jobs) == self.fail_after:
            raise KeyboardInterrupt
        self.jobs.append(sum(len(values) for _, values in pubs))
        return super().run(pubs, shots=shots)


@pytest.fixture
def counting():
    return CountingSampler
