"""φ, ψ and ω of each residue, in the conformer that is shown and in all the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Array, Bools, Floats, Ints, Strings
from qbiokernel.errors import InputError
from qbiokernel.torsion.atoms import CA, CB, C, N, O
from qbiokernel.torsion.backbone import Backbone, peptide_bonded
from qbiokernel.torsion.geometry import cross, dihedrals_deg, dot
from qbiokernel.torsion.residues import (
    by_name,
    categorize,
    is_d_amino_acid,
    is_modified,
    is_standard,
)

CIS_DEG, TRANS_DEG = 30.0, 150.0  # MolProbity calls a peptide twisted between these values of |ω|

# The path CA⁻ C⁻ N CA C N⁺, whose three inner bonds carry ω, φ and ψ.
_PATH_OFFSETS = np.array([-1, -1, 0, 0, 0, 1])[:, None]
_PATH_SLOTS = np.array([CA, C, N, CA, C, N])[:, None]
_ENOUGH_TO_TELL = 3  # rows of angles from which radians can be told from degrees
_MIN_CHIRAL_VOLUME = 1.0  # Å³ of N, C and CB about CA: +2.5 in an L-residue, -2.5 in a D-residue


@dataclass(frozen=True)
class Torsions:
    """Residues and their backbone angles. Every field is an array with a row for each.

    Attributes
    ----------
    model, chain, resseq, icode, resname
        The author's names and numbers.
    altloc : str
        The conformer that the angles belong to; empty if the backbone has only one.
    b_factor : float
        Of the α-carbon.
    phi_deg, psi_deg, omega_deg : float
        NaN at the ends of a chain and at a break. ω is of the peptide bond *before* the residue.
    category : str
        One of `CATEGORIES`; empty where φ or ψ is undefined.
    mirrored : bool
        Whether the residue is D, and so is judged at (-φ, -ψ).
    modified : bool
        Whether it is a modified amino acid, which is judged as its parent and is not counted.
    ca_xyz : float, shape (n, 3)
        The position of the α-carbon.
    """

    model: Ints
    chain: Strings
    resseq: Ints
    icode: Strings
    resname: Strings
    altloc: Strings
    b_factor: Floats
    phi_deg: Floats
    psi_deg: Floats
    omega_deg: Floats
    category: Strings
    mirrored: Bools
    modified: Bools
    ca_xyz: Floats

    def __len__(self) -> int:
        return len(self.phi_deg)

    def l_angles(self) -> tuple[Floats, Floats]:
        """Return φ and ψ with the D-residues mirrored onto the map of L-residues."""
        sign = np.where(self.mirrored, -1.0, 1.0)
        return sign * self.phi_deg, sign * self.psi_deg

    @property
    def peptide(self) -> Strings:
        """``cis``, ``twisted`` or ``trans`` for the bond before each residue; else empty."""
        size = np.abs(self.omega_deg)
        kind = np.sum([size >= 0, size > CIS_DEG, size >= TRANS_DEG], axis=0)
        kinds: Strings = np.array(["", "cis", "twisted", "trans"])[kind]
        return kinds

    def columns(self) -> dict[str, Array]:
        """Return the arrays that have a value for each residue, by name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def take(self, rows: Ints | Bools) -> Self:
        """Return some of the residues."""
        return type(self)(**{name: column[rows] for name, column in self.columns().items()})

    @classmethod
    def concatenate(cls, tables: Sequence[Self]) -> Self:
        """Join tables end to end."""
        if len(tables) == 1:
            return tables[0]
        columns = [table.columns() for table in tables]
        return cls(**{name: np.concatenate([c[name] for c in columns]) for name in columns[0]})


def measure(backbone: Backbone, model: int) -> tuple[Torsions, Ints]:
    """Measure every conformer of every residue.

    Returns
    -------
    torsions : Torsions
        First the shown conformer of each residue, then each other one that has other angles.
    residue : array of int
        The residue of each row.
    """
    atoms, size = backbone.atoms, len(backbone.chain)
    residue, conformer = _distinct_conformers(backbone)
    path = _path(backbone, residue, conformer)
    xyz = atoms.xyz[path]
    before, after = np.maximum(residue - 1, 0), np.minimum(residue + 1, size - 1)
    chain = backbone.chain[residue]
    follows = (residue > before) & (backbone.chain[before] == chain) & peptide_bonded(*xyz[1:3])
    leads = (residue < after) & (backbone.chain[after] == chain) & peptide_bonded(*xyz[4:6])
    omega, phi, psi = np.where([follows, follows, leads], dihedrals_deg(xyz), np.nan)

    alpha = path[3]
    resname = atoms.resname[alpha]
    mirrored = _is_d(resname, xyz[2:5], backbone.index[conformer, residue, CB], atoms.xyz)
    category = categorize(resname, atoms.resname[path[5]], np.abs(omega) < 90, mirrored)
    category[np.isnan(phi + psi)] = ""
    altloc = backbone.letters[conformer]
    for slot in (CA, N, C, O) if len(backbone.letters) > 1 else ():
        altloc = np.where(altloc == "", atoms.altloc[backbone.index[0, residue, slot]], altloc)
    torsions = Torsions(
        model=np.full(len(residue), model),
        chain=chain,
        resseq=atoms.resseq[alpha],
        icode=atoms.icode[alpha],
        resname=resname,
        altloc=altloc,
        b_factor=atoms.b_factor[alpha].astype(float).round(2),
        phi_deg=phi,
        psi_deg=psi,
        omega_deg=omega,
        category=category,
        mirrored=mirrored,
        modified=by_name(is_modified, resname),
        ca_xyz=xyz[3],
    )
    return torsions, residue


def from_angles(angles_deg: ArrayLike, category: ArrayLike) -> Torsions:
    """Return nameless residues, numbered from 1, for rows of φ and ψ in degrees."""
    try:
        angles = np.atleast_2d(np.asarray(angles_deg, float))
    except (TypeError, ValueError) as error:
        raise InputError("give one path, one id, or rows of φ and ψ in degrees") from error
    if angles.ndim != 2 or angles.shape[1] != 2:
        raise InputError(f"expected angles of shape (n, 2), got {angles.shape}")
    if np.isinf(angles).any():
        raise InputError("an angle is infinite: use NaN for one that is undefined")
    size, defined = len(angles), ~np.isnan(angles).any(axis=1)
    if defined.sum() >= _ENOUGH_TO_TELL and np.abs(angles[defined]).max() <= 2 * np.pi:
        raise InputError("every angle is within 2π of zero: give degrees, not radians")
    if np.shape(category) not in ((), (size,)):
        raise InputError(f"expected one category or {size}, got shape {np.shape(category)}")
    phi, psi = np.where(np.abs(angles) > 180, (angles + 180) % 360 - 180, angles).T
    blank, unknown = np.full(size, ""), np.full(size, np.nan)
    return Torsions(
        model=np.ones(size, int),
        chain=blank,
        resseq=np.arange(1, size + 1),
        icode=blank,
        resname=blank,
        altloc=blank,
        b_factor=unknown,
        phi_deg=phi,
        psi_deg=psi,
        omega_deg=unknown,
        category=np.where(defined, np.asarray(category, str), ""),
        mirrored=np.zeros(size, bool),
        modified=np.zeros(size, bool),
        ca_xyz=np.full((size, 3), np.nan),
    )


def _path(backbone: Backbone, residue: Ints, conformer: Ints) -> Ints:
    """Return the atoms that set the angles, of shape (6, n). The ends stand in for neighbours."""
    neighbours = np.minimum(np.maximum(residue + _PATH_OFFSETS, 0), len(backbone.chain) - 1)
    path: Ints = backbone.index[conformer, neighbours, _PATH_SLOTS]
    return path


def _distinct_conformers(backbone: Backbone) -> tuple[Ints, Ints]:
    """List each residue's shown conformer, then the others that move an atom of its path."""
    everyone = np.arange(len(backbone.chain))
    residues, conformers = [everyone], [backbone.shown]
    for conformer, letter in enumerate(backbone.letters[1:], start=1):
        path = _path(backbone, everyone, np.array(conformer))
        lettered = (backbone.atoms.altloc[path] == letter).any(axis=0)
        moved = (path != _path(backbone, everyone, backbone.shown)).any(axis=0)
        residues.append(np.flatnonzero(lettered & moved))
        conformers.append(np.full(len(residues[-1]), conformer))
    return np.concatenate(residues), np.concatenate(conformers)


def _is_d(resname: Strings, n_ca_c: Floats, beta: Ints, xyz: Floats) -> Bools:
    """Tell D-residues by name or geometry. An inverted ALA is a mistake, and is not mirrored."""
    mirrored = np.zeros(len(resname), bool)
    rows = np.flatnonzero(~by_name(is_standard, resname))
    if len(rows):
        nitrogen, alpha, carbon = n_ca_c[:, rows]
        volume = dot(cross(nitrogen - alpha, carbon - alpha), xyz[beta[rows]] - alpha)
        inverted = (beta[rows] >= 0) & (volume < -_MIN_CHIRAL_VOLUME)
        mirrored[rows] = inverted | by_name(is_d_amino_acid, resname[rows])
    return mirrored
