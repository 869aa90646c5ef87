"""The protein residues of one model: which they are, their conformers and their bonds."""

from dataclasses import dataclass
from typing import Literal

import gemmi
import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints, Strings
from qbiokernel.torsion.atoms import CA, CB, SLOTS, Atoms, C, N, O
from qbiokernel.torsion.chains import name_chains
from qbiokernel.torsion.geometry import length
from qbiokernel.torsion.residues import by_name, is_amino_acid

Conformer = Literal["highest", "last"]

MAX_PEPTIDE_BOND = 2.5  # ångströms from C to N; past it Kabsch and Sander see a break


@dataclass(frozen=True)
class Backbone:
    """The residues of one model that have N, CA and C, in the file's order.

    Attributes
    ----------
    atoms : Atoms
    index : array of int, shape (conformers, residues, slots)
        Each residue's atoms, or -1. Conformer 0 is the one that is shown. The others follow the
        file's alternate-location letters, and take the shown atom where they have none.
    letters : array of str, shape (conformers,)
        The letter of each conformer; the first is empty.
    shown : array of int, shape (residues,)
        The conformer in which each residue's angles are measured, neighbours included.
    chain : array of str, shape (residues,)
    part_names : list of str
        The name given to each of gemmi's chains.
    incomplete : array of int
        An atom of each amino acid that was left out for lack of N, CA or C.
    """

    atoms: Atoms
    index: Ints
    letters: Strings
    shown: Ints
    chain: Strings
    part_names: list[str]
    incomplete: Ints

    @property
    def xyz(self) -> Floats:
        """The shown positions, of shape (residues, slots, 3); NaN for a missing atom."""
        return np.where(self.index[0, ..., None] >= 0, self.atoms.xyz[self.index[0]], np.nan)


def build_backbone(model: gemmi.Model, atoms: Atoms, conformer: Conformer) -> Backbone:
    """Sort atoms into residues and conformers, and keep the residues that are protein."""
    letters, index = _index_by_letter(atoms)
    shown: Ints = np.zeros(index.shape[1], np.intp)
    if len(letters) > 1:
        index, shown = _resolve_conformers(index, atoms.occupancy, conformer)

    # A known amino acid in ATOM records is protein. Anything else with N, CA and C is protein if
    # it has a peptide bond, which takes in modified residues and leaves out ligands.
    any_atom = np.where(index[0, :, CA] >= 0, index[0, :, CA], index[0].max(axis=1))
    named = by_name(is_amino_acid, atoms.resname[any_atom]) & ~atoms.hetero[any_atom]
    complete = (index[0, :, :O] >= 0).all(axis=1)
    rows = np.flatnonzero(complete)
    bonded = peptide_bonded(atoms.xyz[index[0, rows[:-1], C]], atoms.xyz[index[0, rows[1:], N]])
    protein = named[rows]
    protein[1:] |= bonded
    protein[:-1] |= bonded
    rows = rows[protein]

    alpha = index[0, rows, CA]
    number = (atoms.resseq[alpha] << 8) + atoms.icode[alpha].view(np.uint32)
    names = name_chains(model, atoms.part[alpha], number)
    chain = np.array(names, dtype=str)[atoms.part[alpha]]
    incomplete = any_atom[named & ~complete]
    return Backbone(atoms, index[:, rows], letters, shown[rows], chain, names, incomplete)


def peptide_bonded(carbon: Floats, nitrogen: Floats) -> Bools:
    """Say whether each C is bonded to its N. Geometry decides, since numbering may skip."""
    return length(nitrogen - carbon) <= MAX_PEPTIDE_BOND


def repeated_atoms(atoms: Atoms) -> Ints:
    """Return the α-carbons that have the residue and the altloc of an earlier one."""
    alpha = np.flatnonzero(atoms.slot == CA)
    keys = (atoms.residue[alpha] << 8) + atoms.altloc[alpha].view(np.uint32)
    order = np.argsort(keys, kind="stable")
    repeats: Ints = alpha[order[1:][np.diff(keys[order]) == 0]]
    return repeats


def _index_by_letter(atoms: Atoms) -> tuple[Strings, Ints]:
    """Return the letters, and the atom of each (letter, residue, slot). Letter 0 is blank."""
    codes = atoms.altloc.view(np.uint32)
    used = np.bincount(codes, minlength=1) > 0
    used[0] = True
    letters = np.flatnonzero(used).astype(np.uint32).view("U1")
    size = len(codes)
    index = np.full((len(letters), atoms.residue.max(initial=-1) + 1, SLOTS), size)
    np.minimum.at(index, (np.cumsum(used)[codes] - 1, atoms.residue, atoms.slot), np.arange(size))
    index[index == size] = -1
    return letters, index


def _resolve_conformers(index: Ints, occupancy: Floats, conformer: Conformer) -> tuple[Ints, Ints]:
    """Fill in every conformer's atoms, and put the shown ones first."""
    present = index >= 0
    if conformer == "last":
        shown = np.zeros(index.shape[1], np.intp)
        shown_atoms = index.max(axis=0)
    else:
        # One score for a conformer of a residue keeps its atoms together; ties go to the first
        # letter. Atoms without a letter belong to every conformer.
        own = present[..., :CB]
        weight = np.where(own, np.nan_to_num(occupancy)[index[..., :CB]], 0)
        score = np.round(weight.sum(axis=2) / np.maximum(own.sum(axis=2), 1), 4)
        score[~own.any(axis=2)] = -1
        score[0] = -0.5
        shown = score.argmax(axis=0)
        best = np.where(present, score[..., None], -2).argmax(axis=0)
        shown_atoms = np.take_along_axis(index, best[None], axis=0)[0]
    filled = np.where(present, index, np.where(present[0], index[0], shown_atoms))
    filled[0] = shown_atoms
    return filled, shown
