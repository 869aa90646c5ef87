import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_score, recall_score
from wfdb.processing import compare_annotations

from qbiokernel.ecg.scoring import Confusion, match_beats


@given(st.integers(0, 999))
def test_matching_counts_agree_with_wfdb(seed):
    generator = np.random.default_rng(seed)
    reference = np.cumsum(generator.integers(150, 400, 80))
    kept = reference[generator.random(80) > 0.1]
    shifts = generator.choice([-70, -40, -3, 0, 20, 50, 60], len(kept))
    detected = np.unique(np.append(kept + shifts, generator.choice(reference, 4) + 30))
    theirs, ours = match_beats(reference, detected, 360)
    assert len(theirs) == len(set(ours)) == compare_annotations(reference, detected, 55).tp


def test_the_window_is_150_ms():
    theirs, _ = match_beats(np.array([1000, 2000]), np.array([1150, 2151]), 1000)
    assert theirs.tolist() == [0]
    assert len(match_beats(np.array([5]), np.array([], int), 1000)[0]) == 0


def test_figures_agree_with_scikit_learn():
    truth, given = np.random.default_rng(0).choice(list("NNNSVFQ"), (2, 500))
    confusion = Confusion.of(truth, given)
    only_v = {"labels": ["V"], "average": "macro"}
    assert confusion.sensitivity("V") == pytest.approx(recall_score(truth, given, **only_v))
    assert confusion.predictivity("V") == pytest.approx(precision_score(truth, given, **only_v))
    assert confusion.accuracy() == np.mean(truth == given)
    four = f1_score(truth, given, labels=list("NSVF"), average="macro")
    assert confusion.macro_f1() == pytest.approx(four)
    two = f1_score(truth == "N", given == "N", average="macro")
    assert confusion.abnormal_macro_f1() == pytest.approx(two)


def test_missed_and_false_beats_are_errors_and_ec57_forgives_fusion():
    confusion = Confusion.of(np.array(["V", "", "F"]), np.array(["V", "V", "V"]), np.array(["V"]))
    assert confusion.sensitivity("V") == 1 / 2
    assert confusion.predictivity("V") == 1 / 3
    assert confusion.predictivity("V", ec57=True) == 1 / 2
    assert confusion.accuracy() == 1 / 4
    assert np.isnan(confusion.f1("S"))
