import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import wfdb
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal as sig

from qbiokernel import ecg
from qbiokernel.errors import InputError
from qbiokernel.outputs import json_text

FS = 360


def noise(length, slope=0):
    """Return Gaussian noise of unit variance whose power falls as frequency to this slope."""
    spectrum = np.fft.rfft(np.random.default_rng(length).normal(size=length))
    values = np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** (slope / 2), length)
    return (values - values.mean()) / values.std()


@pytest.fixture(scope="module")
def result():
    return ecg.analyze(ecg.EXAMPLE)


@given(st.floats(-9, 9), st.sampled_from([-1, 1]), st.floats(-1e4, 1e4))
def test_gain_offset_and_polarity_change_nothing(example, result, decades, sign, offset):
    beats = ecg.analyze(sign * 10**decades * (example + offset), FS).beats
    np.testing.assert_allclose(beats.sample, result.beats.sample, atol=1)
    assert np.mean(beats.label == result.beats.label) >= 0.99


@pytest.mark.parametrize(
    "form",
    [
        list,
        lambda x: np.rint(200 * x + 1024).astype(np.uint16),
        lambda x: np.column_stack([noise(len(x)), x]),
        lambda x: np.vstack([np.zeros(len(x)), x]),
    ],
    ids=["list", "counts", "columns", "rows"],
)
def test_arrays_of_any_type_and_layout(example, result, form):
    np.testing.assert_array_equal(ecg.analyze(form(example), FS).beats.sample, result.beats.sample)


@pytest.mark.parametrize(
    ("values", "fs", "message"),
    [
        (np.zeros(999), None, "no sampling rate"),
        (np.zeros(999), float("nan"), "give the sampling rate in Hz"),
        (np.zeros(999), 1e9, "the limit is"),
        (np.zeros((9, 9, 9)), FS, "expected shape"),
        (["a", "b"], FS, "not real numbers"),
        ([], FS, "holds no samples"),
        (np.zeros(100), FS, "too short"),
    ],
)
def test_wrong_arrays_are_refused(values, fs, message):
    with pytest.raises(InputError, match=message):
        ecg.analyze(values, fs)


NO_ECG = {
    "white noise": noise,
    "pink noise": lambda n: noise(n, 1),
    "a random walk": lambda n: noise(n, 2),
    "heart rates": lambda n: np.round(70 + 5 * noise(n, 1.5)),
    "a sine": lambda n: np.sin(np.arange(n) / 45),
    "a square wave": lambda n: sig.square(np.arange(n) / 45),
    "a constant": np.ones,
    "nothing": lambda n: np.full(n, np.nan),
}


@pytest.mark.parametrize("seconds", [5, 30, 900])
@pytest.mark.parametrize("kind", NO_ECG)
def test_what_is_no_ecg_is_refused(kind, seconds):
    with pytest.raises(ecg.NotAnEcgError):
        ecg.analyze(NO_ECG[kind](seconds * FS), FS)


def test_noise_is_refused_even_with_beats_given():
    with pytest.raises(ecg.NotAnEcgError):
        ecg.analyze(noise(60 * FS), FS, beats=np.arange(100, 20_000, 300))


@pytest.mark.parametrize(
    ("name", "lead"),
    [
        ("wfdb/a103l", "PLETH"),
        ("wfdb/multi-segment/041s/041s", "ABP"),
        ("wfdb/multi-segment/041s/041s", "RESP"),
        ("nihon_kohden_eeg_with_ecg.edf", "EEG C3-Ref"),
    ],
)
def test_other_signals_of_the_body_are_refused(data, name, lead):
    with pytest.raises(ecg.NotAnEcgError, match="another signal with --lead"):
        ecg.analyze(data / "ecg-files" / name, lead=lead)


DAMAGE = {
    "missing": lambda x: x * np.nan,
    "infinite": lambda x: x + np.inf,
    "flat": lambda x: 0 * x,
    "at the rail": lambda x: 0 * x + 5,
    "swinging between rails": lambda x: (x + 30 * np.sin(np.arange(len(x)) / 200)).clip(-3, 3),
    "overdriven": lambda x: (100 * (x - np.median(x))).clip(-5, 5),
    "drowned": lambda x: x + 4 * noise(len(x)),
    "motion": lambda x: x + 3 * noise(len(x), 1),
    "lead off": lambda x: 0.005 * noise(len(x)),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_unreadable_and_never_arrhythmia(annotated, kind):
    signal, beats = annotated("mitdb/103")
    signal = signal.copy()
    signal[100 * FS : 130 * FS] = DAMAGE[kind](signal[100 * FS : 130 * FS])
    result = ecg.analyze(signal, FS)
    np.testing.assert_allclose(result.unreadable_s, [[100, 130]], atol=1.5)
    assert set(result.beats.label) <= {"N", "Q"}
    assert (result.summary.pauses, result.summary.irregular_s) == ((), 0)
    assert result.summary.rates.lowest_bpm > 60
    outside = beats[(beats < 98 * FS) | (beats > 132 * FS)]
    assert np.abs(outside[:, None] - result.beats.sample).min(axis=1).max() <= 2


def test_beats_with_clipped_tips_are_found_but_not_called_ectopic(annotated):
    signal, beats = annotated("mitdb/122")
    signal = signal - np.median(signal)
    signal[100 * FS : 130 * FS] = (8 * signal[100 * FS : 130 * FS]).clip(-4, 2)
    result = ecg.analyze(signal, FS)
    assert len(result.beats) == len(beats)
    assert set(result.beats.label) <= {"N", "Q"}


def test_scattered_missing_samples_are_bridged(example, result):
    signal = np.ma.masked_array(example, np.arange(len(example)) % 97 == 0)
    bridged = ecg.analyze(signal, FS)
    assert abs(len(bridged.beats) - len(result.beats)) <= 2


def test_a_true_pause_is_reported(annotated):
    signal, beats = annotated("mitdb/103")
    cut = beats[50] + 180
    result = ecg.analyze(np.insert(signal, cut, signal[cut] + 0.01 * noise(4 * FS)), FS)
    (pause,) = result.summary.pauses
    assert pause.start_s == pytest.approx(beats[50] / FS, abs=0.01)
    assert pause.duration_s == pytest.approx(4 + (beats[51] - beats[50]) / FS, abs=0.01)


def test_electrode_noise_is_seldom_called_ectopy(data, annotated):
    _, beats = annotated("nstdb/119e06", 1805)
    found = ecg.analyze(data / "nstdb/119e06", lead=0).beats
    false = np.abs(found.sample[:, None] - beats).min(axis=1) > 0.15 * FS
    assert np.isin(found.label[false], ["S", "V", "F"]).sum() < 0.005 * len(beats)


def test_given_beats_in_a_gap_are_kept_as_unclassifiable(example, result):
    signal = example.copy()
    signal[: 10 * FS] = np.nan
    given = ecg.analyze(signal, FS, beats=result.beats.sample)
    np.testing.assert_array_equal(given.beats.sample, result.beats.sample)
    lost = given.beats.time_s < 10
    assert set(given.beats.label[lost]) == {"Q"}
    assert not given.beats.flagged[lost].any()
    assert np.isnan(given.beats.rr_s[lost]).all()
    assert (given.reasons[0], given.explain(0)) == ("poor signal", [])


def test_the_table_and_the_json_hold_the_same_beats(result):
    frame, content = result.to_frame(), json.loads(json_text(result.to_dict()))
    assert frame.columns[:7] == [
        "source",
        "sample",
        "time_s",
        "rr_s",
        "label",
        "confidence",
        "anomaly",
    ]
    rows = frame.drop("source").with_row_index().to_dicts()
    assert rows == content["beats"]
    oddest = content["most_unusual"][0]
    assert oddest == max(rows, key=lambda row: row["anomaly"])
    assert oddest["reason"] == ", ".join(reason.text for reason in result.explain(oddest["index"]))


def test_a_trace_is_the_samples_or_else_their_extremes(example, result):
    np.testing.assert_allclose(result.trace(-5, 2).values, example[: 2 * FS], atol=1e-6)
    thinned = result.trace(0, np.inf, max_points=200)
    bins = example.reshape(100, -1)
    np.testing.assert_allclose(thinned.values[::2], bins.min(axis=1), atol=1e-6)
    np.testing.assert_allclose(thinned.values[1::2], bins.max(axis=1), atol=1e-6)
    assert result.trace(400, 500).values.size == 0


def test_an_ectopic_beat_is_wider_than_the_normal_one_beside_it(result):
    overlay = result.overlay(result.most_unusual()[0])
    beat, normal = (np.sum(wave > wave.max() / 2) for wave in (overlay.beat, overlay.normal))
    assert beat > 2 * normal
    assert abs(overlay.time_s[overlay.normal.argmax()]) < 0.01
    with pytest.raises(InputError, match="no beat -1"):
        result.overlay(-1)


def test_a_result_in_memory_outlives_its_file(tmp_path):
    result = ecg.analyze(shutil.copy(ecg.EXAMPLE, tmp_path)).in_memory()
    (tmp_path / ecg.EXAMPLE.name).unlink()
    assert len(result.trace(0, 1).values) == FS


def test_wfdb_reads_the_annotations_back(tmp_path, example):
    signal = example[: 60 * FS].copy()
    signal[20 * FS : 30 * FS] = np.nan
    result = ecg.analyze(signal, FS)
    ecg.write_annotations(result, tmp_path / "night.qbk")
    marks = wfdb.read_annotations(tmp_path / "night.qbk")
    symbols = np.array(marks.symbols)
    assert marks.fs == FS
    np.testing.assert_array_equal(marks.sample_indices[symbols != "~"], result.beats.sample)
    np.testing.assert_array_equal(symbols[symbols != "~"], result.beats.label)
    np.testing.assert_allclose(marks.sample_indices[symbols == "~"] / FS, [20, 30], atol=0.6)
    assert marks.subtypes[symbols == "~"].tolist() == [-1, 0]


def test_the_figure_shows_a_ventricular_beat_first(result):
    titles = [axes.get_title("left") for axes in ecg.report_figure(result).axes]
    assert next(filter(None, titles)).startswith("V at 0:0")


def test_analysing_imports_no_heavy_library():
    script = "import sys; from qbiokernel import ecg; ecg.analyze(ecg.EXAMPLE); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sklearn", "matplotlib", "scipy.signal", "wfdb", "polars"} & set(loaded)
