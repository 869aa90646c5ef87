"""Files that hold angles already: DSSP's classic output, and tables."""

from collections.abc import Mapping
from pathlib import Path

import gemmi
import numpy as np

from qbiokernel.arrays import Floats, Strings
from qbiokernel.errors import InputError
from qbiokernel.tables import LINE, Table, open_table
from qbiokernel.torsion.formats import MAX_BYTES, unpack
from qbiokernel.torsion.residues import CATEGORIES, by_name, categorize, is_d_amino_acid

Angles = tuple[Floats, Floats, Strings | None]  # φ and ψ in degrees, and the category if known

UNDEFINED_DEG = 360.0  # how DSSP, and tables made from it, write a missing angle
_CIS_CA_DISTANCE = 3.3  # Å; consecutive Cα lie 2.9 apart across a cis peptide, and 3.8 across trans
_DSSP_HEADING = b"  #  RESIDUE AA STRUCTURE"


def read_dssp(path: Path, name: str) -> Angles:
    """Read the fixed columns of DSSP's classic format, gzipped or not."""
    with path.open("rb") as stream:
        content = unpack(stream.read(MAX_BYTES + 1), name, MAX_BYTES)
    if _DSSP_HEADING not in content:
        raise InputError(
            f"{name} is not in DSSP's classic format: write it with mkdssp --output-format dssp"
        )
    heading, *lines = content[content.index(_DSSP_HEADING) :].splitlines()
    lines = [line for line in lines if line.strip()]
    try:
        # Each number is six wide, or seven for a coordinate, and ends where its heading does.
        phi_end, x_end = heading.index(b" PHI ") + 5, heading.index(b"X-CA") + 4
        spans = [(phi_end - 6, phi_end), (phi_end, phi_end + 6)]
        spans += [(x_end + 7 * k - 7, x_end + 7 * k) for k in range(3)]
        values = np.array([[float(line[a:b]) for a, b in spans] for line in lines]).reshape(-1, 5)
    except ValueError as error:
        raise InputError(f"{name} has a cut-off or damaged residue line") from error
    phi, psi = np.where(values[:, :2] == UNDEFINED_DEG, np.nan, values[:, :2]).T
    # A cysteine in a bridge has a small letter, and "!" marks a break.
    letters = ["C" if line[13:14].islower() else chr(line[13]) for line in lines]
    resname = by_name(_residue_name, letters, "U3")
    step = np.linalg.norm(values[:, 2:] - np.roll(values[:, 2:], 1, axis=0), axis=1)
    return phi, psi, categorize(resname, np.roll(resname, -1), step < _CIS_CA_DISTANCE)


def read_table(path: Path, name: str, where: Mapping[str, str]) -> Angles:
    """Read phi and psi, and categories from category, or from resname, next_resname and cis."""
    import polars as pl

    table = open_table(path, name=name, expect=("phi", "psi"))
    extras = [each for each in ("category", "resname", "next_resname", "cis") if table.find(each)]
    texts = list(dict.fromkeys([*extras, *where]))
    frame = table.read(numbers=["phi", "psi"], texts=texts, lines=True)
    frame = frame.filter(True, *(pl.col(column) == value for column, value in where.items()))
    angles = frame.select("phi", "psi").to_numpy()
    _check_degrees(table, angles, frame[LINE].to_numpy())
    phi, psi = np.where(angles == UNDEFINED_DEG, np.nan, angles).T

    # Millions of rows have only some hundreds of distinct descriptions.
    described = frame.select(pl.col(*extras).fill_null("").str.to_uppercase()) if extras else None
    if described is None:
        return phi, psi, None
    kinds = described.unique().with_row_index("kind")
    kind = described.join(kinds, extras, how="left", maintain_order="left")["kind"].to_numpy()
    columns = {column: kinds[column].to_numpy().astype(str) for column in extras}
    resname = columns.get("resname", np.full(len(kinds), ""))
    mirrored = by_name(is_d_amino_acid, resname)
    hand = np.where(mirrored, -1, 1)[kind]
    if "category" in columns:
        spelling = {category.upper(): category for category in CATEGORIES}
        category = by_name(lambda text: spelling.get(text, ""), columns["category"], "U9")
    elif {"resname", "next_resname", "cis"} <= columns.keys():
        cis = np.isin(columns["cis"], ("TRUE", "1", "1.0", "YES"))
        category = categorize(resname, columns["next_resname"], cis, mirrored)
    else:
        return hand * phi, hand * psi, None
    return hand * phi, hand * psi, category[kind]


def _check_degrees(table: Table, angles: Floats, lines: Floats) -> None:
    size = np.fmax(np.fmax(*np.abs(angles.T)), 0)
    if (size > UNDEFINED_DEG).any():
        row = size.argmax()
        raise InputError(
            f"{table.name}, line {lines[row]}: {size[row]:g} is no angle in degrees; "
            "leave an undefined angle empty"
        )
    if 0 < size.max(initial=0) < 2 * np.pi + 0.01:
        raise InputError(f"the angles in {table.name} look like radians: give them in degrees")


def _residue_name(letter: str) -> str:
    if len(letter) == 1 and "A" <= letter <= "Z" and letter != "J":
        return gemmi.expand_one_letter(letter, gemmi.ResidueKind.AA)
    return "UNK"
