"""Counting the residues of structures, DSSP files, tables of angles and earlier densities."""

import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from qbiokernel import tables
from qbiokernel.arrays import Bools, Ints
from qbiokernel.batch import Outcome, Source
from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike
from qbiokernel.torsion import structure
from qbiokernel.torsion.angle_files import read_dssp, read_table
from qbiokernel.torsion.density import Density, cell_of
from qbiokernel.torsion.measuring import read_torsions

DSSP_SUFFIXES = (".dssp", ".dssp.gz")
# A folder is searched for these. Tables and densities count only when named, since a folder of
# structures often holds results about those very structures.
SUFFIXES = (*structure.SUFFIXES, *DSSP_SUFFIXES)


def read_density(
    source: PathLike, where: Mapping[str, str] | None = None, favored: Bools | None = None
) -> Density:
    """Count the residues of one input.

    Parameters
    ----------
    source : path or id
        A structure (its first model), a file in DSSP's classic format, a table with columns phi
        and psi in degrees, or a density file.
    where : mapping, optional
        For a table, count only the rows in which these columns have these values.
    favored : array of bool, optional
        From `favored_cells`. Count only the residues whose neighbours lie in these regions.
    """
    return merge([Outcome(str(source), *count_job(where, favored, Source.of(source)))])


def count_job(
    where: Mapping[str, str] | None, favored: Bools | None, source: Source
) -> tuple[dict[str, Any], bytes]:
    """Count one input of a batch, into the occupied cells and their counts."""
    name = source.name.lower()
    if name.endswith(tables.SUFFIXES):
        cells = cell_of(*read_table(source.path, source.name, where or {}))
    elif where:
        raise InputError(f"{source.name} is no table, so --where cannot choose rows of it")
    elif name.endswith(DSSP_SUFFIXES):
        cells = cell_of(*read_dssp(source.path, source.name))
    elif name.endswith(".density") or zipfile.is_zipfile(source.path):
        if favored is not None:
            raise InputError(
                f"{source.name} is a density, which does not keep residues' neighbours"
            )
        earlier = Density.load(source.path)
        cells = np.flatnonzero(earlier.counts)
        return _packed(cells, earlier.counts.ravel()[cells], earlier.credit)
    else:
        torsions = read_torsions(structure.open_structure(source.location, name=source.name))
        cells = cell_of(*torsions.l_angles(), torsions.category)
    if len(cells) == 0:
        raise InputError(f"{source.name} has no residue with both φ and ψ")
    if favored is not None:
        from qbiokernel.torsion.residue_regions import well_ordered

        cells = cells[well_ordered(cells, favored)]
        if len(cells) == 0:
            raise InputError(f"{source.name} has no well-ordered residue")
    return _packed(*np.unique(cells, return_counts=True), "")


def merge(outcomes: Iterable[Outcome]) -> Density:
    """Add up the outcomes of `count_job` that succeeded."""
    density, credits = Density.of([], []), {}
    for outcome in outcomes:
        if outcome.error is None:
            cells, counts = np.frombuffer(outcome.payload, "<i8").reshape(2, -1)
            density.counts.ravel()[cells] += counts
            credits[outcome.summary["credit"]] = True
    return replace(density, credit="; ".join(filter(None, credits)))


def _packed(cells: Ints, counts: Ints, credit: str) -> tuple[dict[str, Any], bytes]:
    summary = {"residues": int(counts.sum()), "credit": credit}
    return summary, np.array([cells, counts], "<i8").tobytes()
