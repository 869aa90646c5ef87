"""Our DSSP beside mkdssp, and its neighbour search beside a plain one."""

import shutil
import subprocess

import gemmi
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from qbiokernel.torsion import EXAMPLE, classify, open_structure
from qbiokernel.torsion.hbonds import hydrogen_bonds


@pytest.mark.skipif(not shutil.which("mkdssp"), reason="needs mkdssp (Debian's package dssp)")
@pytest.mark.parametrize("noise", [0.0, 0.15, 0.3])
def test_states_equal_mkdssps_on_a_shaken_structure(tmp_path, noise):
    structure = gemmi.read_structure(str(EXAMPLE))
    structure.remove_waters()
    random = np.random.default_rng(0)
    for site in structure[0].all():
        site.atom.pos += gemmi.Position(*random.normal(0, noise, 3))
    atoms = structure.make_pdb_string(gemmi.PdbWriteOptions(minimal=True))
    (tmp_path / "shaken.pdb").write_text("HEADER    SHAKEN\n" + atoms)
    command = ["mkdssp", "--output-format", "dssp", tmp_path / "shaken.pdb"]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lines = table.partition("  #  RESIDUE")[2].splitlines()[1:]
    expected = [line[16].replace(" ", "-") for line in lines if line[13] != "!"]
    assert classify(tmp_path / "shaken.pdb").residues.ss.tolist() == expected


def plain_hydrogen_bonds(xyz):
    """Equation 1 of Kabsch and Sander, for every pair."""
    n, ca, c, o = xyz[:, :4].transpose(1, 0, 2)
    acceptors = np.full((2, len(xyz)), -1)
    for i in range(1, len(xyz)):
        h = n[i] + (c[i - 1] - o[i - 1]) / np.linalg.norm(c[i - 1] - o[i - 1])
        on, ch, oh, cn = np.linalg.norm([o - n[i], c - h, o - h, c - n[i]], axis=2)
        energy = (0.42 * 0.20 * 332 * (1 / on + 1 / ch - 1 / oh - 1 / cn)).round(3)
        energy[[i - 1, i]] = 0
        energy[np.linalg.norm(ca - ca[i], axis=1) >= 9] = 0
        best = [j for j in np.argsort(energy, kind="stable")[:2] if energy[j] < -0.5]
        acceptors[: len(best), i] = best
    return acceptors


@pytest.fixture(scope="module")
def subunit():
    xyz = open_structure(EXAMPLE).backbone().xyz[:98]
    return xyz, plain_hydrogen_bonds(xyz)


@given(st.integers(0, 2**32 - 1), st.floats(-5000, 5000))
def test_the_grid_finds_every_bond_wherever_the_molecule_lies(subunit, seed, shift):
    xyz, expected = subunit
    rotation = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    assert_array_equal(hydrogen_bonds(xyz @ rotation + shift, np.arange(98) > 0), expected)


def test_an_assembly_of_several_blocks_has_the_bonds_of_its_copies(subunit):
    xyz, expected = subunit
    copies = np.concatenate([xyz + 70 * np.array(place) for place in np.ndindex(4, 4, 4)])
    acceptors = hydrogen_bonds(copies, np.arange(len(copies)) % 98 > 0)
    assert_array_equal(np.where(acceptors < 0, -1, acceptors % 98), np.tile(expected, 64))
