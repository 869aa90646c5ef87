from functools import partial
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from scipy.stats import chisquare

from qbiokernel.errors import LimitError
from qbiokernel.torsion import CATEGORIES, classify
from qbiokernel.torsion.benchmark import run_benchmark
from qbiokernel.torsion.corpus import read_density
from qbiokernel.torsion.density import Density, pixel_of
from qbiokernel.torsion.models import TorsionModels
from qbiokernel.torsion.residue_regions import favored_cells, regions, well_ordered
from qbiokernel.torsion.sampler import probe, sample, score_grid
from qbiokernel.torsion.training import train


def test_table_1_is_reproduced_over_ten_seeds():
    result = run_benchmark(kernels=["linear", "poly2", "quantum"])
    linear, poly2, quantum = result.rows()
    assert len(result.trials["quantum"]) == 10
    assert quantum["accuracy"] >= 0.975
    assert quantum["mcc"] >= 0.95
    assert abs(poly2["accuracy"] - quantum["accuracy"]) <= 0.007
    assert 0.72 <= linear["accuracy"] <= 0.82


def test_the_shipped_models_allow_helix_and_strand_but_not_the_clash_at_zero():
    scores = probe([-63, -120, 0], [-43, 130, 0]).scores
    for answer in (scores.empirical, scores.rbf, scores.quantum, scores.p_quantum > 0.5):
        assert answer.tolist() == [True, True, False]


def test_training_on_the_corpus_gives_the_shipped_models(data):
    culled = partial(read_density, data / "torsions.parquet", {"source": "dssp_culled"})
    ordered = culled(favored_cells(culled()))
    models, shipped = train(Density.shipped(), residue_density=ordered), TorsionModels.shipped()
    grid, expected = score_grid(models), score_grid(shipped).scores
    for name in ("empirical", "rbf", "quantum"):
        assert np.mean(getattr(grid.scores, name) == getattr(expected, name)) > 0.999
    for category in CATEGORIES:
        verdicts = (m.verdict(category, grid.phi_deg, grid.psi_deg) for m in (models, shipped))
        assert np.mean(np.equal(*verdicts)) > 0.999


def test_the_residue_aware_models_agree_with_molprobity(data):
    known = pl.read_parquet(data / "references/ramalyze.parquet")
    names = {name.lower(): name for name in CATEGORIES} | {
        "glycine": "Gly",
        "isoleucine or valine": "Ile/Val",
        **{f"{kind}-proline": f"{kind}-Pro" for kind in ("pre", "cis", "trans")},
    }
    category = known["rama_class"].str.to_lowercase().replace_strict(names).to_numpy()
    residues = classify(known.select("phi", "psi").to_numpy(), category=category).residues
    ours, theirs = residues.kernel_verdict, known["verdict"].str.to_lowercase().to_numpy()
    agreement = np.mean(ours == theirs)
    found, right = (
        np.mean(a[b == "outlier"] == "outlier") for a, b in permutations([ours, theirs])
    )
    print(f"{agreement:.2%} of {len(ours):,} agree; outliers: {found:.0%} found, {right:.0%} right")
    assert agreement >= 0.99


@pytest.mark.parametrize("residues", [500, 50_000])
def test_a_region_holds_its_share_of_residues_that_it_has_not_seen(residues):
    rng = np.random.default_rng(0)
    seen, unseen = rng.normal(170, 15, (2, residues)), rng.normal(170, 15, (2, 50_000))
    region, _ = regions(Density.of(*seen, "general"))["general"]
    assert region.ravel()[pixel_of(*unseen)].mean() == pytest.approx(0.98, abs=0.012)


def test_an_odd_residue_counts_as_well_ordered_but_its_neighbours_do_not():
    cells = np.array([0, 0, 0, 0, 1, 0, 0, 0, 0, 0])
    assert well_ordered(cells, np.array([True, False])).nonzero()[0].tolist() == [0, 4, 8, 9]


def test_samples_follow_the_cleaned_density_and_the_seed():
    models, points = TorsionModels.shipped(), sample(20_000, seed=1)
    assert points.scores.empirical.all()
    expected = (models.counts * models.mask).reshape(2, 180, 4, 90).sum(axis=(1, 3)).ravel()
    drawn = Density.of(points.phi_deg, points.psi_deg).total.reshape(2, 180, 4, 90).sum(axis=(1, 3))
    assert chisquare(drawn.ravel(), 20_000 * expected / expected.sum()).pvalue > 0.01
    assert sample(9, seed=1).to_dict() == sample(9, seed=1).to_dict() != sample(9, 2).to_dict()
    with pytest.raises(LimitError):
        sample(10**9)
