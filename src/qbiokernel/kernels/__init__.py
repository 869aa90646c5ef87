"""Encodings, which turn rows into states, and kernels, which compare them."""

from qbiokernel.kernels.angle_distance import AngleDistanceKernel
from qbiokernel.kernels.angular import PeriodicEncoding, TorsionEncoding
from qbiokernel.kernels.base import Encoding, Kernel
from qbiokernel.kernels.classical import LinearKernel, PolynomialKernel, RBFKernel
from qbiokernel.kernels.fidelity import FidelityKernel
from qbiokernel.kernels.qubits import AmplitudeEncoding, QubitEncoding

__all__ = [
    "AmplitudeEncoding",
    "AngleDistanceKernel",
    "Encoding",
    "FidelityKernel",
    "Kernel",
    "LinearKernel",
    "PeriodicEncoding",
    "PolynomialKernel",
    "QubitEncoding",
    "RBFKernel",
    "TorsionEncoding",
]
