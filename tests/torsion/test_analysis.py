"""Angles, conformers, hands and ensembles."""

import json
import subprocess
import sys

import gemmi
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from qbiokernel.errors import InputError
from qbiokernel.outputs import json_text
from qbiokernel.torsion import EXAMPLE, categorize, classify, compare, read_torsions


@pytest.fixture(scope="module")
def example():
    return classify(EXAMPLE)


@pytest.fixture
def chain(chain_lines):
    return chain_lines("D")


def row(result, resseq):
    return next(each for each in result.residues.to_records() if each["resseq"] == resseq)


def test_the_example_has_the_counts_that_molprobity_gives_it(example):
    totals = example.totals
    assert (totals.judged, totals.allowed, totals.outliers) == (696, 18, 4)
    assert example.outliers.labels() == ["G 33 ASN", "E 32 ASN", "A 184 SER", "E 35 ASP"]


def test_angles_equal_gemmis(example):
    chain = gemmi.read_structure(str(EXAMPLE))[0]["D"]
    triples = [(chain[i - 1], chain[i], chain[i + 1]) for i in range(1, 97)]
    expected = [(*gemmi.calculate_phi_psi(*t), gemmi.calculate_omega(*t[:2])) for t in triples]
    residues = example.residues
    ours = np.transpose([residues.phi_deg, residues.psi_deg, residues.omega_deg])
    assert_allclose(ours[1:97], np.degrees(expected), atol=1e-6)
    assert np.isnan([ours[0, 0], ours[0, 2], ours[97, 1]]).all()


def test_geometry_and_not_numbering_breaks_a_chain(chain, put, classify_lines):
    skipping = classify_lines(put(put(chain, 22, " 500", [50]), 22, "  -7B", [60]))
    assert skipping.totals.judged == 96
    assert row(skipping, -7)["icode"] == "B"

    # Residue 50 is gone, and 51 takes its number.
    gapped = classify_lines(put([x for x in chain if int(x[22:26]) != 50], 22, "  50", [51]))
    assert (row(gapped, 49)["psi"], row(gapped, 50)["phi"], row(gapped, 50)["omega"]) == (None,) * 3
    assert row(gapped, 49)["verdict"] is row(gapped, 49)["p_rbf"] is None
    assert "chain break: D 49" in gapped.notes[0]


def test_what_cannot_be_judged_is_named(chain, chain_lines, classify_lines):
    (alpha,) = (line for line in chain if line[12:16] + line[22:26] == " CA   20")
    lines = [f"{line[:30]}     nan{line[38:]}" if line == alpha else line for line in chain]
    lines = [line for line in lines if (line[12:16], int(line[22:26])) != (" O  ", 70)]
    result = classify_lines(lines + [x for x in chain_lines("E") if x[12:16] == " CA "])
    notes = "\n".join(result.notes)
    assert "Chains not judged, for lack of N, CA or C atoms: E." in notes
    assert "lack of N, CA or C: D 20 " in notes
    assert "lack of O: D 70" in notes
    assert (row(result, 70)["ss"], row(result, 70)["verdict"]) == (None, "favored")


def test_a_free_amino_acid_is_a_ligand(chain, chain_lines, put, classify_lines):
    free = put([x for x in chain_lines("E") if int(x[22:26]) == 40], 0, "HETATM")
    assert set(classify_lines(chain + free).residues.chain) == {"D"}


@pytest.fixture
def two_conformers(chain, put, move):
    """Residue 10 as it is (A), and with its α-carbon flipped into an outlier (B)."""

    def build(occupancy_b):
        own = [line for line in chain if int(line[22:26]) == 10]
        a = put(put(own, 16, "A"), 54, f"{1 - occupancy_b:6.2f}")
        b = put(put(own, 16, "B"), 54, f"{occupancy_b:6.2f}")
        n, ca, c = (np.array(line[30:54].split(), float) for line in own[:3])
        b[1:2] = move(b[1:2], lambda *_: n + c - ca)
        at = chain.index(own[0])
        return chain[:at] + a + b + chain[at + len(own) :]

    return build


def test_an_outlier_in_a_conformer_that_is_not_shown_is_reported(
    two_conformers, chain, classify_lines
):
    result = classify_lines(two_conformers(0.3))
    assert_allclose(result.residues.phi_deg, classify_lines(chain).residues.phi_deg)
    assert (row(result, 10)["altloc"], row(result, 10)["alt_outlier"]) == ("A", True)
    assert (result.totals.outliers, result.totals.alt_outliers) == (0, 1)
    assert result.alt_outliers.altloc.tolist() == ["B"]


@pytest.mark.parametrize(
    ("occupancy_b", "conformer", "shown"),
    [(0.7, "highest", "B"), (0.5, "highest", "A"), (0.3, "last", "B")],
)
def test_which_conformer_is_shown(two_conformers, classify_lines, occupancy_b, conformer, shown):
    residue = row(classify_lines(two_conformers(occupancy_b), conformer=conformer), 10)
    assert (residue["altloc"], residue["verdict"] == "outlier") == (shown, shown == "B")


def test_conformers_are_never_mixed(chain, put, move, classify_lines):
    """B is a shifted copy. Occupancies favour it in some residues, and in some atoms of others."""
    a = put(put(chain, 16, "A"), 54, "  0.50")
    b = put(move(a, lambda x, y, z: (x + 1.5, y, z)), 16, "B")
    b = put(put(b, 54, "  0.40"), 54, "  0.60", range(0, 99, 2))
    b = [x[:54] + "  0.55" + x[60:] if x[12:16] == " N  " else x for x in b]
    result = classify_lines(line for pair in zip(a, b, strict=True) for line in pair)
    assert result.residues.altloc[:4].tolist() == ["A", "B", "A", "B"]
    assert_allclose(result.residues.psi_deg, classify_lines(chain).residues.psi_deg, atol=1e-6)


def test_a_d_protein_gets_the_verdicts_of_its_mirror_image(chain_lines, move, classify_lines):
    names = {"PRO": "DPR", "VAL": "DVA", "ILE": "DIL", "GLY": "GLY", "SER": "ZZZ"}
    lines = chain_lines("E")
    inverted = move(lines, lambda x, y, z: (-x, y, z))
    left = classify_lines(lines).residues
    right = classify_lines(x[:17] + names.get(x[17:20], "DAL") + x[20:] for x in inverted).residues
    assert_array_equal(right.mirrored, left.resname != "GLY")
    assert_array_equal(right.category, left.category)
    assert_allclose(right.phi_deg, -left.phi_deg)
    assert_allclose(right.percentile[right.mirrored], left.percentile[right.mirrored])
    # Under their L names the inverted residues are a mistake, which mirroring would hide.
    assert classify_lines(inverted).totals.outliers_percent > 40


def test_modified_residues_are_judged_but_not_counted(chain_lines, put, classify_lines):
    result = classify_lines(put(chain_lines("E"), 17, "PHD", [35]))
    assert row(result, 35)["verdict"] == "outlier"
    totals = result.totals
    assert (totals.judged, totals.outliers, totals.modified_outliers) == (95, 1, 1)


def test_cis_and_twisted_peptides_are_flagged(chain, put, two_conformers, classify_lines):
    residues = classify_lines(chain).residues
    cis = residues.resseq[residues.category == "cis-Pro"].tolist()
    assert cis
    mutant = classify_lines(put(chain, 17, "ALA", cis))
    assert mutant.odd_peptides.resseq.tolist() == cis
    assert (mutant.totals.cis_nonproline, mutant.totals.cis_proline) == (len(cis), 0)
    flipped = classify_lines(two_conformers(0.9)).odd_peptides
    assert "twisted" in flipped.peptide
    assert set(flipped.resseq) <= {10, 11}


def test_categories_take_precedence_as_in_molprobity():
    names = ["GLY", "PRO", "PRO", "VAL", "ILE", "MSE", "HSD", "HYP"]
    following = ["PRO", "PRO", "ALA", "PRO", "GLY", "ALA", "CPRO", "GLY"]
    cis = [True, False, True, False, True, False, False, False]
    assert " ".join(categorize(names, following, cis)) == (
        "Gly trans-Pro cis-Pro pre-Pro Ile/Val general pre-Pro trans-Pro"
    )


def test_an_ensemble_gives_each_residues_share_of_outliers(chain_lines, put, classify_lines):
    models = [[*put(chain_lines(name), 21, "A"), "ENDMDL"] for name in "DEEG"]
    result = classify_lines([line for model in models for line in model], all_models=True)
    shares = [row(result, resseq)["outlier_share"] for resseq in (1, 10, 32, 33)]
    assert shares == [None, 0, 0.5, 0.25]


def test_one_chain_keeps_the_sheets_that_it_shares(example, chain, classify_lines):
    one = classify(EXAMPLE, chain="D").residues
    assert_array_equal(one.ss, example.residues.ss[:98])
    assert np.sum(one.ss == "E") > np.sum(classify_lines(chain).residues.ss == "E")
    with pytest.raises(InputError, match="no protein chain Z: it has D, E"):
        classify(EXAMPLE, chain="Z")


def test_one_b_factor_a_residue_with_no_experiment_is_plddt(chain, put, classify_lines):
    predicted = put(put(chain, 60, " 91.50"), 60, " 42.00", range(9))
    assert classify_lines(predicted).predicted
    assert not classify_lines(chain).predicted
    cell = "CRYST1  105.700  105.700  171.600  90.00  90.00 120.00 P 31 2 1"
    assert not classify_lines([cell, *predicted]).predicted


def test_bare_angles_get_the_verdicts_of_the_structure(example):
    torsions = read_torsions(EXAMPLE)
    angles = np.column_stack([torsions.phi_deg, torsions.psi_deg])
    bare = classify(angles, category=torsions.category).residues
    for name in ("verdict", "kernel_verdict", "quantum", "p_rbf", "percentile"):
        assert_array_equal(getattr(bare, name), getattr(example.residues, name))


@given(st.integers(-179, 179), st.integers(-179, 179), st.integers(-2, 2))
def test_whole_turns_change_nothing(phi, psi, turns):
    first, second = classify([[phi, psi], [phi + 360 * turns, psi]]).residues.to_records()
    assert first | {"resseq": 2} == second


@pytest.mark.parametrize(
    ("angles", "category", "cause"),
    [
        ([[1, 2, 3]], None, r"shape \(n, 2\)"),
        ([[np.inf, 0]], None, "infinite"),
        (np.radians([[-60, -45], [-120, 130], [60, 40]]), None, "not radians"),
        ([[-60, -45]], "glycine", "not one of general"),
        (["a.pdb", "b.pdb"], None, "one path"),
    ],
)
def test_bad_angles_get_their_cause(angles, category, cause):
    with pytest.raises(InputError, match=cause):
        classify(angles, category=category)


def test_json_and_the_frame_hold_the_same_rows(example):
    records = json.loads(json_text(example.to_dict()))["residues"]
    for record, frame_row in zip(records, example.to_frame().to_dicts(), strict=True):
        del record["letter"], frame_row["source"]
        assert {name: None if v == "" else v for name, v in record.items()} == frame_row


def test_a_comparison_tells_fixed_from_removed(chain_lines, put, classify_lines):
    earlier = classify_lines(put(chain_lines("E"), 21, "A"))
    later = classify_lines(x for x in put(chain_lines("G"), 21, "A") if int(x[22:26]) != 36)
    groups = compare(later, earlier).groups()
    assert {name: found.resseq.tolist() for name, found in groups.items()} == {
        "fixed": [32],
        "new": [33],
        "remaining": [],
        "removed": [35],
    }


def test_a_renumbered_model_cannot_be_compared(chain, classify_lines):
    shifted = [f"{line[:22]}{int(line[22:26]) + 1:4}{line[26:]}" for line in chain]
    with pytest.raises(InputError, match="same chain ids and numbering"):
        compare(classify_lines(shifted), classify_lines(chain))


def test_classifying_imports_nothing_heavy():
    script = (
        "import sys; from qbiokernel.torsion import classify, EXAMPLE; classify(EXAMPLE).to_dict();"
        "print(*{'sklearn', 'scipy', 'numba', 'polars', 'matplotlib', 'httpx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
