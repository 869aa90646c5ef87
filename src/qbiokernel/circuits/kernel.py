"""Kernels whose overlaps are measured on a device."""

from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Array, Floats
from qbiokernel.circuits.device import Cost, Device
from qbiokernel.circuits.mitigation import (
    Mitigation,
    apply_mitigation,
    feature_basis,
    mitigate_by_diagonal,
)
from qbiokernel.circuits.overlap_tests import Test
from qbiokernel.errors import InputError
from qbiokernel.kernels.angle_distance import (
    AngleDistanceKernel,
    angle_times_gap,
    cosine_at_reference,
    radius_from_overlap,
)
from qbiokernel.kernels.base import Encoding, Kernel, as_rows, check_number
from qbiokernel.kernels.explicit import Power
from qbiokernel.kernels.fidelity import FidelityKernel
from qbiokernel.kernels.points import Points
from qbiokernel.kernels.states import DenseStates

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Plan:
    """The circuits that a kernel would run, with one `Cost` for each test that it uses."""

    costs: tuple[Cost, ...]

    @property
    def circuits(self) -> int:
        """The number still to run."""
        return sum(cost.circuits for cost in self.costs)

    def to_frame(self) -> "pl.DataFrame":
        """Return one row for each test."""
        import polars as pl

        return pl.DataFrame(self.to_dict()["tests"])

    def to_dict(self) -> dict[str, Any]:
        """Return the plan as JSON values."""
        return {"circuits": self.circuits, "tests": [asdict(cost) for cost in self.costs]}

    def __str__(self) -> str:
        return "\n".join(map(_describe, self.costs)) or "no circuits"


@dataclass
class SampledKernel(Kernel):
    """A fidelity or angle–distance kernel, with its overlaps measured on a device.

    `fit` measures each training row against the landmarks. Noise leaves their Gram matrix K with
    negative eigenvalues, so the kernel is Nyström's k(x, landmarks) K⁺ k(landmarks, y), where K⁺
    inverts the eigenvalues above the noise. That is positive semi-definite, and treats new rows
    as it treats training rows. `estimate` gives the values without this repair.

    Parameters
    ----------
    kernel : FidelityKernel or AngleDistanceKernel
    device : SamplerDevice or ClosedFormDevice
    landmarks : int, optional
        How many training rows, drawn at random, every row is compared with. By default all.
        Raising it keeps the earlier landmarks, and so their circuits.
    test : {"compute-uncompute", "swap"}, default "compute-uncompute"
        How to measure |⟨x, y⟩|². Re⟨x, y⟩, and with it ρ, always takes the Hadamard test.
    mitigation : function or None, default mitigate_by_diagonal
        From a `Measured` to better values of the same shape.
    seed : int, default 0
        Of the draw of landmarks.
    """

    kernel: FidelityKernel | AngleDistanceKernel
    device: Device
    landmarks: int | None = None
    test: Test = "compute-uncompute"
    mitigation: Mitigation | None = mitigate_by_diagonal
    seed: int = 0

    def __post_init__(self) -> None:
        if type(self.kernel) not in (FidelityKernel, AngleDistanceKernel):
            raise InputError(f"expected a FidelityKernel or AngleDistanceKernel, not {self.kernel}")
        if not isinstance(self.device, Device):
            raise InputError(f"device must be such as SamplerDevice(sampler), not {self.device!r}")
        if self.landmarks is not None:
            check_number("landmarks", self.landmarks, whole=True)
        if self.test not in ("compute-uncompute", "swap"):
            raise InputError(f'test must be "compute-uncompute" or "swap", not {self.test!r}')
        if not (self.mitigation is None or callable(self.mitigation)):
            raise InputError(f"mitigation must be a function or None, not {self.mitigation!r}")

    def plan(
        self, X: ArrayLike, y: ArrayLike | None = None, X_test: ArrayLike | None = None
    ) -> Plan:
        """Count the circuits for training on `X` and `y` and predicting `X_test`, and run none."""
        rows = as_rows(X)
        trial = deepcopy(self)
        trial.kernel.fit(rows, y)
        landmarks = self._draw(rows)
        if X_test is not None:
            rows = np.vstack([rows, as_rows(X_test, columns=rows.shape[1])])
        return trial._plan(rows, landmarks)

    def estimate(self, X: ArrayLike, Y: ArrayLike | None = None) -> Floats:
        """Return the kernel's measured and mitigated values, (n, m), with no repair.

        It needs no `fit` if the inner kernel is fitted or has nothing to learn.
        """
        left = as_rows(X)
        right = left if Y is None else as_rows(Y, columns=left.shape[1])
        kernel, values = self.kernel, self._overlaps(left, right)
        if isinstance(kernel, FidelityKernel):
            if kernel.normalize:
                return values
            return values * np.outer(*(_squared_lengths(kernel.encoding, r) for r in (left, right)))
        radii = self._radii(left, right)
        if kernel.angle == "reference":
            values = cosine_at_reference(values, *radii)
        return angle_times_gap(np.array(values, order="C"), *radii, kernel.gamma)

    def learn(self, X: Floats, y: Array | None) -> None:
        self.landmarks_ = self._draw(X)
        self.device.afford(self._plan(X, self.landmarks_).circuits)
        self.basis_ = feature_basis(self.estimate(self.landmarks_))

    def features(self, X: ArrayLike) -> Floats:
        """Return vectors, one for each row, whose inner products are the repaired kernel."""
        features: Floats = self.estimate(X, self.learnt("landmarks_")) @ self.basis_
        return features

    def embed(self, X: Floats) -> Points:
        return Power(self.features(X), 1)

    def _draw(self, X: Floats) -> Floats:
        return X[np.random.default_rng(self.seed).permutation(len(X))[: self.landmarks]]

    def _pair_test(self) -> Test | None:
        if isinstance(self.kernel, FidelityKernel) or self.kernel.angle == "fidelity":
            return self.test
        return None if self.kernel.angle is None else "hadamard"

    def _reference(self) -> Floats | None:
        """Return the row that ρ is measured from, if the kernel uses ρ."""
        kernel = self.kernel
        if isinstance(kernel, AngleDistanceKernel) and (
            kernel.gamma or kernel.angle == "reference"
        ):
            return kernel.reference_row()
        return None

    def _overlaps(self, X: Floats, Y: Floats) -> Floats:
        if (test := self._pair_test()) is None:
            return np.ones((len(X), len(Y)))
        measured = self.device.measure(self.kernel.encoding, X, Y, test)
        return apply_mitigation(self.mitigation, measured)

    def _radii(self, X: Floats, Y: Floats) -> tuple[Floats, Floats]:
        if (reference := self._reference()) is None:
            return np.zeros(len(X)), np.zeros(len(Y))
        both = self.device.measure(self.kernel.encoding, np.vstack([X, Y]), reference, "hadamard")
        both = replace(both, landmark_diagonal=both.left_diagonal[len(X) :])
        radii = radius_from_overlap(apply_mitigation(self.mitigation, both)[:, 0])
        return radii[: len(X)], radii[len(X) :]

    def _plan(self, X: Floats, landmarks: Floats) -> Plan:
        """Count for rows that include the landmarks."""
        partners = {test: landmarks} if (test := self._pair_test()) else {}
        if (reference := self._reference()) is not None:
            partners["hadamard"] = np.vstack([partners.get("hadamard", X[:0]), reference])
        encoding = self.kernel.encoding
        return Plan(tuple(self.device.cost(encoding, X, Y, test) for test, Y in partners.items()))


def _squared_lengths(encoding: Encoding, X: Floats) -> Floats:
    """A device holds unit states only, so an encoding's lengths are put back afterwards."""
    states = encoding.embed(X, normalize=False)
    if not isinstance(states, DenseStates):
        return np.ones(len(X))
    squares: Floats = (states.real_vectors() ** 2).sum(axis=1)
    return squares


def _describe(cost: Cost) -> str:
    size = f"{cost.qubits} qubits"
    if cost.depth is not None:
        size += f", depth {cost.depth}, {cost.two_qubit_gates} entangling gates"
    shots = f" of {cost.shots:,} shots" if cost.shots else ""
    return f"{cost.test}: {cost.circuits:,} circuits{shots} to run, {cost.saved:,} saved; {size}"
