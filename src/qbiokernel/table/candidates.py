"""The kernels that are tried on a table. All but the linear one get eight settings."""

from copy import deepcopy
from dataclasses import dataclass
from itertools import product

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.errors import InputError
from qbiokernel.kernels import (
    AngleDistanceKernel,
    FidelityKernel,
    Kernel,
    LinearKernel,
    PolynomialKernel,
    ProjectedKernel,
    QubitEncoding,
    RBFKernel,
    ZZEncoding,
)
from qbiokernel.kernels.zz import Entanglement

CLASSICAL = ("linear", "polynomial", "rbf")
UNENTANGLED = ("fidelity", "angle-distance")
ENTANGLED = ("zz", "projected")
QUANTUM = UNENTANGLED + ENTANGLED
FAMILIES = {"all": CLASSICAL + QUANTUM, "classical": CLASSICAL, "quantum": QUANTUM}

COSTS = (0.1, 1.0, 10.0, 100.0)
SETTINGS = 8
DEFAULT_QUBITS = 8
MAX_QUBITS = 14  # entangled: 10,000 such states take 2.6 GB
# Each kernel is set to fall off, for near rows, as exp(−w‖x − y‖² / d). This is the range of w.
SHARPNESS = (0.04, 5.0)


@dataclass(frozen=True)
class Candidate:
    """A kernel with its settings, on all the features or on some principal components."""

    name: str
    kernel: Kernel
    components: int | None

    def fitted(self, X: Floats) -> Kernel:
        """Return a copy of the kernel that has learnt from prepared training rows."""
        kernel = deepcopy(self.kernel)
        if isinstance(encoding := getattr(kernel, "encoding", None), QubitEncoding):
            # Undo its standardising, which would whiten components and magnify rare categories.
            # A gain from that would be credited to the kernel, as its rivals get no such step.
            encoding.scale = encoding.scale * X.std(axis=0)
        return kernel.fit(X)

    @property
    def settings(self) -> str:
        """The tuned parameters, as text."""
        shown = ("degree", "gamma", "encoding__entanglement", "encoding__scale")
        params = self.kernel.get_params() | {"components": self.components}
        return ", ".join(
            f"{key.removeprefix('encoding__')}={params[key]}"
            for key in (*shown, "components")
            if params.get(key) is not None
        )


def kernel_names(choice: str) -> tuple[str, ...]:
    """Return the kernels that a name, or that of a family, stands for."""
    if choice not in (known := (*FAMILIES, *FAMILIES["all"])):
        raise InputError(f"the kernel must be one of {', '.join(known)}; not {choice!r}")
    return FAMILIES.get(choice, (choice,))


def candidates(name: str, features: int, qubits: int) -> list[Candidate]:
    """Return one kernel's grid, for rows of `features` with a mean variance of 1.

    An entangled kernel sees at most `qubits` principal components. The others try those too, so
    that a gain from the reduction is not mistaken for a gain from the kernel.
    """
    if not 2 <= qubits <= MAX_QUBITS:
        raise InputError(f"the qubits must number from 2 to {MAX_QUBITS}, not {qubits}")
    limit = qubits if name in ENTANGLED else features
    sizes = sorted({min(features, limit), min(features, qubits)}, reverse=True)
    return [
        Candidate(name, kernel, size if size < features else None)
        for size in sizes
        for kernel in _grid(name, size, SETTINGS // len(sizes))
    ]


def _grid(name: str, d: int, count: int) -> list[Kernel]:
    whole, half = (np.geomspace(*SHARPNESS, n) / d for n in (count, count // 2))
    patterns: tuple[Entanglement, ...] = ("linear", "full")
    match name:
        case "linear":
            return [LinearKernel()]
        case "polynomial":
            gammas = np.geomspace(0.1, 1, count // 2) / d
            return [PolynomialKernel(p, _round(g), 1.0) for p, g in product((2, 3), gammas)]
        case "rbf":
            return [RBFKernel(_round(gamma)) for gamma in whole]
        case "fidelity":
            return [FidelityKernel(_qubits(gamma)) for gamma in whole]
        case "angle-distance":
            return [AngleDistanceKernel(_qubits(gamma), gamma=0.3) for gamma in whole]
        case "zz":
            return [FidelityKernel(_zz(gamma, d, p)) for p, gamma in product(patterns, half)]
        case _:  # projected
            encodings = [_zz(w / d, d, "full") for w in (0.05, 0.5)]
            gammas = np.geomspace(1, 100, count // 2)  # entanglement shrinks the Bloch vectors
            return [ProjectedKernel(e, _round(gamma)) for e, gamma in product(encodings, gammas)]


def _qubits(gamma: float) -> QubitEncoding:
    """Return the encoding whose fidelity starts to fall as exp(−γ‖x − y‖²)."""
    return QubitEncoding(_round(np.sqrt(2 * gamma)))


def _zz(gamma: float, d: int, entanglement: Entanglement) -> ZZEncoding:
    """Return the same for the ZZ encoding, where each neighbour adds π² to a qubit's pace."""
    neighbours = 2 * len(ZZEncoding(entanglement=entanglement).pairs(d)) / d
    return ZZEncoding(2, entanglement, _round(np.sqrt(gamma / (2 + 2 * np.pi**2 * neighbours))))


def _round(value: float) -> float:
    return float(f"{value:.2g}")
