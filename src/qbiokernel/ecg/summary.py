"""The figures of a Holter report, worked out from the table of beats."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qbiokernel.arrays import Floats, Ints
from qbiokernel.ecg import spans
from qbiokernel.ecg.beats import LABELS, Beats
from qbiokernel.ecg.detection.noise import PAUSE_S

RATE_INTERVALS = 8  # the lowest and highest rates are means over this many intervals in a row
_HOUR_S = 3600


@dataclass(frozen=True)
class Rates:
    """Heart rates, and when the extremes began. All are NaN if no interval is known."""

    lowest_bpm: float = np.nan
    mean_bpm: float = np.nan
    highest_bpm: float = np.nan
    lowest_at_s: float = np.nan
    highest_at_s: float = np.nan


@dataclass(frozen=True)
class Pause:
    """An interval of over `PAUSE_S` in readable signal."""

    start_s: float
    duration_s: float


@dataclass(frozen=True)
class Run:
    """Three or more ectopic beats of one class in a row."""

    start_s: float
    beats: int
    rate_bpm: float


@dataclass(frozen=True)
class Ectopy:
    """The beats of one ectopic class. `burden` is their fraction of all beats."""

    beats: int
    burden: float
    singles: int
    couplets: int
    runs: tuple[Run, ...]


@dataclass(frozen=True)
class Hour:
    """An hour by the clock, or from the start if the recording has no clock time."""

    start_s: float
    clock: str
    counts: dict[str, int]
    rates: Rates
    pauses: int
    unreadable_s: float


@dataclass(frozen=True)
class Summary:
    """A Holter report. Times are seconds from the start of the recording."""

    beats: int
    counts: dict[str, int]
    flagged: int
    rates: Rates
    pauses: tuple[Pause, ...]
    ventricular: Ectopy
    supraventricular: Ectopy
    irregular_s: float
    unreadable_s: float
    hours: tuple[Hour, ...]


def summarize(
    beats: Beats, unreadable_s: Floats, duration_s: float, start: datetime | time | None
) -> Summary:
    """Summarize beats. No rate, pause, couplet or run reaches across unreadable signal."""
    paused = beats.rr_s > PAUSE_S
    pauses = zip(
        (beats.time_s - beats.rr_s)[paused].tolist(), beats.rr_s[paused].tolist(), strict=True
    )
    return Summary(
        beats=len(beats),
        counts=_counts(beats, slice(None)),
        flagged=int(beats.flagged.sum()),
        rates=_rates(beats, slice(None)),
        pauses=tuple(Pause(*pause) for pause in pauses),
        ventricular=_ectopy(beats, "V"),
        supraventricular=_ectopy(beats, "S"),
        irregular_s=float(np.diff(irregular_spans(beats)).sum()),
        unreadable_s=float(np.diff(unreadable_s).sum()),
        hours=_hours(beats, unreadable_s, duration_s, start),
    )


def irregular_spans(beats: Beats) -> Floats:
    """Return the stretches of irregular rhythm, in seconds, of shape (spans, 2)."""
    return beats.time_s[spans.runs(beats.irregular & np.isfinite(beats.rr_s)) - 1]


def clock_time(start: datetime | time | None, time_s: float) -> str:
    """Return a moment as the clock showed it, or as time elapsed if the start is unknown."""
    if start is None:
        return f"{int(time_s // _HOUR_S)}:{int(time_s // 60 % 60):02}:{int(time_s % 60):02}"
    moment = datetime.min + timedelta(seconds=round(_since_midnight_s(start) + time_s, 3))
    return f"{moment:%H:%M:%S}"


def _since_midnight_s(start: datetime | time | None) -> float:
    if start is None:
        return 0.0
    return start.hour * _HOUR_S + start.minute * 60 + start.second + start.microsecond / 1e6


def _counts(beats: Beats, part: slice) -> dict[str, int]:
    return {label: int(np.count_nonzero(beats.label[part] == label)) for label in LABELS}


def _rates(beats: Beats, part: slice) -> Rates:
    rr_s = beats.rr_s[part]
    known = spans.runs(np.isfinite(rr_s))
    if not len(known):
        return Rates()
    width = min(RATE_INTERVALS, int(np.diff(known).max()))
    rates = 60 / sliding_window_view(rr_s, width).mean(axis=1)
    low, high = np.nanargmin(rates), np.nanargmax(rates)
    starts_s = beats.time_s[part] - rr_s
    mean = 60 / np.nanmean(rr_s)
    # In a short strip the windows can all lie on one side of the mean.
    extremes = min(rates[low], mean), mean, max(rates[high], mean)
    return Rates(*map(float, (*extremes, starts_s[low], starts_s[high])))


def _ectopy(beats: Beats, label: str) -> Ectopy:
    ectopic = beats.label == label
    follows = ectopic & np.roll(ectopic, 1) & np.isfinite(beats.rr_s)
    groups: Ints = spans.runs(follows) - np.array([1, 0])
    sizes = np.diff(groups).ravel()
    runs = tuple(
        Run(
            float(beats.time_s[first]),
            stop - first,
            float(60 / beats.rr_s[first + 1 : stop].mean()),
        )
        for first, stop in groups[sizes > 2].tolist()
    )
    count = int(ectopic.sum())
    return Ectopy(
        count, count / len(beats), count - int(sizes.sum()), int((sizes == 2).sum()), runs
    )


def _hours(
    beats: Beats, unreadable_s: Floats, duration_s: float, start: datetime | time | None
) -> tuple[Hour, ...]:
    first_full_s = _HOUR_S - _since_midnight_s(start) % _HOUR_S
    edges_s = np.concatenate([[0], np.arange(first_full_s, duration_s, _HOUR_S), [duration_s]])
    bounds = np.searchsorted(beats.time_s, edges_s)
    lost_s = spans.covered(unreadable_s, edges_s)
    hours = []
    for index, start_s in enumerate(edges_s[:-1].tolist()):
        part = slice(bounds[index], bounds[index + 1])
        pauses = int((beats.rr_s[part] > PAUSE_S).sum())
        clock = clock_time(start, start_s)[:-3]
        counts, rates = _counts(beats, part), _rates(beats, part)
        hours.append(Hour(start_s, clock, counts, rates, pauses, float(lost_s[index])))
    return tuple(hours)
