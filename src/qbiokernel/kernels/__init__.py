"""Encodings, which turn rows into states, and kernels, which compare them."""

from qbiokernel.kernels.aligned import AlignedKernel
from qbiokernel.kernels.angle_distance import AngleDistanceKernel
from qbiokernel.kernels.angular import PeriodicEncoding, TorsionEncoding
from qbiokernel.kernels.base import Encoding, Kernel
from qbiokernel.kernels.classical import LinearKernel, PolynomialKernel, RBFKernel
from qbiokernel.kernels.combined import ProductKernel, ScaledKernel, SumKernel
from qbiokernel.kernels.diagnostics import concentration, geometric_difference, target_alignment
from qbiokernel.kernels.fidelity import FidelityKernel
from qbiokernel.kernels.projected import ProjectedKernel
from qbiokernel.kernels.qubits import AmplitudeEncoding, QubitEncoding
from qbiokernel.kernels.zz import ZZEncoding

__all__ = [
    "AlignedKernel",
    "AmplitudeEncoding",
    "AngleDistanceKernel",
    "Encoding",
    "FidelityKernel",
    "Kernel",
    "LinearKernel",
    "PeriodicEncoding",
    "PolynomialKernel",
    "ProductKernel",
    "ProjectedKernel",
    "QubitEncoding",
    "RBFKernel",
    "ScaledKernel",
    "SumKernel",
    "TorsionEncoding",
    "ZZEncoding",
    "concentration",
    "geometric_difference",
    "target_alignment",
]
