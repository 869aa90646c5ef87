"""Torsion pairs with the models' answers: drawn from the density, or on the whole grid."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Array, Floats
from qbiokernel.errors import InputError, LimitError
from qbiokernel.torsion.density import pixel_centres_deg, pixel_of
from qbiokernel.torsion.models import Scores, TorsionModels

if TYPE_CHECKING:
    import polars as pl

MAX_SAMPLES = 5_000_000


@dataclass(frozen=True)
class ScoredPoints:
    """Torsion pairs, the share of all residues in each one's pixel, and their scores."""

    phi_deg: Floats
    psi_deg: Floats
    density: Floats
    scores: Scores

    def totals(self) -> dict[str, int]:
        """Return how many pairs there are, how many each judge allows, and the disagreements."""
        scores = self.scores
        return {
            "points": len(self.phi_deg),
            **{name: int(getattr(scores, name).sum()) for name in ("empirical", "rbf", "quantum")},
            "models_disagree": int((scores.rbf != scores.quantum).sum()),
        }

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each pair."""
        import polars as pl

        return pl.DataFrame(self._columns())

    def to_dict(self) -> dict[str, Any]:
        """Return the totals, and a list for each column."""
        columns = {name: column.tolist() for name, column in self._columns().items()}
        return {"totals": self.totals(), "points": columns}

    def _columns(self) -> dict[str, Array]:
        columns: dict[str, Array] = {"phi": self.phi_deg, "psi": self.psi_deg}
        for name, values in vars(self.scores).items():
            is_label = values.dtype == bool
            columns[name] = (
                np.where(values, "allowed", "disallowed") if is_label else values.round(4)
            )
        return columns | {"density": self.density}


def probe(
    phi_deg: ArrayLike, psi_deg: ArrayLike, models: TorsionModels | None = None
) -> ScoredPoints:
    """Score the given finite angles, by default with the shipped models."""
    models = models or TorsionModels.shipped()
    phi, psi = np.array(phi_deg, float, ndmin=1), np.array(psi_deg, float, ndmin=1)
    density = models.counts.ravel()[pixel_of(phi, psi)] / models.counts.sum()
    return ScoredPoints(phi, psi, density, models.score(phi, psi))


def sample(n: int, seed: int = 0, models: TorsionModels | None = None) -> ScoredPoints:
    """Draw `n` pairs, to 0.01°, from the density within the allowed region, and score them."""
    if n < 1:
        raise InputError(f"the number of pairs must be 1 or more, not {n}")
    if n > MAX_SAMPLES:
        raise LimitError(f"{n:,} pairs are more than the limit of {MAX_SAMPLES:,}")
    models = models or TorsionModels.shipped()
    cleaned = (models.counts * models.mask).ravel()
    rng = np.random.default_rng(seed)
    pixels = rng.choice(cleaned.size, n, p=cleaned / cleaned.sum())
    angles = (pixel_centres_deg(pixels) + rng.integers(-50, 50, (n, 2)) / 100).round(2)
    return probe(angles[:, 0], angles[:, 1], models)


def score_grid(models: TorsionModels | None = None) -> ScoredPoints:
    """Score the centre of every 1° pixel. Each array reshapes to a grid of axes (φ, ψ)."""
    centres = pixel_centres_deg()
    return probe(centres[:, 0], centres[:, 1], models)
