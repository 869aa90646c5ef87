"""Devices that simulate noisy gates on this machine, with Aer."""

from functools import cache
from typing import Any

import numpy as np

from qbiokernel.circuits.closed_form import check_rate
from qbiokernel.circuits.sampling import SamplerDevice
from qbiokernel.errors import InputError, require
from qbiokernel.threads import thread_count

ONE_QUBIT_SHARE = 0.1  # a one-qubit gate's error, as a share of a CX gate's


def noisy_aer(
    shots: int = 1024, gate_error: float = 0.0, readout_error: float = 0.0, seed: int = 0
) -> SamplerDevice:
    """Return Aer with the gates RZ, SX, X and CX between any qubits, and simple noise.

    Parameters
    ----------
    shots : int, default 1024
    gate_error : float, default 0
        The chance that a CX gate depolarises its two qubits. SX and X have a tenth of it, and RZ,
        which hardware does in software, has none.
    readout_error : float, default 0
        The chance that a measured bit is flipped.
    seed : int, default 0
    """
    check_rate("gate_error", gate_error)
    check_rate("readout_error", readout_error)
    aer, noise = require("qiskit_aer", "qiskit"), require("qiskit_aer.noise", "qiskit")
    model = noise.NoiseModel(basis_gates=["rz", "sx", "x", "cx"])
    if gate_error:
        model.add_all_qubit_quantum_error(noise.depolarizing_error(gate_error, 2), "cx")
        one_qubit = noise.depolarizing_error(ONE_QUBIT_SHARE * gate_error, 1)
        model.add_all_qubit_quantum_error(one_qubit, ["sx", "x"])
    if readout_error:
        flip, keep = readout_error, 1 - readout_error
        model.add_all_qubit_readout_error([[keep, flip], [flip, keep]])
    return _device(aer.AerSimulator(noise_model=model), shots, seed)


def fake_device(name: str, shots: int = 1024, seed: int = 0) -> SamplerDevice:
    """Return an offline copy of an IBM device, such as "fake_manila". It needs the ibm extra.

    It has the device's gates and wiring, and the errors of one past calibration.
    """
    simulator = require("qiskit_aer", "qiskit").AerSimulator.from_backend(fake_backend(name))
    return _device(simulator, shots, seed)


@cache
def fake_backend(name: str) -> Any:
    """Return one of IBM's offline backends by its name."""
    provider = require("qiskit_ibm_runtime.fake_provider", "ibm")
    backends = {
        backend.backend_name: backend
        for backend in vars(provider).values()
        if isinstance(backend, type) and hasattr(backend, "backend_name")
    }
    if name not in backends:
        raise InputError(f"there is no offline backend {name}: try {', '.join(sorted(backends))}")
    return backends[name]()


def _device(simulator: Any, shots: int, seed: int) -> SamplerDevice:
    simulator.set_options(max_parallel_threads=thread_count(), runtime_parameter_bind_enable=True)
    sampler, rng = require("qiskit_aer.primitives", "qiskit").SamplerV2, np.random.default_rng(seed)

    class Reseeding(sampler):  # type: ignore[misc, valid-type]
        """Aer's sampler starts every job from one seed, which would repeat the shots' luck."""

        def run(self, pubs: Any, *, shots: int | None = None) -> Any:
            fresh = sampler.from_backend(simulator, seed=int(rng.integers(2**31)))
            return fresh.run(pubs, shots=shots)

    return SamplerDevice(
        Reseeding.from_backend(simulator), shots, batch_size=4096, max_circuits=None
    )
