"""What a residue's name says: its parent amino acid, its hand and its Ramachandran category."""

from collections.abc import Callable
from functools import lru_cache

import gemmi
import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from qbiokernel.arrays import Array, Strings

CATEGORIES = ("general", "Gly", "Ile/Val", "pre-Pro", "trans-Pro", "cis-Pro")

_STANDARD = gemmi.expand_one_letter_sequence("ACDEFGHIKLMNPQRSTVWY", gemmi.ResidueKind.AA)
_UNMODIFIED = {
    *("MSE", "UNK", "DAL", "DAR", "DSG", "DAS", "DCY", "DGN", "DGL", "DHI", "DIL"),
    *("DLE", "DLY", "MED", "DPN", "DPR", "DSN", "DTH", "DTR", "DTY", "DVA"),
}
_PROTONATION_STATES = {  # of AMBER, CHARMM and GROMACS
    "ARG": "ARN ARGN",
    "ASP": "ASH ASPH ASPP",
    "CYS": "CYX CYM CYS1 CYS2 CYSH",
    "GLU": "GLH GLUH GLUP",
    "HIS": "HID HIE HIP HSD HSE HSP HIS1 HISA HISB HISD HISE HISH",
    "LYS": "LYN LSN LYSH LYSN",
}
_VARIANTS = {
    name: parent for parent, names in _PROTONATION_STATES.items() for name in names.split()
}
# AMBER also marks the ends of a chain: NALA, CHIE.
FORCE_FIELD_NAMES = _VARIANTS | {
    end + name: _VARIANTS.get(name, name)
    for end in "NC"
    for name in [*_STANDARD, *_VARIANTS]
    if len(name) == 3
}


@lru_cache(maxsize=4096)
def parent_letter(name: str) -> str:
    """Return the letter of the amino acid that a residue is or derives from, else ``X``."""
    known = gemmi.find_tabulated_residue(FORCE_FIELD_NAMES.get(name, name))
    return (known.is_amino_acid() and known.one_letter_code.strip().upper()) or "X"


@lru_cache(maxsize=4096)
def is_amino_acid(name: str) -> bool:
    """Say whether a name is known to be an amino acid's. Rare ones are told by geometry."""
    return name in FORCE_FIELD_NAMES or gemmi.find_tabulated_residue(name).is_amino_acid()


def is_standard(name: str) -> bool:
    """Say whether a name stands for one of the twenty amino acids."""
    return name in FORCE_FIELD_NAMES or name in _STANDARD


def is_modified(name: str) -> bool:
    """Say whether a residue's chemistry differs from that of all the Top8000's residues.

    Selenomethionine, an unidentified residue and the mirror images of the twenty do not.
    """
    return not (is_standard(name) or name in _UNMODIFIED)


def is_d_amino_acid(name: str) -> bool:
    """Say whether a name is known to be a D-amino acid's."""
    return gemmi.find_tabulated_residue(name).kind == gemmi.ResidueKind.AAD


def is_proline(name: str) -> bool:
    """Say whether a name stands for unmodified L-proline."""
    return FORCE_FIELD_NAMES.get(name, name) == "PRO"


def by_name(describe: Callable[[str], object], names: ArrayLike, dtype: DTypeLike = bool) -> Array:
    """Apply a function of a residue's name to an array of names, calling it once for each."""
    listed = np.asarray(names).tolist()
    answers = {name: describe(name) for name in set(listed)}
    return np.fromiter(map(answers.__getitem__, listed), dtype, len(listed))


def categorize(
    resname: ArrayLike, next_resname: ArrayLike, cis: ArrayLike, mirrored: ArrayLike = False
) -> Strings:
    """Return the category of each residue, as MolProbity and the wwPDB assign it.

    A modified residue has its parent's category.

    Parameters
    ----------
    resname, next_resname : array of str, shape (n,)
        The names of each residue and of the one after it.
    cis : array of bool, shape (n,)
        Whether the peptide bond *before* the residue has |ω| < 90°.
    mirrored : array of bool, shape (n,), optional
        Whether the residue is D. Such a residue is pre-Pro if D-proline follows it.

    Returns
    -------
    array of str, shape (n,)
        Members of `CATEGORIES`.
    """
    letter = by_name(parent_letter, resname, "U1")
    before_proline = by_name(is_proline, next_resname)
    if np.any(mirrored):
        before_proline = np.where(mirrored, np.asarray(next_resname) == "DPR", before_proline)
    # Each rule overrides the ones above it.
    index = np.where((letter == "I") | (letter == "V"), CATEGORIES.index("Ile/Val"), 0)
    index[before_proline] = CATEGORIES.index("pre-Pro")
    index[letter == "P"] = CATEGORIES.index("trans-Pro")
    index[(letter == "P") & np.asarray(cis, bool)] = CATEGORIES.index("cis-Pro")
    index[letter == "G"] = CATEGORIES.index("Gly")
    return np.array(CATEGORIES)[index]


def residue_label(chain: str, resseq: int, icode: str, resname: str) -> str:
    """Return a residue as people write it: ``A 52B GLY``."""
    return f"{chain} {resseq}{icode} {resname}".strip()
