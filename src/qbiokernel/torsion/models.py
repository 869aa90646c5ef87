"""Trained torsion models, ready to score angles. Nothing here imports scikit-learn or Numba."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel import storage
from qbiokernel.arrays import Bools, Floats, Ints, Strings
from qbiokernel.errors import InputError
from qbiokernel.kernels.angular import wrap
from qbiokernel.outputs import PathLike
from qbiokernel.svm.models import Classifier
from qbiokernel.torsion.density import SIDE, pixel_of

if TYPE_CHECKING:
    import polars as pl

SHIPPED_MODELS = Path(__file__).with_name("data") / "pdb.model"


@dataclass(frozen=True)
class Scores:
    """For each pair: whether the mask and each model allow it, and the models' probabilities."""

    empirical: Bools
    rbf: Bools
    quantum: Bools
    p_rbf: Floats
    p_quantum: Floats


@dataclass(frozen=True, eq=False)
class TorsionModels:
    """The paper's map and its two classifiers, and the residue-aware models.

    Attributes
    ----------
    counts, mask : array of shape (φ, ψ)
        The density, and the allowed region that the two classifiers were trained on.
    rbf, quantum : Classifier
        From (φ, ψ) in radians to allowed or not.
    favored, allowed : dict of Classifier
        For each category that had enough residues, whether a pair is at least favored, and at
        least allowed. All share one periodic fidelity kernel.
    training : dict
        The settings, the sizes of the data and its credit.
    """

    counts: Ints
    mask: Bools
    rbf: Classifier
    quantum: Classifier
    favored: dict[str, Classifier]
    allowed: dict[str, Classifier]
    training: dict[str, Any]

    def __post_init__(self) -> None:
        models = [self.rbf, self.quantum, *self.favored.values(), *self.allowed.values()]
        if not (
            self.counts.shape == self.mask.shape == (SIDE, SIDE)
            and self.mask.dtype == bool
            and self.counts.dtype.kind == "u"
            and self.counts[self.mask].any()
            and self.favored.keys() == self.allowed.keys()
            and all(isinstance(model, Classifier) for model in models)
        ):
            raise InputError("the torsion models are incomplete: train them again")

    @staticmethod
    @cache
    def shipped() -> TorsionModels:
        """Return the models trained on 4.2 million residues of the Protein Data Bank."""
        return TorsionModels.load(SHIPPED_MODELS)

    @classmethod
    def load(cls, path: PathLike) -> TorsionModels:
        """Read a file that `save`, or ``torsion train``, wrote."""
        with storage.reading(path, "torsion model") as content:
            return cls(**content)

    def save(self, path: PathLike) -> None:
        """Write a model file."""
        storage.write(path, "torsion model", {f.name: getattr(self, f.name) for f in fields(self)})

    def to_frame(self) -> pl.DataFrame:
        """Return what tuning chose for the paper's two classifiers."""
        import polars as pl

        return pl.DataFrame(self.training["tuning"])

    def to_dict(self) -> dict[str, Any]:
        """Return the record of the training."""
        return self.training

    def score(self, phi_deg: ArrayLike, psi_deg: ArrayLike) -> Scores:
        """Score finite angles, each of shape (n,), against the paper's map and both models."""
        empirical = self.mask.ravel()[pixel_of(phi_deg, psi_deg)]
        radians = _radians(phi_deg, psi_deg)
        rbf, p_rbf = _answer(self.rbf, radians)
        quantum, p_quantum = _answer(self.quantum, radians)
        return Scores(empirical, rbf, quantum, p_rbf, p_quantum)

    def verdict(self, category: ArrayLike, phi_deg: ArrayLike, psi_deg: ArrayLike) -> Strings:
        """Return favored, allowed or outlier for L-residues; empty if a category has no model."""
        radians = _radians(phi_deg, psi_deg)
        kinds, verdicts = np.broadcast_to(category, len(radians)), np.full(len(radians), "", "U7")
        if not self.favored:
            return verdicts
        points = next(iter(self.favored.values())).kernel_.embed(radians)
        for name, model in self.favored.items():
            rows = np.flatnonzero(kinds == name)
            for verdict, test in (("favored", model), ("allowed", self.allowed[name])):
                if len(rows):
                    passes = test.score_points(points[rows]) > 0
                    verdicts[rows[passes]], rows = verdict, rows[~passes]
            verdicts[rows] = "outlier"
        return verdicts


def _radians(phi_deg: ArrayLike, psi_deg: ArrayLike) -> Floats:
    return np.radians(wrap(np.column_stack([phi_deg, psi_deg]).astype(float), 360))


def _answer(model: Classifier, radians: Floats) -> tuple[Bools, Floats]:
    scores = model.decision_function(radians)
    return scores > 0, model.probabilities(scores)[:, 1]
