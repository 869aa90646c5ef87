import io
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from qbiokernel.errors import InputError
from qbiokernel.table import fit, load_model, predict, training


@pytest.fixture(scope="module")
def stored(clinic, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "clinic.model"
    fit(clinic[:60], "outcome", kernel="zz", qubits=5).save(path)
    return path


def test_a_stored_model_predicts_unseen_rows(new_patients, stored):
    rows = predict(new_patients, stored).rows
    assert rows.columns[:5] == ["line", "SampleID", "outcome", "prediction", "confidence"]
    assert (rows["prediction"] == rows["outcome"]).mean() > 0.9
    assert_allclose(rows["p_ill"] + rows["p_well"], 1)
    assert ((rows["p_ill"] > 0.5) == (rows["prediction"] == "ill")).all()


def test_columns_are_matched_by_name_and_rows_do_not_affect_each_other(clinic, stored):
    known = predict(clinic, stored).rows["p_ill"]
    other = clinic.select(reversed(clinic.columns)).rename(str.upper).drop("SAMPLEID", "OUTCOME")
    other = other.with_columns(pl.col("SMOKER").str.to_titlecase(), extra=1)
    text = other.write_csv(separator=";", decimal_comma=True).encode()
    assert_allclose(predict(text, stored).rows["p_ill"], known)
    assert_allclose(predict(clinic[7], stored).rows["p_ill"], known[7])
    with pytest.raises(InputError, match="no column 'age'"):
        predict(clinic.drop("age"), stored)


def test_new_categories_and_empty_rows_are_reported(stored):
    text = b"SampleID,marker,platelets,age,smoker\na,3.5,250000,,pipe\nb,,,,\nc,0.1,250000,50,yes\n"
    predictions = predict(text, stored)
    assert predictions.rows["prediction"].to_list() == ["ill", None, "well"]
    assert "smoker was not seen in training, such as 'pipe'" in predictions.notes[0]
    assert "no prediction: 1" in predictions.notes[1]


@pytest.mark.parametrize("kernel", ["all", "quantum"])
def test_without_a_label_a_detector_learns_the_normal_rows(kernel):
    X, benign = load_breast_cancer(return_X_y=True)
    unseen = ~(benign.astype(bool) & (np.arange(len(X)) % 2 == 0))
    rows = predict(pl.DataFrame(X[unseen]), fit(pl.DataFrame(X[~unseen]), kernel=kernel)).rows
    assert roc_auc_score(1 - benign[unseen], rows["anomaly"]) > 0.93
    assert rows["flagged"].to_numpy()[benign[unseen] == 1].mean() < 0.12
    assert (rows["flagged"] == (rows["anomaly"] > 0)).all()


def test_tuning_by_auc_does_not_pick_a_model_that_ranks_well_and_labels_badly():
    X, y = load_breast_cancer(return_X_y=True)
    cancer = pl.DataFrame(X).with_columns(y=y.astype(str))
    shuffled = cancer.sample(fraction=1, shuffle=True, seed=4)  # AUC alone gets 0.54 here
    rows = predict(shuffled[100:], fit(shuffled[:100], "y")).rows
    assert balanced_accuracy_score(rows["y"], rows["prediction"]) > 0.9


def test_100_000_rows_fit_without_a_gram_matrix(monkeypatch):
    monkeypatch.setattr(training, "TUNING_ROWS", 300)
    X = np.random.default_rng(0).normal(size=(100_000, 3))
    table = pl.DataFrame(X).with_columns(y=np.linalg.norm(X, axis=1) > 1.5)
    tracemalloc.start()
    model = fit(table, "y", kernel="fidelity")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.training["rows"] == 100_000
    assert peak < 400e6  # the matrix would take 80e9
    rows = predict(table[:2000], model).rows
    assert (rows["prediction"] == rows["y"]).mean() > 0.97


def test_a_model_whose_parts_do_not_fit_is_refused(stored, tmp_path):
    model = load_model(stored)
    replace(model, columns=replace(model.columns, texts=[])).save(tmp_path / "bad.model")
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "bad.model")


def test_the_commands_give_what_python_gives(cli, clinic, tmp_path):
    file, model = tmp_path / "clinic.parquet", tmp_path / "clinic.model"
    clinic.write_parquet(file)
    run = cli("table", "fit", file, "--label", "outcome", "--kernel", "rbf", "-o", model)
    assert "A classifier of outcome, from 90 rows" in run.out
    run = cli("table", "predict", file, "--model", model, "--format", "csv")
    known = predict(clinic, fit(clinic, "outcome", kernel="rbf")).rows
    assert_frame_equal(pl.read_csv(io.StringIO(run.out)), known, check_dtypes=False)
    assert "90 rows, predicted as" in cli("table", "predict", file, "--model", model).out

    assert "An anomaly detector" in cli("table", "fit", file, "-o", model).out
    assert "of 90 rows flagged" in cli("table", "predict", file, "--model", model).out
    run = cli("table", "fit", file, "-o", file)
    assert (run.status, "is also an input" in run.err) == (1, True)


def test_predicting_does_not_import_scikit_learn(clinic, stored, tmp_path):
    clinic.write_csv(tmp_path / "new.csv")
    script = (
        "import sys; from qbiokernel.table import predict; predict(*sys.argv[1:]);"
        "assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "new.csv", stored], check=True)


@pytest.mark.parametrize("names", ["abc", ["marker", "platelets", 3]])
def test_a_model_whose_column_names_are_no_list_of_text_is_refused(stored, names, tmp_path):
    model = load_model(stored)
    replace(model, columns=replace(model.columns, numbers=names)).save(tmp_path / "bad.model")
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "bad.model")
