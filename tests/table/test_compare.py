import json
import re

import numpy as np
import polars as pl
import pytest
from scipy.stats import t as student
from sklearn.datasets import load_breast_cancer
from sklearn.metrics.pairwise import rbf_kernel

from qbiokernel.table import Columns, Comparison, compare
from qbiokernel.table.candidates import FAMILIES, candidates
from qbiokernel.table.dataset import read_dataset
from qbiokernel.table.folds import split
from qbiokernel.table.preparation import Preparation

QUICK = {"folds": 3, "repeats": 1}


@pytest.fixture(scope="module")
def cancer():
    X, y = load_breast_cancer(return_X_y=True)
    return pl.DataFrame(X).with_columns(diagnosis=y)


def test_the_best_quantum_kernel_separates_breast_cancers(cancer):
    comparison = compare(cancer, "diagnosis", repeats=1)
    assert comparison.estimate("best quantum", "auc").mean >= 0.99
    assert comparison.verdict == "no difference"
    assert "unentangled and cheap to compute classically" in comparison.answer


def test_shuffled_labels_show_no_signal(cancer):
    shuffled = cancer.with_columns(pl.col("diagnosis").shuffle(seed=0))
    assert compare(shuffled, "diagnosis", **QUICK).answer.startswith("No signal")


def test_labels_made_to_suit_the_zz_kernel_get_a_yes():
    # Huang and others' construction: the function that is simple for Q and hard for C.
    X = np.random.default_rng(0).normal(size=(500, 3))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    values, vectors = np.linalg.eigh(candidates("zz", 3, 8)[-1].kernel(X))
    root = vectors * np.sqrt(values.clip(0)) @ vectors.T
    hardness = root @ np.linalg.solve(rbf_kernel(X, gamma=0.5) + np.eye(500), root)
    f = root @ np.linalg.eigh(hardness)[1][:, -1]
    comparison = compare(pl.DataFrame(X).with_columns(y=f > np.median(f)), "y", repeats=1)
    assert re.search("^Yes: .* zz, is entangled", comparison.answer)


def test_no_test_row_or_its_patient_reaches_preparation_or_tuning(monkeypatch):
    # Each patient's rows are alike and the labels are random, so only a leak could score.
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(30), 4)
    X = rng.normal(size=(30, 4))[person] + rng.normal(scale=0.01, size=(120, 4))
    table = pl.DataFrame(X).with_columns(home=person, y=person % 2)
    seen, learn = [], Preparation.learn
    monkeypatch.setattr(Preparation, "learn", lambda c: seen.append(c.numbers[:, 0]) or learn(c))

    comparison = compare(table, "y", group="home", **QUICK)
    assert comparison.verdict == "no signal"
    folds = split(read_dataset(table, "y", "home"), 3, seed=0)
    for (_, test), calls in zip(folds, np.split(np.arange(len(seen)), 3), strict=True):
        assert not any(np.isin(seen[call], X[test, 0]).any() for call in calls)


def test_copies_of_a_row_are_never_on_both_sides():
    rng = np.random.default_rng(0)
    once = pl.DataFrame(rng.normal(size=(60, 5))).with_columns(y=rng.integers(2, size=60))
    comparison = compare(pl.concat([once] * 3), "y", **QUICK)
    assert comparison.verdict == "no signal"
    assert comparison.notes == ["Rows that copy another's features, and were kept with it: 120."]


def test_cases_that_are_equal_by_chance_stay_apart():
    answers = np.random.default_rng(0).integers(2, size=(200, 3))
    data = read_dataset(pl.DataFrame(answers).with_columns(y=answers[:, 0]), "y")
    assert (len(set(data.groups)), data.notes) == (200, [])


def test_folds_hold_every_row_once_and_the_classes_in_proportion(clinic):
    data = read_dataset(clinic, "outcome")
    folds = split(data, 5, seed=0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(90))
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(90))
        assert np.unique_counts(data.labels[test]).counts.tolist() == [6, 12]


def test_the_unentangled_kernel_sees_the_distances_that_rbf_sees():
    X = np.random.default_rng(0).normal(size=(50, 100)) * np.geomspace(0.01, 3, 100)
    quantum, classical = (candidates(name, 100, 8)[0] for name in ("fidelity", "rbf"))
    np.testing.assert_allclose(quantum.fitted(X)(X), classical.fitted(X)(X), atol=0.005)


def test_every_kernel_but_the_linear_one_gets_as_many_settings():
    for features in (3, 30, 500):
        sizes = {name: len(candidates(name, features, 8)) for name in FAMILIES["all"]}
        assert sizes.pop("linear") <= 2
        assert set(sizes.values()) == {8}
    assert {each.components for each in candidates("zz", 30, 5)} == {5}


def made_up(winner, gain):
    rng = np.random.default_rng(0)
    rows = [
        {"kernel": name, "repeat": 1, "fold": fold, "inner_score": float(name in (winner, "rbf"))}
        | {"auc": rng.normal(0.8 + gain * (name == winner) + 0.05 * (name == "linear"), 0.005)}
        for name in FAMILIES["all"]
        for fold in range(5)
    ]
    return Comparison.of(rows, "table", Columns("y", None), {}, "auc", 5, [])


@pytest.mark.parametrize(
    ("winner", "gain", "words"),
    [
        ("fidelity", 0.1, "^Yes: .* fidelity, is unentangled and cheap"),
        ("zz", 0.1, "^Yes: .* zz, is entangled"),
        ("zz", 0.0, "^No: .* do not clearly differ"),
        ("zz", -0.1, "^No: .* is worse"),
    ],
)
def test_the_answer_follows_the_corrected_test_of_the_inner_winners(winner, gain, words):
    comparison = made_up(winner, gain)
    assert re.search(words, comparison.answer)
    assert comparison.choices("best classical") == {"rbf": 5}  # though linear tests higher
    gaps = comparison.fold_scores(winner, "auc") - comparison.fold_scores("rbf", "auc")
    statistic = gaps.mean() / np.sqrt((1 / 5 + 1 / 4) * gaps.var(ddof=1))
    assert comparison.difference.p_value == pytest.approx(2 * student.sf(abs(statistic), 4))


def test_the_command_prints_exports_and_draws(cli, clinic, tmp_path):
    file, plot = tmp_path / "clinic.xlsx", tmp_path / "scores.svg"
    three = pl.when(pl.col("marker") < -0.5).then(pl.lit("$low$")).otherwise("outcome")
    clinic.with_columns(pl.col("age").fill_nan(None), outcome=three).write_excel(file)
    command = ("table", "compare", file, "--label", "outcome", "--folds", 3, "--repeats", 1)
    command += ("--metric", "accuracy")
    run = cli(*command, "--plot", plot)
    assert (run.status, run.err) == (0, "Left out: SampleID (an id), site (constant).\n")
    assert "best quantum" in plot.read_text()

    result = json.loads(cli(*command, "--format", "json").out)
    assert result["answer"] in " ".join(run.out.split())
    folds = pl.DataFrame(result["folds"])
    assert folds.height == 9 * 3
    mean = folds.filter(kernel="best quantum")["mcc"].mean()
    assert result["kernels"]["best quantum"]["mcc"]["mean"] == pytest.approx(mean)
    assert mean > 0.6
