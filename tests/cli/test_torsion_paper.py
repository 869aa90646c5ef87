import io
import json

import numpy as np
import polars as pl
import pytest

from qbiokernel.torsion import EXAMPLE
from qbiokernel.torsion.density import Density

MAGIC = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}


def test_benchmark_prints_our_figures_beside_the_papers(cli, tmp_path):
    arguments = ("torsion", "benchmark", "--seeds", 2, "--kernel", "quantum", "--kernel", "poly2")
    run = cli(*arguments, "--plot", tmp_path / "b.svg")
    assert run.status == 0
    assert "97.97 ± 0.22" in run.out
    assert "quantum − poly2" in run.out
    rows = pl.read_csv(io.StringIO(cli(*arguments, "--format", "csv").out))
    assert rows.columns[:5] == ["kernel", "accuracy", "accuracy_sd", "mcc", "mcc_sd"]
    assert f"{100 * rows['accuracy'][0]:.2f} ±" in run.out


@pytest.mark.parametrize("format", MAGIC)
def test_sample_writes_its_points_and_a_picture(cli, tmp_path, format):
    table, plot = tmp_path / "s.csv", tmp_path / f"s.{format}"
    assert cli("torsion", "sample", "-n", 7, "--seed", 2, "-o", table, "--plot", plot).status == 0
    points = json.loads(cli("torsion", "sample", "-n", 7, "--seed", 2, "--format", "json").out)
    assert pl.read_csv(table)["phi"].to_list() == points["points"]["phi"]
    assert plot.read_bytes().startswith(MAGIC[format])


def test_map_draws_by_default_but_not_over_an_earlier_picture(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("torsion", "map").status == 0
    assert (tmp_path / "torsion-map.png").read_bytes().startswith(MAGIC["png"])
    assert cli("torsion", "map").status == 2


def test_densities_merge_and_a_bad_input_does_not_stop_the_rest(cli, tmp_path):
    first, both, bad = tmp_path / "a.density", tmp_path / "b.density", tmp_path / "bad.pdb"
    bad.write_text("nothing")
    assert cli("torsion", "density", EXAMPLE, "-o", first, "--credit", "1TII").status == 0
    run = cli("torsion", "density", first, bad, EXAMPLE, "-o", both, "--jobs", 1)
    assert (run.status, run.err.count("bad.pdb")) == (1, 1)
    np.testing.assert_array_equal(Density.load(both).counts, 2 * Density.load(first).counts)
    assert Density.load(both).credit == "1TII"
    assert "also an input" in cli("torsion", "density", first, "-o", first).err


def test_a_users_own_angles_train_a_model_that_classify_uses(cli, tmp_path):
    phi, psi = np.random.default_rng(0).normal(60, 12, (2, 20_000))  # a world of left-handed helix
    pl.DataFrame({"phi": phi, "psi": psi, "category": "general"}).write_csv(tmp_path / "a.csv")
    model = tmp_path / "mine.model"
    assert "models: general." in cli("torsion", "train", tmp_path / "a.csv", "-o", model).out
    run = cli("torsion", "classify", EXAMPLE, "--model", model, "--format", "csv")
    helix = pl.read_csv(io.StringIO(run.out)).filter(ss="H", category="general")
    assert set(helix["quantum"]) == {"disallowed"}
    assert set(helix["kernel_verdict"]) == {"outlier"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("benchmark", "--kernel", "magic"), 1, "choose from linear"),
        (("benchmark", "missing.density"), 1, "cannot read"),
        (("sample", "--model", EXAMPLE), 1, "not a qbiokernel torsion model"),
        (("sample", "--plot", "a.bmp"), 2, ".png"),
        (("sample", "-o", "no/such/folder.csv"), 1, "does not exist"),
    ],
)
def test_mistakes_get_a_message_and_a_status(cli, arguments, status, message):
    run = cli("torsion", *arguments)
    assert (run.status, run.out) == (status, "")
    assert message in run.err


def test_the_name_of_the_output_chooses_its_format_or_is_refused(cli, tmp_path):
    assert cli("torsion", "sample", "-n", 7, "-o", tmp_path / "points.PARQUET").status == 0
    assert len(pl.read_parquet(tmp_path / "points.PARQUET")) == 7
    refused = cli("torsion", "sample", "-o", tmp_path / "points.xlsx")
    assert (refused.status, ".xlsx" in refused.err) == (2, True)
    assert not (tmp_path / "points.xlsx").exists()
