"""The angle–distance kernel of Salehi, Goudarzi and Heydarian."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Array, Floats
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import Encoding, Kernel, as_rows, check_columns, check_number
from qbiokernel.kernels.points import Expansion, Points
from qbiokernel.kernels.qubits import QubitEncoding
from qbiokernel.kernels.states import DenseStates, States
from qbiokernel.threads import slices

Angle = Literal["origin", "fidelity", "reference", None]

AT_REFERENCE = 1e-6  # nearer than this, a state's direction from r is rounding error
_MAX_FACTORED_GAMMA = 150  # ρ ≤ 2, so e^{γρ} and products of two stay within float64
_MAX_PREFIX_VALUES = 2**23


@dataclass
class AngleDistanceKernel(Kernel):
    """k(x, y) = ½(1 + cos θ) · exp(−γ |ρₓ − ρᵧ|), for unit states x, y and ρₓ = ‖x − r‖.

    Two rows are alike only if their states point the same way and lie equally far from a
    reference state r.

    Parameters
    ----------
    encoding : Encoding, default QubitEncoding()
    gamma : float, default 1
        γ. With 0 the gap is switched off, which leaves the angle alone.
    angle : {"origin", "fidelity", "reference", None}, default "origin"
        cos θ is Re⟨x, y⟩ for "origin"; |⟨x, y⟩|², which a swap test measures, for "fidelity";
        and Re⟨x − r, y − r⟩ / (ρₓρᵧ) for "reference", where a state at r has cosine 1 with
        another at r and 0 with the rest. None switches the angle off, which leaves the gap alone.
    reference : array of shape (d,), optional
        The row of features that r encodes. By default, the median of the training rows.
    normal_label : optional
        Take that median over this class alone, if `fit` is given labels.
    """

    encoding: Encoding = field(default_factory=QubitEncoding)
    gamma: float = 1.0
    angle: Angle = "origin"
    reference: ArrayLike | None = None
    normal_label: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("gamma", self.gamma, zero=True)
        if self.angle not in get_args(Angle):
            raise InputError(f"angle must be one of {get_args(Angle)}, not {self.angle!r}")

    def learn(self, X: Floats, y: Array | None) -> None:
        if self.reference is None and self.normal_label is not None and y is not None:
            X = X[y == self.normal_label]
            if len(X) == 0:
                raise InputError(f"no training row has the normal_label {self.normal_label!r}")
        self.median_ = np.median(X, axis=0)

    def reference_row(self) -> Floats:
        """Return the features that r encodes, of shape (1, d)."""
        row = self.learnt("median_") if self.reference is None else self.reference
        return as_rows(np.reshape(row, (1, -1)))

    def radius(self, X: ArrayLike) -> Floats:
        """Return ρ, from 0 to 2, for rows of shape (n, d)."""
        rows = as_rows(X)
        return self._radius(rows, self.encoding.embed(rows))

    def cosine(self, X: ArrayLike, Y: ArrayLike) -> Floats:
        """Return cos θ, of shape (n, m), for rows `X` (n, d) and `Y` (m, d)."""
        return self.embed(as_rows(X)).cosine(self.embed(as_rows(Y)))

    def embed(self, X: Floats) -> "AngleDistancePoints":
        states = self.encoding.embed(X)
        uses_reference = self.gamma > 0 or self.angle == "reference"
        radius = self._radius(X, states) if uses_reference else np.zeros(len(X))
        return AngleDistancePoints(states, radius, self.gamma, self.angle)

    def _radius(self, X: Floats, states: States) -> Floats:
        reference = self.reference_row()
        check_columns(X, reference.shape[1])
        return radius_from_overlap(self.encoding.embed(reference).real_overlap(states)[0])


def radius_from_overlap(overlap: Floats) -> Floats:
    """Return ρ = ‖x − r‖ for unit states, given Re⟨x, r⟩."""
    # Near r the root would turn rounding error of 1e-16 into a distance of 1e-8.
    squares = 2 - 2 * overlap.clip(-1, 1)
    return np.sqrt(np.where(squares < 1e-14, 0, squares))


def cosine_at_reference(overlap: Floats, left: Floats, right: Floats) -> Floats:
    """Return Re⟨x − r, y − r⟩ / (ρₓρᵧ), given Re⟨x, y⟩ and the radii of the two sides."""
    x, y = left[:, None], right[None, :]
    # The law of cosines, with ‖x − y‖² = 2 − 2 Re⟨x, y⟩.
    cosine: Floats = (overlap - 1 + x**2 / 2 + y**2 / 2) * _inverse(x) * _inverse(y)
    cosine[np.ix_(left < AT_REFERENCE, right < AT_REFERENCE)] = 1
    return cosine.clip(-1, 1, out=cosine)


def angle_times_gap(cosine: Floats, left: Floats, right: Floats, gamma: float) -> Floats:
    """Return ½(1 + cos θ) exp(−γ|ρₓ − ρᵧ|), given the radii of the two sides. Reuses `cosine`."""
    if gamma > _MAX_FACTORED_GAMMA:
        return (1 + cosine) / 2 * np.exp(-gamma * np.abs(left[:, None] - right))
    from qbiokernel.kernels.loops import weigh_by_gap

    weigh_by_gap(cosine, np.exp(gamma * left), np.exp(gamma * right))
    return cosine


@dataclass
class AngleDistancePoints(Points):
    """States with their distance from the reference."""

    states: States
    radius: Floats
    gamma: float
    angle: Angle
    per_row = ("radius", "states")

    def cosine(self, other: Self) -> Floats:
        """Return cos θ for every pair."""
        match self.angle:
            case "origin":
                return self.states.real_overlap(other.states)
            case "fidelity":
                return self.states.fidelity(other.states)
            case "reference":
                overlap = self.states.real_overlap(other.states)
                return cosine_at_reference(overlap, self.radius, other.radius)
            case None:
                return np.ones((len(self), len(other)))

    def gram(self, other: Self) -> Floats:
        return angle_times_gap(self.cosine(other), self.radius, other.radius, self.gamma)

    @property
    def pair_cost(self) -> int:
        return 1 if self.angle is None else self.states.pair_cost

    def expansion(self, coefficients: Floats) -> Expansion:
        """With few angle features, evaluate by two prefix sums over the terms, sorted by ρ."""
        features = self._angle_features()
        if (
            features is None
            or self.gamma > _MAX_FACTORED_GAMMA
            or len(self) < 100 * coefficients.shape[1]
            or features.size * coefficients.shape[1] > _MAX_PREFIX_VALUES
        ):
            return super().expansion(coefficients)
        order = np.argsort(self.radius)
        radii = self.radius[order]
        terms = coefficients[order, :, None] * features[order, None, :]  # term, output, feature
        growth, none = np.exp(self.gamma * radii)[:, None, None], np.zeros_like(terms[:1])
        inner = np.concatenate([none, np.cumsum(terms * growth, axis=0)])
        outer = np.concatenate([np.cumsum((terms / growth)[::-1], axis=0)[::-1], none])

        def piece(points: Self) -> Floats:
            place = np.searchsorted(radii, points.radius)
            own = np.asarray(points._angle_features())[:, :, None]
            grown = np.exp(self.gamma * points.radius)[:, None, None]
            sums: Floats = inner[place] @ own / grown + outer[place] @ own * grown
            return sums[..., 0]

        size = 2**16 // terms[0].size
        return lambda points: np.concatenate([piece(points[i]) for i in slices(len(points), size)])

    def _angle_features(self) -> Floats | None:
        """Return vectors whose inner products are ½(1 + cos θ), where short ones exist."""
        ones = np.ones((len(self), 1))
        if self.angle is None:
            return ones
        if self.angle == "origin" and isinstance(self.states, DenseStates) and self.pair_cost < 512:
            return np.hstack([ones, self.states.real_vectors()]) * math.sqrt(0.5)
        return None


def _inverse(radius: Floats) -> Floats:
    return np.divide(1, radius, out=np.zeros_like(radius), where=radius >= AT_REFERENCE)
