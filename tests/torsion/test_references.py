"""Agreement with mkdssp, MolProbity and the wwPDB on real structures. Run with -s for figures."""

import gzip
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from qbiokernel.errors import InputError
from qbiokernel.torsion import CATEGORIES, classify, open_structure, parse_structure, top8000

RESIDUE = ["entry", "chain", "resseq", "icode"]


@pytest.fixture(scope="module")
def classified(data):
    """Each file's result with either conformer, or its error."""
    results = {}
    for path in sorted((data / "structures").iterdir()):
        structure = open_structure(path)
        try:
            results[path.name] = {c: classify(structure, conformer=c) for c in ("highest", "last")}
        except InputError as error:
            results[path.name] = str(error)
    return results


def table(classified, conformer, part="residues"):
    frames = [
        pl.DataFrame(getattr(result[conformer], part).public_columns()).with_columns(
            entry=pl.lit(entry)
        )
        for entry, result in classified.items()
        if not isinstance(result, str)
    ]
    return pl.concat(frames).fill_nan(None)


def apart(angle):
    return ((pl.col(angle) - pl.col(f"{angle}_right") + 180) % 360 - 180).abs()


def test_every_protein_is_classified_and_every_other_file_says_why_not(data, classified):
    files = pl.read_csv(data / "references" / "structures.tsv", separator="\t")
    for name, count in files.select("file", "protein_residues").iter_rows():
        if count == 0:
            assert "has no protein backbone" in classified[name]
        elif count is None:  # BinaryCIF, which has an mmCIF twin
            twin = classified[name[:4] + ".cif.gz"]["highest"].residues
            assert classified[name]["highest"].residues.ss.tolist() == twin.ss.tolist()
        else:
            assert len(classified[name]["highest"].residues) == count, name
    predicted = {n for n, r in classified.items() if not isinstance(r, str) and r["last"].predicted}
    assert predicted == set(files.filter(kind="predicted")["file"])


@pytest.fixture(scope="module")
def mkdssp(data):
    reference = pl.read_parquet(data / "references" / "dssp.parquet").filter(~pl.col("suspect"))
    return reference.cast({"resseq": pl.Int64}).fill_nan(None)


@pytest.mark.parametrize(("conformer", "floor"), [("highest", 0.997), ("last", 0.999)])
def test_states_agree_with_mkdssp(classified, mkdssp, conformer, floor):
    both = mkdssp.join(table(classified, conformer), on=RESIDUE, how="left")
    agree = both["ss"].eq_missing(both["ss_right"])
    print(f"\nDSSP, {conformer}: {agree.mean():.3%} of {len(agree):,}; {(~agree).sum()} differ")
    assert agree.mean() >= floor


@pytest.mark.parametrize("angle", ["phi", "psi"])
def test_angles_agree_with_mkdssp(classified, mkdssp, angle):
    both = mkdssp.join(table(classified, "last"), on=RESIDUE)
    worst = both.select(apart(angle).max()).item()
    print(f"\n{angle}: at most {worst:.3f}° apart in {len(both):,} residues")
    assert len(both) > 0.9999 * len(mkdssp)
    assert both[angle].is_null().equals(both[f"{angle}_right"].is_null())
    assert worst <= 0.1


def test_verdicts_agree_with_molprobity_on_every_conformer(data, classified):
    reference = pl.read_parquet(data / "references" / "ramalyze.parquet").with_row_index()
    others = table(classified, "highest", "alternates")
    ours = pl.concat([table(classified, "highest").select(others.columns), others])
    both = (
        reference.join(ours, on=[*RESIDUE, "resname"])
        .with_columns(distance=apart("phi") + apart("psi"))
        .filter(pl.col("distance") < 0.02)
        .sort("distance")
        .unique("index", keep="first")
    )
    theirs, mine = both["verdict"].str.to_lowercase(), both["verdict_right"]
    found = ((theirs == "outlier") & (mine == "outlier")).sum()
    outliers = (reference["verdict"].str.to_lowercase() == "outlier").sum()
    print(
        f"\nramalyze: {len(both):,} of {len(reference):,} matched, {(theirs != mine).sum()} differ;"
        f" {found} of {outliers} outliers found, of {(mine == 'outlier').sum()} called"
    )
    assert (theirs == mine).sum() >= 0.9995 * len(reference)
    assert found >= 0.98 * max(outliers, (mine == "outlier").sum())
    assert both["rama_class"].str.to_lowercase().equals(both["category"].str.to_lowercase())
    assert (both["score_percent"] - both["percentile"]).abs().max() < 0.1


def test_percentages_match_the_wwpdb_reports(data, classified):
    gaps = []
    for path in sorted((data / "references" / "wwpdb-validation").glob("*.xml.gz")):
        if (result := classified.get(f"{path.name[:4]}.cif.gz")) is None:
            continue
        report = ElementTree.fromstring(gzip.decompress(path.read_bytes()))
        verdicts = [
            residue.get("rama")
            for residue in report.iter("ModelledSubgroup")
            if residue.get("rama") and residue.get("altcode") in " A"
        ]
        totals = result["highest"].totals
        gaps += [
            totals.favored_percent - 100 * verdicts.count("Favored") / len(verdicts),
            totals.allowed_percent - 100 * verdicts.count("Allowed") / len(verdicts),
            totals.outliers_percent - float(report.find("Entry").get("percent-rama-outliers")),
        ]
    print(f"\nwwPDB: {len(gaps) // 3} reports, at most {np.abs(gaps).max():.2f} points apart")
    assert len(gaps) == 3 * 9
    assert np.abs(gaps).max() <= 0.5


def test_the_shipped_table_equals_the_published_grids(data):
    names = ["general", "gly", "ileval", "prepro", "transpro", "cispro"]
    for category, name in zip(CATEGORIES, names, strict=True):
        (path,) = (data / "top8000").glob(f"rama8000-{name}*.data")
        phi, psi, fraction = np.loadtxt(path, unpack=True)
        assert np.abs(top8000.judge(category, phi, psi)[0] - 100 * fraction).max() < 1e-4


def test_the_text_for_a_viewer_holds_the_residues_that_were_classified(data, classified):
    for name, result in classified.items():
        if not isinstance(result, str) and len(result["highest"].residues) < 1000:
            text = open_structure(data / "structures" / name).to_mmcif()
            again = classify(parse_structure(text.encode(), name)).residues
            assert again.places() == result["highest"].residues.places(), name
