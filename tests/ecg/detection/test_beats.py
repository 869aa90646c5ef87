"""Beat detection, against the cardiologists' marks and scored by wfdb."""

import numpy as np
import pytest
from scipy import signal as sig
from wfdb.processing import compare_annotations

from qbiokernel import ecg
from qbiokernel.ecg import spans
from qbiokernel.ecg.datasets import DS2
from qbiokernel.ecg.detection import training
from qbiokernel.ecg.detection.beats import detect
from qbiokernel.ecg.filters import RATE_HZ
from qbiokernel.ecg.pieces import pieces, prepare
from qbiokernel.ecg.references import read_reference


def tally(reference, found, fs=360):
    """Return the beats matched within 150 ms, the false ones and the missed ones."""
    comparison = compare_annotations(reference, found, round(0.15 * fs))
    return np.array([comparison.tp, comparison.fp, comparison.fn])


def f1(counts):
    return 2 * counts[0] / (counts[0] + counts.sum())


def test_f1_on_mit_bih_and_on_the_records_that_training_never_saw(data):
    counts = {}
    for name in (data / "mitdb/RECORDS").read_text().split():
        reference = read_reference(data / "mitdb" / name)
        (piece,) = pieces(ecg.read_recording(data / "mitdb" / name).leads[int(name == "114")])
        found = piece.samples[~spans.inside(reference.flutter_s, piece.samples / 360)]
        counts[name] = tally(np.rint(360 * reference.time_s).astype(int), found)
    assert len(counts) == 48
    assert f1(sum(counts.values())) > 0.998
    assert f1(sum(each for name, each in counts.items() if name in DS2)) > 0.998


@pytest.mark.parametrize("fs", [100, 128, 1000])
def test_the_same_beats_are_found_at_any_rate(annotated, fs):
    signal, beats = annotated("mitdb/233")
    found = ecg.analyze(sig.resample_poly(signal, fs, 360), fs).beats.sample
    assert tally(np.rint(beats * fs / 360).astype(int), found, fs)[1:].sum() <= 1


def test_a_beat_is_placed_on_its_r_wave(annotated):
    signal, beats = annotated("mitdb/103")
    assert np.abs(ecg.analyze(signal, 360).beats.sample - beats).max() <= 2


@pytest.mark.parametrize(("height", "spread_s", "delay_s"), [(1, 0.04, 0.25), (1.5, 0.05, 0.3)])
def test_tall_t_waves_are_not_beats(annotated, height, spread_s, delay_s):
    signal, beats = annotated("mitdb/103")
    peaks = np.isin(np.arange(len(signal)), beats + int(delay_s * 360))
    t_waves = np.convolve(peaks, sig.windows.gaussian(181, spread_s * 360), "same")
    found = ecg.analyze(signal + height * np.ptp(signal[:720]) * t_waves, 360).beats.sample
    assert tally(beats, found).tolist() == [len(beats), 0, 0]


@pytest.mark.parametrize("name", ["100", "111", "212", "234"])
def test_a_strip_of_three_beats(annotated, name):
    signal, beats = annotated(f"mitdb/{name}")
    for first in range(20, 120, 10):
        start = beats[first] - 90
        found = ecg.analyze(signal[start : beats[first + 2] + 110], 360).beats.sample
        assert tally(beats[first : first + 3] - start, found).tolist() == [3, 0, 0]


def test_a_fast_ventricular_run_is_found_and_not_taken_for_noise(annotated):
    signal, beats = annotated("mitdb/233")
    ectopic = ecg.analyze(signal, 360).beats
    centre = ectopic.sample[ectopic.label == "V"][3]
    beat = signal[centre - 30 : centre + 90]  # 180 a minute
    run = np.tile(beat - np.linspace(beat[0], beat[-1], len(beat)), 60)
    cut = beats[100] + 150
    result = ecg.analyze(np.insert(signal, cut, signal[cut] + run), 360)
    assert spans.inside(np.array([[cut, cut + len(run)]]), result.beats.sample).sum() == 60


def test_training_on_two_records_finds_the_beats_of_a_third(data):
    judges = training.train([data / "mitdb/119", data / "mitdb/209"], copies=10)
    stretch = prepare(ecg.read_recording(data / "mitdb/103").leads[0], 0, 1806)
    found = np.rint(detect(stretch.signal, stretch.damaged, judges).tips).astype(int)
    reference = np.rint(read_reference(data / "mitdb/103").time_s * RATE_HZ).astype(int)
    assert f1(tally(reference, found, RATE_HZ)) > 0.99
