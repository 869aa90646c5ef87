"""The result of classifying a structure: its residues, their verdicts and the totals."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from qbiokernel.arrays import Array, Bools, Floats, Strings
from qbiokernel.torsion.angles import Torsions
from qbiokernel.torsion.residues import by_name, parent_letter, residue_label
from qbiokernel.torsion.top8000 import VERDICTS

if TYPE_CHECKING:
    import polars as pl

Place = tuple[str, int, str]  # chain, number, insertion code


@dataclass(frozen=True)
class Verdicts(Torsions):
    """`Torsions` with the wwPDB's verdict on each.

    Attributes
    ----------
    percentile : float
        From 0 to 100, in the Top8000 map of the residue's category; NaN without φ or ψ.
    verdict : str
        ``favored``, ``allowed`` or ``outlier``; empty without φ or ψ.
    """

    percentile: Floats
    verdict: Strings

    def places(self) -> list[Place]:
        """Return what identifies each residue from one model or file to another."""
        columns = (self.chain.tolist(), self.resseq.tolist(), self.icode.tolist())
        return list(zip(*columns, strict=True))

    def labels(self) -> list[str]:
        """Return each residue as people write it: ``A 52B GLY``."""
        names = self.resname.tolist()
        return [residue_label(*key, name) for key, name in zip(self.places(), names, strict=True)]

    def worst_first(self) -> Self:
        """Return the outliers, from the lowest percentile up."""
        rows = np.flatnonzero(self.verdict == "outlier")
        return self.take(rows[np.argsort(self.percentile[rows], kind="stable")])

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict for each residue, with None for what is undefined."""
        columns = {name: _listed(name, column) for name, column in self.public_columns().items()}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def public_columns(self) -> dict[str, Array]:
        """Return the columns that there are, named, ordered and rounded as in a CSV file."""
        columns = {name.removesuffix("_deg"): column for name, column in self.columns().items()}
        columns["peptide"] = self.peptide
        return {
            name: columns[name].round(_DECIMALS[name]) if name in _DECIMALS else columns[name]
            for name in COLUMNS
            if name in columns
        }


@dataclass(frozen=True)
class Residues(Verdicts):
    """`Verdicts` with secondary structure and the kernel models' answers.

    Attributes
    ----------
    ss : str
        DSSP's letter, or ``-`` for loop.
    empirical, rbf, quantum : str
        ``allowed`` or ``disallowed`` by the paper's mask and by its two models, which look at
        neither the kind of residue nor its hand.
    p_rbf, p_quantum : float
        Each model's probability of ``allowed``.
    kernel_verdict : str
        The verdict of the periodic fidelity-kernel model of the residue's category.
    alt_outlier : bool
        Whether a conformer that is not shown is an outlier.
    outlier_share : float
        The fraction of the classified models in which the residue is an outlier.
    """

    ss: Strings
    empirical: Strings
    rbf: Strings
    quantum: Strings
    p_rbf: Floats
    p_quantum: Floats
    kernel_verdict: Strings
    alt_outlier: Bools
    outlier_share: Floats


COLUMNS = (
    *("source", "model", "chain", "resseq", "icode", "resname", "phi", "psi", "omega", "ss"),
    *("empirical", "rbf", "quantum", "p_rbf", "p_quantum", "category", "verdict", "percentile"),
    *("altloc", "b_factor", "kernel_verdict", "peptide", "mirrored", "modified"),
    *("alt_outlier", "outlier_share"),
)
_DECIMALS = dict.fromkeys(("phi", "psi", "omega"), 2) | dict.fromkeys(
    ("p_rbf", "p_quantum", "percentile", "outlier_share"), 4
)
_NAMES = ("chain", "icode", "resname", "altloc")  # empty text here is a value, not a gap


@dataclass(frozen=True)
class Totals:
    """Counts as a wwPDB report gives them: each residue once, as a share of those judged.

    Modified residues are left out of `judged` and its shares, and have their own two counts.
    """

    models: int
    residues: int
    judged: int
    favored: int
    allowed: int
    outliers: int
    favored_percent: float
    allowed_percent: float
    outliers_percent: float
    alt_outliers: int
    modified: int
    modified_outliers: int
    cis_proline: int
    cis_nonproline: int
    twisted: int


@dataclass(frozen=True)
class Classification:
    """What `classify` found.

    Attributes
    ----------
    source : str
    residues : Residues
        A row for each protein residue of each classified model, in its shown conformer.
    alternates : Verdicts
        The conformers that are not shown.
    file_models : tuple of int
        The numbers of all the file's models, classified or not.
    predicted : bool
        Whether ``b_factor`` holds pLDDT.
    notes : tuple of str
        The chains and residues that could not be judged, and why.
    origins : dict
        For each chain that we had to name, the chain id and the segment that it has in the file.
    """

    source: str
    residues: Residues
    alternates: Verdicts
    file_models: tuple[int, ...]
    predicted: bool
    notes: tuple[str, ...]
    origins: dict[str, tuple[str, str]]

    @property
    def outliers(self) -> Residues:
        """The outliers among the shown conformers, worst first."""
        return self.residues.worst_first()

    @property
    def alt_outliers(self) -> Verdicts:
        """The outliers among the conformers that are not shown, worst first."""
        return self.alternates.worst_first()

    @property
    def odd_peptides(self) -> Residues:
        """The residues that follow a twisted peptide bond, or a cis bond and are not proline."""
        peptide = self.residues.peptide
        rows = np.flatnonzero((peptide == "twisted") | (peptide == "cis"))
        proline = by_name(parent_letter, self.residues.resname[rows], "U1") == "P"
        return self.residues.take(rows[(peptide[rows] == "twisted") | ~proline])

    @property
    def totals(self) -> Totals:
        """The counts over all classified models."""
        residues, odd = self.residues, self.odd_peptides.peptide.tolist()
        counted = residues.verdict[~residues.modified]
        modified = residues.verdict[residues.modified]
        favored, allowed, outliers = (int(np.sum(counted == name)) for name in VERDICTS)
        judged = favored + allowed + outliers
        percent = 100 / judged if judged else np.nan
        return Totals(
            models=len(set(residues.model.tolist())),
            residues=len(residues),
            judged=judged,
            favored=favored,
            allowed=allowed,
            outliers=outliers,
            favored_percent=round(favored * percent, 2),
            allowed_percent=round(allowed * percent, 2),
            outliers_percent=round(outliers * percent, 2),
            alt_outliers=int(residues.alt_outlier.sum()),
            modified=int(np.sum(modified != "")),
            modified_outliers=int(np.sum(modified == "outlier")),
            cis_proline=int(np.sum(residues.peptide == "cis")) - odd.count("cis"),
            cis_nonproline=odd.count("cis"),
            twisted=odd.count("twisted"),
        )

    def to_frame(self) -> pl.DataFrame:
        """Return the rows of ``--format csv``. What is undefined or blank is null."""
        import polars as pl

        columns = [pl.Series("source", [self.source] * len(self.residues), pl.String)]
        for name, column in self.residues.public_columns().items():
            if column.dtype.kind == "U":
                columns.append(pl.Series(name, [t or None for t in column.tolist()], pl.String))
            else:
                columns.append(pl.Series(name, column, nan_to_null=True))
        return pl.DataFrame(columns)

    def to_dict(self) -> dict[str, Any]:
        """Return what ``--format json`` prints."""
        residues = self.residues.to_records()
        for record in residues:
            record["letter"] = parent_letter(record["resname"])
        return {
            "source": self.source,
            "file_models": list(self.file_models),
            "chains": list(dict.fromkeys(self.residues.chain.tolist())),
            "predicted": self.predicted,
            "totals": asdict(self.totals),
            "notes": list(self.notes),
            "outliers": self.outliers.to_records(),
            "alt_outliers": self.alt_outliers.to_records(),
            "odd_peptides": self.odd_peptides.to_records(),
            "residues": residues,
        }


def _listed(name: str, column: Array) -> list[Any]:
    values: list[Any] = column.tolist()
    if column.dtype.kind == "f":
        return [value if value == value else None for value in values]
    if column.dtype.kind == "U" and name not in _NAMES:
        return [text or None for text in values]
    return values
