"""Measuring overlaps on any Qiskit sampler."""

from __future__ import annotations

from dataclasses import replace
from hashlib import blake2b
from typing import Any

from qbiokernel.arrays import Floats, Ints
from qbiokernel.circuits.device import Device, Experiment
from qbiokernel.circuits.gates import Preparation
from qbiokernel.circuits.ledger import Ledger, row_keys
from qbiokernel.circuits.overlap_tests import REGISTER, Template, Test, build_template
from qbiokernel.circuits.preparation import prepare
from qbiokernel.errors import InputError, require
from qbiokernel.kernels.base import Encoding, check_number
from qbiokernel.outputs import PathLike

MAX_SHOTS_PER_JOB = 2**21  # a sampler returns every shot, and Aer holds each as a string


class SamplerDevice(Device):
    """A Qiskit ``SamplerV2``: a simulator, a fake backend or hardware.

    Each test is compiled once. Its circuits then go out in batches, one job at a time, and no
    circuit is run twice.

    Parameters
    ----------
    sampler : BaseSamplerV2
    shots : int, default 1024
        For each circuit.
    path : str or Path, optional
        Keep outcomes in this file as each job ends, and use those that it already holds. A file
        from another backend, noise model or number of shots is refused.
    batch_size : int, default 1000
        The most circuits in one job. It is lowered to keep a job within two million shots.
    max_circuits : int or None, default 100,000
        The most circuits that this object may run. A matrix that would pass it is not begun.
    pass_manager : PassManager, optional
        How to compile. By default, Qiskit's preset for the sampler's backend, if it has one.
    """

    def __init__(
        self,
        sampler: Any,
        shots: int = 1024,
        *,
        path: PathLike | None = None,
        batch_size: int = 1000,
        max_circuits: int | None = 100_000,
        pass_manager: Any = None,
    ) -> None:
        if not isinstance(sampler, require("qiskit.primitives", "qiskit").BaseSamplerV2):
            raise InputError(f"expected a Qiskit SamplerV2, not {sampler!r}")
        check_number("shots", shots, whole=True)
        check_number("batch_size", batch_size, whole=True)
        if max_circuits is not None:
            check_number("max_circuits", max_circuits, whole=True, zero=True)
        self._sampler, self._backend = sampler, _backend_of(sampler)
        self._pass_manager = pass_manager
        self._templates: dict[str, Template] = {}
        ledger = Ledger() if path is None else Ledger(path, f"{self._source()} at {shots} shots")
        super().__init__(shots, ledger, min(batch_size, MAX_SHOTS_PER_JOB // shots), max_circuits)

    def __repr__(self) -> str:
        return f"SamplerDevice({self._name()}, shots={self.shots})"

    def experiment(self, encoding: Encoding, rows: Floats, test: Test) -> Experiment:
        preparation = prepare(encoding, rows)
        angles, outline = preparation.angles(), f"{test} {preparation.outline()}"
        if outline not in self._templates:
            self._templates[outline] = self._compile(preparation, test)
        circuit, values = self._templates[outline].circuit, self._templates[outline].values
        # Compiling drops a parameter whose gate cannot change what is measured.
        kept = [parameter.index for parameter in circuit.parameters]

        def run(left: Ints, right: Ints) -> Floats:
            pub = (circuit, values(angles[left], angles[right])[:, kept])
            bits = self._sampler.run([pub], shots=self.shots).result()[0].data[REGISTER]
            shares: Floats = (bits.bitcount() == 0).mean(axis=-1)
            return shares

        pairs = circuit.size(lambda step: len(step.qubits) > 1 and step.name != "barrier")
        keys = row_keys(outline, angles)
        return Experiment(keys, preparation.qubits, run, circuit.depth(), pairs)

    def _compile(self, preparation: Preparation, test: Test) -> Template:
        template, manager = build_template(preparation, test), self._pass_manager
        if manager is None and self._backend is not None:
            needed, held = template.circuit.num_qubits, self._backend.num_qubits
            if needed > held:
                raise InputError(
                    f"the {test} test needs {needed} qubits; {self._name()} has {held}"
                )
            preset = require("qiskit.transpiler", "qiskit").generate_preset_pass_manager
            manager = preset(2, self._backend, seed_transpiler=0)
        if manager is None:
            return template
        return replace(template, circuit=manager.run(template.circuit))

    def _name(self) -> str:
        return str(getattr(self._backend, "name", type(self._sampler).__name__))

    def _source(self) -> str:
        """Name the backend and, since all of Aer's simulators have one name, its noise."""
        noise = getattr(getattr(self._backend, "options", None), "noise_model", None)
        if noise is None:
            return self._name()
        errors = noise.to_dict()["errors"]
        text = repr([{key: error[key] for key in error if key != "id"} for error in errors])
        return f"{self._name()} with noise {blake2b(text.encode(), digest_size=4).hexdigest()}"


def _backend_of(sampler: Any) -> Any:
    """IBM's sampler has a method, Qiskit's a property, and Aer's only a private attribute."""
    backend = getattr(sampler, "backend", None) or getattr(sampler, "_backend", None)
    return backend() if callable(backend) else backend
