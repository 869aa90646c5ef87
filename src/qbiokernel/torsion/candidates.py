"""The kernels that compete on torsions, and the search that tunes each of them alike."""

from dataclasses import dataclass

from sklearn.model_selection import StratifiedKFold

from qbiokernel.arrays import Bools, Floats
from qbiokernel.evaluation.tuning import Choice, tune, variants
from qbiokernel.kernels import (
    FidelityKernel,
    Kernel,
    LinearKernel,
    PeriodicEncoding,
    PolynomialKernel,
    RBFKernel,
    TorsionEncoding,
)

# The paper gives no grids, so these are ours.
COSTS = (0.1, 1.0, 10.0, 100.0)
INNER_FOLDS = 5


@dataclass(frozen=True)
class Candidate:
    """A kernel's name for people, and the points of its grid."""

    title: str
    kernels: list[Kernel]

    def tune(self, radians: Floats, allowed: Bools, seed: int) -> Choice:
        """Choose the grid point and C by five-fold accuracy on these rows."""
        folds = StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=seed)
        return tune(self.kernels, COSTS, radians, allowed, folds.split(radians, allowed))


CANDIDATES = {
    "linear": Candidate("Linear (12D)", [LinearKernel(TorsionEncoding())]),
    "rbf": Candidate("RBF (2D)", variants(RBFKernel(), {"gamma": (0.1, 0.5, 2.0, 8.0)})),
    "poly2": Candidate(
        "Poly-2 (12D)",
        variants(
            PolynomialKernel(degree=2, encoding=TorsionEncoding()),
            {"gamma": (0.1, 1.0), "coef0": (0.0, 1.0)},
        ),
    ),
    "quantum": Candidate(
        "Quantum-inspired (12D)", [FidelityKernel(TorsionEncoding(), normalize=False)]
    ),
    "fidelity": Candidate("Normalised fidelity", [FidelityKernel(TorsionEncoding())]),
    "periodic": Candidate(
        "Periodic fidelity",
        variants(FidelityKernel(PeriodicEncoding()), {"encoding__harmonics": (3, 7, 11, 15)}),
    ),
}
