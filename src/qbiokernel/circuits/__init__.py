"""Real circuits for the encodings, kernels measured on a device, and the effect of noise."""

from typing import TYPE_CHECKING

from qbiokernel.circuits.closed_form import ClosedFormDevice
from qbiokernel.circuits.device import Cost, Device
from qbiokernel.circuits.export import state_circuit, to_qasm
from qbiokernel.circuits.kernel import Plan, SampledKernel
from qbiokernel.circuits.mitigation import Measured, mitigate_by_diagonal, nearest_psd
from qbiokernel.circuits.overlap_tests import overlap_circuit
from qbiokernel.circuits.sampling import SamplerDevice
from qbiokernel.circuits.simulators import fake_device, noisy_aer
from qbiokernel.circuits.sweeps import Condition, backend_sweep, sweep
from qbiokernel.circuits.wrapping import CircuitEncoding
from qbiokernel.lazy import lazy_exports

if TYPE_CHECKING:  # these import scikit-learn
    from qbiokernel.circuits.study import Split, noise_study

__all__ = [
    "CircuitEncoding",
    "ClosedFormDevice",
    "Condition",
    "Cost",
    "Device",
    "Measured",
    "Plan",
    "SampledKernel",
    "SamplerDevice",
    "Split",
    "backend_sweep",
    "fake_device",
    "mitigate_by_diagonal",
    "nearest_psd",
    "noise_study",
    "noisy_aer",
    "overlap_circuit",
    "state_circuit",
    "sweep",
    "to_qasm",
]
__getattr__ = lazy_exports(__name__, {"study": ["Split", "noise_study"]})
