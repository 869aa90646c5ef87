import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris

from qbiokernel import KernelOneClassSVM, KernelSVC, load, save, storage
from qbiokernel.errors import InputError, LimitError, NotFittedError
from qbiokernel.kernels import AngleDistanceKernel, PolynomialKernel, QubitEncoding

X, CODES = load_iris(return_X_y=True)
Y = np.array(["setosa", "versicolor", "virginica"], dtype=object)[CODES]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "iris.model"
    save(KernelSVC(probability=True).fit(X, Y), path, credit="Fisher 1936")
    return path


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


@pytest.mark.parametrize(
    ("estimator", "rows"),
    [
        (KernelSVC(PolynomialKernel(), probability=True), X),
        (KernelSVC(AngleDistanceKernel(QubitEncoding(np.ones(4)), normal_label="setosa")), X),
        (KernelSVC("precomputed"), X @ X.T),
        (KernelOneClassSVM(AngleDistanceKernel(angle="reference", reference=X[0]), 0.1), X),
    ],
    ids=["polynomial", "angle-distance", "precomputed", "one class"],
)
def test_a_loaded_model_answers_exactly_as_the_estimator(estimator, rows, tmp_path):
    save(estimator.fit(rows, Y), tmp_path / "m.model")
    model = load(tmp_path / "m.model")
    for method in ("predict", "decision_function", "predict_proba", "score_samples"):
        if hasattr(estimator, method):
            ours, theirs = getattr(model, method)(rows), getattr(estimator, method)(rows)
            np.testing.assert_array_equal(ours, theirs)


def test_a_stored_model_predicts_without_scikit_learn(saved):
    program = (
        "import sys, qbiokernel; model = qbiokernel.load(sys.argv[1]);"
        "print(*model.predict([[5, 3.4, 1.5, 0.2]]), 'sklearn' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", program, saved], text=True)
    assert output.split() == ["setosa", "False"]


def test_the_file_is_json_and_arrays(saved):
    with zipfile.ZipFile(saved) as archive:
        manifest = json.loads(archive.read("qbiokernel.json"))
    assert (manifest["format"], manifest["content"]["dict"]["credit"]) == (1, "Fisher 1936")
    with np.load(saved, allow_pickle=False) as arrays:
        assert all(arrays[name].size for name in arrays if name.isdecimal())


def test_what_cannot_be_saved_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "m.model"
    path.write_text("old")
    with pytest.raises(NotFittedError):
        save(KernelSVC(), path)
    with pytest.raises(InputError, match="arrays and JSON"):
        save(KernelSVC(lambda A, B: A @ B.T).fit(X, Y), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format": 1', b'"format": 2', "format version 2.*upgrade"),
        (b'"kind": "model"', b'"kind": "torsion density"', "is a torsion density file"),
        (b"RBFKernel", b"user.Mine", "needs the class Mine"),
        (b'"support_vectors_"', b'"other"', "damaged"),
        (b'"scale_": ', b'"scale_": "x", "other": ', "damaged"),
        (b'"scale_": ', b'"scale_": NaN, "other": ', "damaged"),
        (b'"temperature_": ', b'"temperature_": -', "damaged"),
        (b'"feature_names_in_": null', b'"feature_names_in_": 1', "damaged"),
    ],
)
def test_a_file_of_another_version_or_kind_is_named_so(saved, tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load(rewritten(saved, tmp_path / "m", lambda name, raw: raw.replace(old, new)))


def test_a_pickled_or_oversized_array_is_refused(saved, tmp_path):
    pickled, huge = io.BytesIO(), io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(huge, header)
    for array in (pickled.getvalue(), huge.getvalue()):
        path = rewritten(saved, tmp_path / "m", lambda n, raw, a=array: a if n == "0.npy" else raw)
        with pytest.raises(InputError, match="damaged"):
            load(path)


def test_a_file_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(storage, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(LimitError):
        load(saved)


@given(st.floats(0, 0.99))
def test_a_cut_off_file_gets_a_clear_error(saved, share):
    raw = saved.read_bytes()
    saved.with_name("cut").write_bytes(raw[: int(share * len(raw))])
    with pytest.raises(InputError, match="damaged"):
        load(saved.with_name("cut"))
