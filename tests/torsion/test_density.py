import gzip
import shutil
import subprocess

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from qbiokernel.errors import InputError
from qbiokernel.torsion import EXAMPLE, classify
from qbiokernel.torsion.corpus import read_density
from qbiokernel.torsion.dataset import balanced_points
from qbiokernel.torsion.density import (
    Density,
    clean_mask,
    component_sizes,
    pixel_of,
    threshold_density,
)


@given(st.integers(0, 10**6))
def test_counts_are_numpys_histogram(seed):
    phi, psi = np.random.default_rng(seed).integers(-1800, 1800, (2, 500)) / 10
    expected = np.histogram2d(phi, psi, bins=np.arange(-180, 181))[0]
    np.testing.assert_array_equal(Density.of(phi, psi).total, expected)


def test_180_degrees_is_minus_180_and_undefined_angles_are_left_out():
    total = Density.of([180, -180, 540, np.nan], [180, -180, -180, 0]).total
    assert total[0, 0] == total.sum() == 3


def test_the_threshold_is_a_share_of_all_residues():
    assert threshold_density(np.array([0, 1, 2, 7]), 0.2).tolist() == [False, False, True, True]


@given(st.integers(0, 10**6), st.integers(0, 29), st.integers(0, 29))
def test_regions_are_scipys_wherever_the_torus_is_cut(seed, down, across):
    mask = np.pad(np.random.default_rng(seed).random((28, 28)) < 0.55, 1)
    labels = ndimage.label(mask)[0]
    expected = np.bincount(labels.ravel())[labels] * mask
    sizes = component_sizes(np.roll(mask, (down, across), (0, 1)))
    np.testing.assert_array_equal(sizes, np.roll(expected, (down, across), (0, 1)))


def test_small_islands_and_holes_go_but_one_split_over_four_corners_stays():
    wanted = np.zeros((360, 360), bool)
    wanted[100:200, 100:200] = True
    wanted[np.ix_(range(-5, 5), range(-5, 5))] = True
    noisy = wanted.copy()
    noisy[150:159, 150:161], noisy[300:309, 50:61] = False, True
    np.testing.assert_array_equal(clean_mask(noisy, 100), wanted)


def test_the_balanced_points_are_distinct_seeded_and_labelled_by_the_mask():
    radians, allowed = balanced_points(seed=3)
    pixels = pixel_of(*np.degrees(radians).T)
    assert (len(set(pixels)), allowed.sum()) == (10_000, 5000)
    np.testing.assert_array_equal(Density.shipped().allowed().ravel()[pixels], allowed)
    np.testing.assert_array_equal(balanced_points(seed=3)[0], radians)
    assert not np.array_equal(balanced_points(seed=4)[0], radians)


def test_too_few_residues_to_learn_from_are_refused():
    with pytest.raises(InputError, match="use more residues"):
        balanced_points(read_density(EXAMPLE).allowed())


def test_the_shipped_density_is_the_corpus(data):
    counted = read_density(data / "torsions.parquet")
    assert counted.counts.sum() == 4_221_556
    np.testing.assert_array_equal(counted.counts, Density.shipped().counts)


def test_a_dssp_file_counts_as_its_structure_does(data, tmp_path):
    if not shutil.which("mkdssp"):
        pytest.skip("needs mkdssp")
    entry = data / "structures/1igy.cif.gz"  # cis-prolines, bridged cysteines and four chains
    text = subprocess.check_output(["mkdssp", "--output-format", "dssp", entry])
    (tmp_path / "a.DSSP.gz").write_bytes(gzip.compress(text))
    ours, theirs = read_density(entry), read_density(tmp_path / "a.DSSP.gz")
    assert theirs.to_dict()["categories"] == ours.to_dict()["categories"]
    # Rounding to 0.1° moves one angle in twenty into the next pixel.
    assert np.minimum(ours.counts, theirs.counts).sum() > 0.85 * ours.counts.sum()
    (tmp_path / "cut.dssp").write_bytes(text[: text.rindex(b"360.0")])
    with pytest.raises(InputError, match="cut-off"):
        read_density(tmp_path / "cut.dssp")


def test_the_table_that_classify_writes_counts_by_category(tmp_path):
    classify(EXAMPLE).to_frame().write_csv(tmp_path / "a.csv")
    counted = read_density(tmp_path / "a.csv").to_dict()
    assert counted["categories"] == read_density(EXAMPLE).to_dict()["categories"]


def test_a_spreadsheets_table_reads_as_a_clean_one(tmp_path):
    text = "My angles\r\nSet;Phi (deg);PSI\r\na;-60,5;-45,2\r\n\r\na;360,0;12,0\r\nb;200,5;1,0\r\n"
    (tmp_path / "a.csv").write_text(text)
    counts = read_density(tmp_path / "a.csv").to_frame().select("phi", "psi", "count").rows()
    assert counts == [(-159.5, 1.5, 1), (-60.5, -45.5, 1)]
    assert read_density(tmp_path / "a.csv", {"set": "b"}).counts.sum() == 1


@pytest.mark.parametrize(
    ("phi", "message"), [([-1.0, 2.5], "look like radians"), ([-60.0, 999.9], "line 3: 999.9")]
)
def test_a_table_that_is_not_in_degrees_is_refused(tmp_path, phi, message):
    pl.DataFrame({"phi": phi, "psi": [1.0, -3.0]}).write_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match=message):
        read_density(tmp_path / "a.csv")
