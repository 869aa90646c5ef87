import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbiokernel.ecg.features import FEATURES, NAMES, BeatFeatures, describe_beats
from qbiokernel.ecg.model import load_model

RATE = 250


def bump(t, at, width):
    return np.exp(-0.5 * ((t - at) / width) ** 2)


def strip(intervals, kinds=None, p_waves=True):
    """Return a drawn ECG and its beats: N, S with an inverted P wave, or a wide V."""
    times = np.cumsum(intervals)
    t = np.arange(int((times[-1] + 0.7) * RATE)) / RATE
    signal = np.random.default_rng(0).normal(0, 0.015, len(t))
    for at, kind in zip(times, kinds or "N" * len(times), strict=True):
        near = slice(max(0, int((at - 0.5) * RATE)), int((at + 0.6) * RATE))
        u = t[near] - at
        if kind == "V":
            signal[near] += -1.4 * bump(u, 0, 0.032) + 0.6 * bump(u, 0.22, 0.06)
        else:
            signal[near] += (
                bump(u, 0, 0.01) - 0.2 * bump(u, 0.028, 0.01) + 0.2 * bump(u, 0.22, 0.04)
            )
            signal[near] += p_waves * (0.12 if kind == "N" else -0.1) * bump(u, -0.16, 0.022)
    return signal.astype(np.float32), np.rint(times * RATE).astype(np.int64)


def labels_of(*arguments):
    return "".join(load_model().label(describe_beats(*arguments)).label)


def column(features, name):
    return features.columns([name])[:, 0]


def test_timing_is_the_log_ratio_to_the_normal_interval():
    features = describe_beats(*strip([0.8] * 30 + [0.56, 1.04] + [0.8] * 30))
    assert column(features, "timing")[30] == pytest.approx(np.log(0.7), abs=0.01)
    assert column(features, "previous_timing")[31] == pytest.approx(np.log(0.7), abs=0.01)
    assert column(features, "pause")[30] == pytest.approx(np.log(1.04 / 0.56), abs=0.01)
    assert np.abs(column(features, "timing")[:30]).max() < 0.01


@pytest.mark.parametrize("kind", ["V", "S"])
@pytest.mark.parametrize("start", [0, 1])
def test_the_normal_beat_stays_dominant_in_unbroken_bigeminy(kind, start):
    kinds = (f"N{kind}" * 40 + "N")[start:]
    labels = labels_of(*strip(([1.1, 0.5] * 40 + [1.1])[start:], kinds))
    assert labels[2:] == kinds[2:]


def test_the_normal_beat_stays_dominant_when_couplets_outnumber_it():
    assert labels_of(*strip([1.2, 0.5, 0.5] * 30, "NVV" * 30)) == "NVV" * 30


def test_an_interpolated_beat_does_not_make_the_next_one_early():
    kinds = "N" * 20 + "V" + "N" * 20
    assert labels_of(*strip([1.1] * 20 + [0.5, 0.62] + [1.1] * 19, kinds)) == kinds


def test_a_long_tachycardia_is_early_only_if_it_starts_and_stops_abruptly():
    abrupt = [0.9] * 100 + [0.42] * 400 + [0.9] * 100
    gradual = np.interp(range(600), [0, 50, 200, 400, 550], [0.9, 0.9, 0.42, 0.42, 0.9])
    assert column(describe_beats(*strip(abrupt)), "timing")[110:490].max() < -0.5
    assert set(labels_of(*strip(gradual))) == {"N"}


def test_a_sinus_rate_that_settles_within_a_strip_is_not_early():
    settling = np.interp(range(38), [5, 18], [0.6, 0.88])
    assert column(describe_beats(*strip(settling)), "timing").min() > -0.05


def test_runs_of_premature_beats_are_early_even_as_the_majority():
    features = describe_beats(*strip(([1.6] + [0.6] * 7) * 20, ("N" + "S" * 7) * 20))
    assert np.median(column(features, "timing")) < -0.1


def test_rhythm_is_irregular_only_with_scattered_intervals_and_no_p_waves():
    scattered = np.random.default_rng(1).uniform(0.5, 1.1, 120)
    fibrillation = strip(scattered, p_waves=False)
    assert describe_beats(*fibrillation).irregular.all()
    assert set(labels_of(*fibrillation)) == {"N"}
    breathing = 0.9 + 0.12 * np.sin(np.arange(120) * 1.3)
    assert not describe_beats(*strip(breathing)).irregular.any()
    assert not describe_beats(*strip([0.8] * 120, p_waves=False)).irregular.any()
    assert not describe_beats(*strip([1.1, 0.5] * 60, p_waves=False)).irregular.any()


def test_an_interval_across_a_gap_says_nothing():
    signal, beats = strip([0.8] * 20 + [0.5] + [0.8] * 20)
    features = describe_beats(signal, beats, np.arange(41) == 20)
    assert column(features, "timing")[20] == 0
    assert abs(column(features, "pause")[19]) < 0.01


@pytest.mark.parametrize("gain", [8, 0.1])
def test_a_step_in_gain_is_not_ectopy(gain):
    signal, beats = strip([0.8] * 200)
    signal[beats[80] - 80 : beats[120] - 80] *= gain
    assert set(labels_of(signal, beats)) == {"N"}


def test_a_strip_of_three_beats_is_labelled():
    assert labels_of(*strip([0.4, 0.8, 0.8])) == "NNN"
    assert labels_of(*strip([0.4, 0.5, 1.1], "NVN")) == "NVN"


@given(st.integers(0, 2**16), st.floats(-9, 9), st.sampled_from([-1, 1]), st.floats(-20, 20))
def test_features_ignore_gain_offset_polarity_and_where_the_mark_is(seed, power, sign, offset):
    signal, beats = strip([0.8, 0.8, 0.5, 1.1] * 8, "NNVN" * 8)
    moved = beats + np.random.default_rng(seed).integers(-10, 11, len(beats))
    changed = describe_beats((signal + offset) * np.float32(sign * 10**power), moved)
    original = describe_beats(signal, beats)
    # A drawn V beat matches the dominant beat equally ill at two shifts, so only its label holds.
    normal = np.arange(len(beats)) % 4 != 2
    np.testing.assert_allclose(changed.values[normal], original.values[normal], atol=0.02)
    assert "".join(load_model().label(changed).label) == "NNVN" * 8


@given(
    st.sets(st.integers(0, 999), max_size=40),
    st.sampled_from(["flat", "noise", "spike"]),
    st.booleans(),
)
def test_any_marks_on_any_signal_give_finite_features(marks, kind, gaps):
    signal = {
        "flat": np.ones(1000),
        "noise": np.random.default_rng(0).normal(size=1000),
        "spike": np.eye(1, 1000, 500)[0],
    }[kind].astype(np.float32)
    features = describe_beats(signal, np.array(sorted(marks), int), np.full(len(marks), gaps))
    assert features.values.shape == (len(marks), len(NAMES))
    assert np.isfinite(features.values).all()
    assert len(load_model().label(features).label) == len(marks)


def test_rows_apply_each_knee():
    features = BeatFeatures(np.full((1, len(NAMES)), 0.3, np.float32), np.zeros(1, bool))
    expected = [np.arcsinh(0.3 / FEATURES["timing"].knee), 0.3]
    np.testing.assert_allclose(features.rows(["timing", "shape"])[0], expected, rtol=1e-6)
