import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qbiokernel.errors import InputError
from qbiokernel.table.dataset import read_dataset
from qbiokernel.table.preparation import Cells, Preparation

ROW = pl.int_range(pl.len())


def test_ids_and_constants_are_left_out_and_named(clinic):
    table = clinic.with_columns(
        n=ROW + 1,
        remark=pl.format("seen on day {}", ROW),
        lipid=ROW % 7,
        patient=pl.Series(["yes", "no"] * 45),
        sample=ROW * 7 % 90 / 4,
    )
    data = read_dataset(table, "OUTCOME", ignore=["Age"])
    assert data.columns.numbers == ["marker", "platelets", "lipid", "sample"]
    assert data.columns.texts == ["smoker", "patient"]
    assert data.columns.ids == ["SampleID", "n", "remark"]
    assert "age (as asked), SampleID (an id), site (constant), n (a row number)" in data.notes[0]
    assert "n" in read_dataset(table, "outcome", keep=["n"]).columns.numbers


def test_repeated_patients_are_grouped_unasked(clinic):
    table = clinic.with_columns(patient_id=ROW // 2)
    data = read_dataset(table, "outcome")
    assert (data.columns.group, len(set(data.groups))) == ("patient_id", 45)
    assert "same patient_id were kept together" in data.notes[-1]
    assert read_dataset(table, "outcome", ignore=["patient_id"]).columns.group is None


def test_slips_of_typing_make_no_new_class_but_genotypes_stay_apart(clinic):
    labels = pl.Series([None, "Ill", "ill.", *["ill", "AA", "Aa"] * 29])
    data = read_dataset(clinic.with_columns(outcome=labels), "outcome")
    assert_array_equal(np.unique(data.labels, return_counts=True)[1], [29, 29, 31])
    assert data.labels[0] == "ill"
    assert "want of a label: 1." in data.notes[-1]


def test_numbers_that_start_after_many_empty_cells_are_numbers():
    text = "late,x,y\n" + "".join(
        f"{i / 7 if i > 1100 else ''},{i % 5},{i % 2}\n" for i in range(1200)
    )
    assert read_dataset(text.encode(), "y").columns.numbers == ["late", "x"]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"outcome": pl.lit("ill")}, {}, "has 1 different value,"),
        ({"outcome": pl.col("marker")}, {}, "from 2 to 30 classes"),
        ({"outcome": pl.Series(["a", "b"] * 44 + ["a", "x"])}, {}, "row 90: the class 'x' has"),
        ({}, {"group": "smoker"}, "only 2 smoker groups"),
        ({}, {"group": "age"}, "has no 'age': every row needs"),
        ({"dose": pl.format("{} mg", ROW)}, {}, "row 1, column 'dose': '0 mg' is not a plain"),
        ({"chr": pl.Series(["1", "2", "X"] * 30)}, {}, "row 3, column 'chr': 'X' .* --categorical"),
        ({}, {"ignore": ["marker", "platelets", "age", "smoker"]}, "no column to learn from"),
        ({}, {"ignore": ["markr"]}, "is it 'marker'"),
    ],
)
def test_an_unusable_table_is_refused_with_the_cause(clinic, change, options, message):
    with pytest.raises(InputError, match=message):
        read_dataset(clinic.with_columns(**change), "outcome", **options)


def test_preparation_equals_scikit_learns_pipeline_on_unseen_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 6)) @ rng.normal(size=(6, 6)) + 50
    X[rng.random(X.shape) < 0.01] = np.nan
    cells = Cells(X, np.empty((300, 0), str))
    known = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), PCA(3)).fit(X[:200])
    preparation = Preparation.learn(cells[:200])
    assert_allclose(preparation(cells[200:]), known[:2].transform(X[200:]), atol=1e-9)
    spread = np.sqrt(known.transform(X[:200]).var(axis=0).mean())
    reduced = preparation.reduced(cells[:200], 3)
    assert_allclose(reduced(cells[200:]), known.transform(X[200:]) / spread, atol=1e-9)


def test_dates_that_a_spreadsheet_turned_into_numbers_are_left_out(clinic):
    days = np.random.default_rng(0).integers(45_000, 45_400, clinic.height)
    columns = read_dataset(clinic.with_columns(visit_date=days), "outcome").columns
    assert columns.left_out["visit_date"] == "a date"
