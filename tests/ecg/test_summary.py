from datetime import datetime, time

import numpy as np
import pytest

from qbiokernel.ecg import Beats
from qbiokernel.ecg.summary import Pause, Run, clock_time, irregular_spans, summarize

NO_SPANS = np.empty((0, 2))


def beats_of(labels, rr_s, irregular=()):
    """Return beats from 1 s on. An interval of NaN lasts 10 s."""
    rr_s = np.append(np.nan, rr_s)
    time_s = np.cumsum(np.nan_to_num(rr_s, nan=10)) - 9
    zeros, marked = np.zeros(len(labels)), np.isin(np.arange(len(labels)), irregular)
    label = np.array(list(labels))
    return Beats(time_s, time_s, rr_s, label, zeros, zeros, label != "N", marked, zeros, zeros)


def test_ectopic_beats_are_singles_couplets_or_runs():
    rr_s = np.full(19, 0.5)
    rr_s[15] = np.nan  # parts the last four V into two couplets
    summary = summarize(beats_of("VNVVNVVVNSSSSNVVVVNS", rr_s), NO_SPANS, 30, None)
    ventricular, atrial = summary.ventricular, summary.supraventricular
    assert (ventricular.beats, ventricular.burden) == (10, 0.5)
    assert (ventricular.singles, ventricular.couplets) == (1, 3)
    assert ventricular.runs == (Run(3.5, 3, 120),)
    assert (atrial.singles, atrial.couplets, atrial.runs) == (1, 0, (Run(5.5, 4, 120),))


def test_rates_and_pauses_never_span_unreadable_signal():
    rr_s = [0.5] * 8 + [np.nan] + [1] * 7 + [3]
    summary = summarize(beats_of("N" * 18, rr_s), np.array([[5.5, 14.5]]), 30, None)
    rates = summary.rates
    assert (rates.highest_bpm, rates.highest_at_s) == (120, 1)
    assert (rates.lowest_bpm, rates.lowest_at_s) == (48, 15)
    assert rates.mean_bpm == pytest.approx(60 * 16 / 14)
    assert (summary.pauses, summary.unreadable_s) == ((Pause(22, 3),), 9)


def test_irregular_time_leaves_out_gaps():
    beats = beats_of("N" * 7, [1, 1, 1, np.nan, 1, 1], irregular=range(2, 6))
    assert irregular_spans(beats).tolist() == [[2, 4], [14, 15]]


@pytest.mark.parametrize(
    ("start", "clocks", "counts", "unreadable_s"),
    [
        (None, ["0:00", "1:00"], [3599, 1401], [100, 0]),
        (time(23, 50), ["23:50", "00:00", "01:00"], [599, 3600, 801], [40, 60, 0]),
    ],
)
def test_hours_follow_the_clock(start, clocks, counts, unreadable_s):
    beats = beats_of("N" * 5000, np.ones(4999))
    hours = summarize(beats, np.array([[560.0, 660.0]]), 5001, start).hours
    assert [hour.clock for hour in hours] == clocks
    assert [hour.counts["N"] for hour in hours] == counts
    assert [hour.unreadable_s for hour in hours] == unreadable_s


def test_clock_time():
    assert clock_time(None, 90_061.9) == "25:01:01"
    assert clock_time(datetime(2024, 12, 31, 23, 59, 59, 600_000), 0.5) == "00:00:00"
