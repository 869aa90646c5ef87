import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from qbiokernel import KernelSVC, ecg, storage
from qbiokernel.ecg import training
from qbiokernel.ecg.explanation import Norms
from qbiokernel.ecg.features import NAMES, BeatFeatures
from qbiokernel.ecg.model import KIND, class_margins, load_model
from qbiokernel.errors import InputError


@pytest.fixture(scope="module")
def features():
    return ecg.analyze(ecg.EXAMPLE).features


def test_the_shipped_model_is_what_the_recipe_describes():
    model = load_model()
    assert model.classifier_features == training.CLASSIFIER_FEATURES
    assert model.detector_features == training.DETECTOR_FEATURES
    assert max(len(model.classifier_features), len(model.detector_features)) <= 11
    assert model.classifier.kernel_ == training.CLASSIFIER_KERNEL
    assert model.detector.kernel_ == training.DETECTOR_KERNEL
    assert set(model.classifier.classes_) == set("NSVFQ")
    assert "PhysioNet" in model.credit


def test_a_saved_model_gives_the_same_result(features, tmp_path):
    load_model().save(tmp_path / "copy.model")
    again, first = load_model(tmp_path / "copy.model").label(features), load_model().label(features)
    np.testing.assert_equal(vars(again), vars(first))


def test_labelling_does_not_import_scikit_learn():
    code = (
        "import sys, numpy as np; from qbiokernel.ecg import features, model;"
        "model.load_model().label(features.describe_beats(np.ones(999), np.array([200, 500])));"
        "assert not {'sklearn', 'scipy.signal', 'wfdb'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_ventricular_beats_lie_far_out_at_a_small_angle(features):
    result = load_model().label(features)
    ventricular, normal = result.label == "V", result.label == "N"
    assert np.median(result.angle_deg[ventricular]) < 45 < np.median(result.angle_deg[normal])
    assert np.median(result.gap[ventricular]) > 2 * np.median(result.gap[normal])
    assert result.flagged[ventricular].mean() > 0.9
    assert -1.2 < np.median(result.anomaly[normal]) < -0.5


@pytest.mark.parametrize("classes", [2, 4])
def test_the_largest_margin_picks_libsvms_class(classes):
    generator = np.random.default_rng(0)
    y = generator.integers(classes, size=200)
    X = generator.normal(size=(200, 4)) + 3 * np.eye(4)[y]
    margins = class_margins(KernelSVC("linear").fit(X, y).model_, X)
    assert (
        margins.argmax(axis=1) == SVC(kernel="linear", break_ties=True).fit(X, y).predict(X)
    ).all()


def test_reasons_name_the_largest_departures_first():
    values = np.zeros((2, len(NAMES)), np.float32)
    values[0, [NAMES.index("timing"), NAMES.index("shape")]] = -0.3, 5
    values[1, [NAMES.index("timing"), NAMES.index("shape")]] = 0.1, -9
    norms = Norms(["timing", "shape", "st_t"], np.zeros(3), np.array([0.1, 1, 1]))
    first, second = norms.explain(BeatFeatures(values, np.zeros(2, bool)))
    assert [(r.text, round(r.deviation)) for r in first] == [
        ("unlike the dominant beat", 5),
        ("early", -3),
    ]
    assert [reason.text for reason in second] == ["late"]  # a better match than usual is no reason


def test_wrong_files_are_refused_by_name(tmp_path):
    path = tmp_path / "wrong.model"
    path.write_text("text")
    with pytest.raises(InputError, match="damaged, or is not"):
        load_model(path)
    storage.write(path, KIND, {"model": 1})
    with pytest.raises(InputError, match="holds no beat model"):
        load_model(path)


def test_a_model_of_a_later_release_asks_for_an_upgrade():
    model = load_model()
    with pytest.raises(InputError, match="feature u_wave: upgrade"):
        replace(model, detector=replace(model.detector, feature_names_in_=["u_wave"]))


@pytest.mark.parametrize(
    "damage",
    [
        {"landmark": None},
        {"landmark": np.empty((0, 11))},
        {"calibration": np.full((5, 2), "a")},
        {"calibration": np.full((5, 2), np.nan)},
    ],
)
def test_a_damaged_model_is_refused_as_it_is_read(tmp_path, damage):
    replace(load_model(), **damage).save(tmp_path / "damaged.model")
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "damaged.model")
