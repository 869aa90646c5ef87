"""The named features of a beat: its timing, and its shape against the patient's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from qbiokernel.arrays import Array, Bools, Floats, Ints
from qbiokernel.ecg.neighbours import (
    family_mean,
    following,
    nearby_mean,
    preceding,
    step,
)
from qbiokernel.ecg.rhythm import Intervals, irregularity
from qbiokernel.ecg.templates import Shapes, qrs_widths
from qbiokernel.ecg.waves import Waves


@dataclass(frozen=True)
class Feature:
    """What a feature means, and what to call a `low` or a `high` value of it.

    A value without a name is never given as a reason: it is harmless, or told by another feature.

    Kernels see asinh(value / `knee`) where there is a knee, which spreads the small values on
    which labels turn and draws in the large ones.
    """

    meaning: str
    low: str
    high: str
    knee: float | None = None


FEATURES = {
    "timing": Feature(
        "log of the interval before the beat over the normal one nearby; 0 in irregular rhythm",
        "early",
        "late",
        0.1,
    ),
    "previous_timing": Feature(
        "the same ratio for the beat before", "after an early beat", "after a late beat", 0.15
    ),
    "next_timing": Feature(
        "the same ratio for the beat after", "next beat early", "next beat late", 0.15
    ),
    "pause": Feature(
        "log of the interval after the beat over the one before",
        "next beat sooner",
        "followed by a pause",
        0.15,
    ),
    "pace": Feature(
        "log of the intervals nearby over those of the minutes around",
        "in a fast stretch",
        "in a slow stretch",
        0.15,
    ),
    "shape": Feature(
        "log difference from the dominant beat, over that of the beats nearby",
        "",
        "unlike the dominant beat",
    ),
    "family_shape": Feature("the mean of that over all the beats of this shape", "", ""),
    "st_t": Feature(
        "log departure of the ST-T segment from the dominant beat's, over beats of this shape",
        "",
        "different ST-T segment",
    ),
    "qrs_bluntness": Feature("log of the QRS's size over its slope, in ms", "", "slurred QRS"),
    "qrs_width": Feature("log of the QRS's spread in time, in ms", "narrow QRS", "wide QRS"),
    "relative_width": Feature(
        "log of the QRS's widths over the dominant beat's", "narrower QRS", "wider QRS", 0.15
    ),
    "p_wave": Feature(
        "log difference from the patient's P wave, over that of a normal beat",
        "",
        "P wave different or absent",
    ),
    "p_change": Feature("the same difference from the P waves nearby", "", ""),
    "p_steadiness": Feature("correlation among the P waves nearby", "no steady P waves", ""),
    "pacing": Feature("evidence that the dominant beat is paced, from 0 to 1", "", "paced rhythm"),
}
NAMES = tuple(FEATURES)

_STEADY_RATE_BEATS = 200  # over fewer beats a sinus rate can be as steady as a pacemaker's


@dataclass(frozen=True)
class BeatFeatures:
    """The features of some beats.

    Attributes
    ----------
    values : ndarray of shape (beats, len(NAMES))
    irregular : ndarray of shape (beats,)
        Whether a beat lies in a stretch of irregular rhythm, such as atrial fibrillation.
    """

    values: Floats
    irregular: Bools
    names = NAMES

    def __len__(self) -> int:
        return len(self.values)

    def take(self, index: Array | slice) -> Self:
        """Return the beats that a mask, indices or a slice choose."""
        return type(self)(self.values[index], self.irregular[index])

    @classmethod
    def concatenate(cls, parts: Sequence["BeatFeatures"]) -> Self:
        """Return the beats of all parts, in order."""
        return cls(
            np.concatenate([np.empty((0, len(NAMES)), np.float32), *(p.values for p in parts)]),
            np.concatenate([np.empty(0, bool), *(p.irregular for p in parts)]),
        )

    def columns(self, names: Sequence[str]) -> Floats:
        """Return the named features, of shape (beats, len(names))."""
        return self.values[:, [NAMES.index(name) for name in names]].astype(np.float64)

    def rows(self, names: Sequence[str]) -> Floats:
        """Return the named features as a kernel takes them, with their knees applied."""
        rows = self.columns(names)
        for name, column in zip(names, rows.T, strict=True):
            if knee := FEATURES[name].knee:
                column[:] = np.arcsinh(column.clip(-1, 1) / knee)
        return rows


def describe_beats(signal: Floats, positions: Ints, after_gap: Bools | None = None) -> BeatFeatures:
    """Measure each beat of up to about half an hour of one lead.

    Parameters
    ----------
    signal : ndarray of shape (samples,)
        Finite and at `RATE_HZ`, of any gain, offset and polarity.
    positions : ndarray of shape (beats,)
        Ascending indices into `signal`, each anywhere in its QRS complex.
    after_gap : ndarray of shape (beats,), optional
        Whether the interval before a beat spans unreadable signal.
    """
    if len(positions) == 0:
        return BeatFeatures.concatenate([])
    known = np.ones(len(positions), bool) if after_gap is None else ~after_gap
    known[0] = False

    waves = Waves.of(signal)
    centres = waves.centres(positions)
    bluntness_ms, width_ms = qrs_widths(waves, centres)
    on_time = Intervals.of(centres, known).longer_than(0.1, 0.03)
    shapes = Shapes.of(waves, centres, bluntness_ms, on_time)
    # The match to the dominant beat times a beat best, but only if it has that shape.
    intervals = Intervals.of(
        shapes.centres + step(shapes.mismatch, 0.15, 0.02) * (centres - shapes.centres), known
    )

    slow_pace = intervals.mean(400)
    p_wave, p_change, p_steadiness = shapes.p_waves(
        intervals.longer_than(0.04, 0.02), step(intervals.before - slow_pace, 0, 0.04)
    )
    irregular = irregularity(intervals.scatter(shapes.typical), p_steadiness)
    shape, st_t = shapes.unlikeness()
    # Slopes decide kinship, so a normal beat on a swaying baseline stays among its own.
    family = family_mean(
        np.column_stack([shape, st_t]), np.diff(shapes.own), np.diff(shapes.dominant)
    )
    normal = intervals.expected(shapes.typical)
    widths = np.log(bluntness_ms * width_ms) / 2
    columns = {
        "timing": _timing(intervals, normal, shape) * (1 - irregular),
        "previous_timing": preceding(intervals.before) - normal,
        "next_timing": following(intervals.before) - normal,
        "pause": following(intervals.before) - intervals.before,
        "pace": intervals.pace - slow_pace,
        "shape": shape,
        "family_shape": family[:, 0],
        "st_t": family[:, 1],
        "qrs_bluntness": np.log(bluntness_ms),
        "qrs_width": np.log(width_ms),
        "relative_width": widths - nearby_mean(widths, shapes.weights, 12),
        "p_wave": p_wave,
        "p_change": p_change,
        "p_steadiness": p_steadiness,
        "pacing": np.full(len(positions), _pacing(shapes, intervals, width_ms)),
    }
    values = np.stack([columns[name] for name in NAMES], axis=1, dtype=np.float32)
    return BeatFeatures(values, irregular > 0.5)


def _timing(intervals: Intervals, normal: Floats, shape: Floats) -> Floats:
    """Return each interval against the normal one, which within a tachycardia is that around it."""
    depth = intervals.run_depth()
    expected = np.where(depth > 0, intervals.pace + depth, normal)
    timing = intervals.before - np.maximum(expected, intervals.pace_with_pauses() - 0.05)
    # An odd beat squeezed between two normal ones does not make the second of them early.
    two_intervals = np.logaddexp(intervals.before, preceding(intervals.before)) - normal
    interpolated = step(preceding(shape) - shape, 1, 0.3) * (1 - step(two_intervals, 0.3, 0.05))
    return np.where(intervals.known, timing * (1 - interpolated), 0)


def _pacing(shapes: Shapes, intervals: Intervals, width_ms: Floats) -> float:
    """Return near 1 if the dominant beat opens with a spike.

    A fainter spike will do if the QRS is wide and the rate stays fixed for minutes.
    """
    wide = step(float(np.average(width_ms, weights=shapes.weights)), 30, 1)
    fixed = 1 - step(intervals.drift(shapes.typical), 0.012, 0.0015)
    allowance_ms = 32 * wide * fixed * min(1, len(width_ms) / _STEADY_RATE_BEATS)
    # Exactly 0 without a pacemaker, or standardising would magnify the remainder.
    return float(np.clip((shapes.spike_lead_ms() + allowance_ms - 36) / 6, 0, 1))
