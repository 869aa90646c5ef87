"""The backbone atoms of one model as arrays, with no Python object per atom or residue."""

from dataclasses import dataclass

import gemmi
import numpy as np

from qbiokernel.arrays import Array, Bools, Floats, Ints, Strings

N, CA, C, O, CB = range(5)  # noqa: E741  (the slots of a residue)
SLOTS = 5
# A last residue's carbonyl oxygen is OT1 to CHARMM and OC1 to GROMACS.
_SLOT_OF = {b"N": N, b"CA": CA, b"C": C, b"O": O, b"OT1": O, b"OC1": O, b"CB": CB}
_WATERS = (b"HOH", b"WAT", b"DOD", b"SOL")
_MAX_COORDINATE = 1e6  # ångströms


@dataclass(frozen=True)
class Atoms:
    """The N, CA, C, O and CB atoms of a model, in the file's order.

    `part` numbers gemmi's chains, several of which may share a name. `residue` numbers the
    residues in order of appearance; alternative amino acids at one place are one residue.
    """

    part: Ints
    residue: Ints
    slot: Ints
    resseq: Ints
    icode: Strings
    resname: Strings
    altloc: Strings
    hetero: Bools
    occupancy: Floats
    b_factor: Floats
    xyz: Floats


def backbone_atoms(structure: gemmi.Structure, model: int) -> Atoms:
    """Return the backbone atoms of the model at an index, less those with no usable position."""
    flat = _flatten(structure, model)
    names, resnames = _words(flat.atom_names), _words(flat.residue_names)
    slot = np.full(len(names), -1, np.int8)
    for name, index in _SLOT_OF.items():
        slot[names == _word(name)] = index
    for water in _WATERS:
        slot[resnames == _word(water)] = -1
    kept = np.flatnonzero(slot >= 0)
    xyz = flat.pos[kept]
    if not (placed := np.abs(xyz) < _MAX_COORDINATE).all():
        kept, xyz = kept[placed.all(axis=1)], xyz[placed.all(axis=1)]

    ends = np.cumsum([chain.count_atom_sites() for chain in structure[model]])
    part = np.searchsorted(ends, kept, side="right")
    resseq, icode = flat.resnums[kept].astype(np.int64), flat.icodes[kept].view(np.uint8)
    return Atoms(
        part=part,
        residue=_number_in_order((part << 41) + (resseq << 8) + icode),
        slot=slot[kept],
        resseq=resseq,
        icode=_text(np.where(icode == ord(" "), 0, icode)[:, None]),
        resname=_text(resnames[kept, None]),
        altloc=_text(flat.altlocs[kept, None]),
        hetero=flat.het_flags[kept] == ord("H"),
        occupancy=flat.occ[kept],
        b_factor=flat.b_iso[kept],
        xyz=xyz,
    )


def _flatten(structure: gemmi.Structure, model: int) -> gemmi.FlatStructure:
    if len(structure) > 1:
        structure = single_model(structure, model)
    try:
        return gemmi.FlatStructure(structure)
    except RuntimeError:  # it holds no name of eight characters, and we read none of these
        structure = single_model(structure, 0)
        for chain in structure[0]:
            chain.name = ""
            for residue in chain:
                residue.subchain = residue.entity_id = ""
        return gemmi.FlatStructure(structure)


def single_model(structure: gemmi.Structure, model: int) -> gemmi.Structure:
    """Return a new structure with a copy of one model's atoms."""
    single = gemmi.Structure()
    single.add_model(structure[model])
    return single


def _number_in_order(keys: Ints) -> Ints:
    """Number the distinct keys in order of first appearance."""
    if np.all(keys[1:] >= keys[:-1]):
        return np.cumsum(np.diff(keys, prepend=keys[:1]) > 0)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def _words(characters: object) -> Array:
    """View names of eight bytes as integers, which compare far faster than text."""
    return np.ascontiguousarray(characters).view("<u8")[:, 0]


def _word(name: bytes) -> int:
    return int.from_bytes(name, "little")


def _text(characters: Array) -> Strings:
    """View rows of bytes as strings."""
    codes = characters.view(np.uint8).astype(np.uint32)
    return codes.view(f"U{codes.shape[1]}")[:, 0]
