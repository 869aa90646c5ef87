"""Which outliers a round of refinement fixed, and which it made."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from qbiokernel.arrays import Ints, Strings
from qbiokernel.errors import InputError
from qbiokernel.torsion.residues import parent_letter
from qbiokernel.torsion.result import Classification, Residues

if TYPE_CHECKING:
    import polars as pl

MIN_SHARED = 0.5  # of the smaller model's residues; with fewer the numbering must have changed
_PLACEHOLDERS = "AX"  # a model is often built as ALA or UNK before its sequence is known


@dataclass(frozen=True)
class Comparison:
    """A model beside an earlier one.

    Attributes
    ----------
    later, earlier : Classification
    match : array of int
        For each residue of `later`, its row in `earlier`, or -1.
    """

    later: Classification
    earlier: Classification
    match: Ints

    @property
    def earlier_verdict(self) -> Strings:
        """For each residue of `later`, the verdict that it had."""
        return np.where(self.match >= 0, self.earlier.residues.verdict[self.match], "")

    @property
    def change(self) -> Strings:
        """For each residue of `later`: ``fixed``, ``new``, ``remaining`` or empty."""
        verdict, was = self.later.residues.verdict, self.earlier_verdict == "outlier"
        now = verdict == "outlier"
        cases = [was & now, now, was & (verdict != "")]
        return np.select(cases, ["remaining", "new", "fixed"], "")

    def groups(self) -> dict[str, Residues]:
        """Return the outliers that are ``fixed``, ``new``, ``remaining`` and ``removed``.

        A removed outlier is no longer in the model, or no longer judged: it was not fixed.
        """
        now, before, change = self.later.residues, self.earlier.residues, self.change
        removed = before.verdict == "outlier"
        removed[self.match[(self.match >= 0) & (now.verdict != "")]] = False
        groups = {name: now.take(change == name) for name in ("fixed", "new", "remaining")}
        return groups | {"removed": before.take(removed)}

    def to_frame(self) -> pl.DataFrame:
        """Return the rows of `later`, with ``earlier_verdict`` and ``change``."""
        import polars as pl

        added = {"earlier_verdict": self.earlier_verdict, "change": self.change}
        return self.later.to_frame().hstack(
            pl.DataFrame(added).with_columns(pl.all().replace("", None))
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the content of `later`, with the groups under ``against``."""
        groups = {name: residues.to_records() for name, residues in self.groups().items()}
        return self.later.to_dict() | {"against": {"source": self.earlier.source, **groups}}


def compare(later: Classification, earlier: Classification) -> Comparison:
    """Match the residues of two models by chain, number, insertion code and amino acid.

    Raises
    ------
    InputError
        If the two share too few residues to be versions of one model.
    """
    now, before = later.residues, earlier.residues
    by_model = max(later.totals.models, earlier.totals.models) > 1
    rows = {key: row for row, key in enumerate(_keys(before, by_model))}
    match = np.array([rows.get(key, -1) for key in _keys(now, by_model)], int)
    for row in np.flatnonzero((match >= 0) & (now.resname != before.resname[match])):
        letters = {parent_letter(now.resname[row]), parent_letter(before.resname[match[row]])}
        if len(letters) > 1 and letters.isdisjoint(_PLACEHOLDERS):
            match[row] = -1
    shared, smaller = int(np.sum(match >= 0)), min(len(now), len(before))
    if shared < MIN_SHARED * smaller:
        raise InputError(
            f"{later.source} and {earlier.source} share only {shared:,} of {smaller:,} residues: "
            "give both the same chain ids and numbering"
        )
    return Comparison(later, earlier, match)


def _keys(residues: Residues, by_model: bool) -> list[object]:
    models = residues.model.tolist() if by_model else [0] * len(residues)
    return list(zip(models, residues.places(), strict=True))
