"""Each beat's timing against the rhythm around it.

Intervals are handled as logarithms of seconds, so a difference of −0.2 is about 20% short at any
heart rate.
"""

from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Bools, Floats
from qbiokernel.ecg.filters import RATE_HZ
from qbiokernel.ecg.neighbours import following, nearby_mean, nearby_quantile, preceding, step

_INTERVAL_LIMITS_S = (0.1, 10.0)
_LONGEST_MEAN_S = 3.0  # a longer pause counts as this in a mean
_LONE_INTERVAL_S = 0.8  # stands in when no interval at all is known
_RUN_ONSET_S, _RUN_END_S = 0.6, 0.65  # a tachycardia starts above 100 a minute and ends below 92
_ONSET_BEATS = 4
_MIN_RHYTHM_INTERVALS = 6  # with fewer, one premature beat would make a rhythm irregular


@dataclass(frozen=True)
class Intervals:
    """The interval `before` each beat, whether it is `known`, and the `pace` of the beats nearby.

    The pace is a running median of the means of two intervals. A premature beat and its pause
    cancel in such a mean, so the pace stays true in bigeminy. It stands in for unknown intervals.
    """

    before: Floats
    known: Bools
    pace: Floats

    @classmethod
    def of(cls, centres: Floats, known: Bools) -> "Intervals":
        seconds = np.clip(np.diff(centres, prepend=centres[0]) / RATE_HZ, *_INTERVAL_LIMITS_S)
        seconds[~known] = np.median(seconds[known]) if known.any() else _LONE_INTERVAL_S
        pairs = np.log((seconds + following(seconds)) / 2)
        pace = nearby_quantile(pairs, known & np.append(known[1:], False), 8)
        return cls(np.where(known, np.log(seconds), pace), known, pace)

    def longer_than(self, shortfall: float, softness: float) -> Floats:
        """Return near 1 for intervals less than `shortfall` below the pace, else near 0."""
        return step(self.before - self.pace, -shortfall, softness)

    def between(self, chosen: Bools) -> Bools:
        """Return which intervals are known and run from one chosen beat to another."""
        both: Bools = self.known & chosen & np.roll(chosen, 1)
        return both

    def expected(self, typical: Bools) -> Floats:
        """Return the normal-to-normal interval at each beat, or the pace where there is none."""
        ahead = self.before - self.pace
        normal = self.between(typical & (ahead > -0.12)) & (ahead < 0.2)
        share = nearby_mean(normal.astype(np.float32), np.ones(len(normal)), 8)
        trust = step(share, 0.15, 0.02) * (normal.sum() >= 3)
        expected: Floats = trust * nearby_quantile(self.before, normal, 4) + (1 - trust) * self.pace
        return expected

    def mean(self, reach: float) -> Floats:
        """Return the mean of the known intervals within about `reach` beats."""
        seconds = np.exp(self.before).clip(max=_LONGEST_MEAN_S)
        return np.log(nearby_mean(seconds, self.known.astype(np.float32), reach))

    def pace_with_pauses(self) -> Floats:
        """Return the pace, raised by as much as pauses nearby raise the mean interval above it.

        Where premature beats are most of the beats they set every median, and only their pauses
        show the slower rhythm beneath. A gradual change of rate has none, and raises nothing.
        """
        ratios = np.exp(np.minimum(self.before, np.log(_LONGEST_MEAN_S)) - self.pace)
        return self.pace + np.log(nearby_mean(ratios, self.known.astype(np.float32), 40))

    def run_depth(self) -> Floats:
        """Return how much longer the interval was around a tachycardia; 0 outside one.

        Only a run that both starts and stops abruptly counts: the sinus node does neither.
        """
        return np.minimum(_held(self.pace), _held(self.pace[::-1])[::-1]) - self.pace

    def scatter(self, typical: Bools) -> Floats:
        """Return how much normal-to-normal intervals differ in a way that ectopy cannot explain.

        Isolated premature beats leave most successive intervals alike, and bigeminy or trigeminy
        leaves every second or third alike. Fibrillation leaves neither.
        """
        normal = self.between(typical)
        if normal.sum() < _MIN_RHYTHM_INTERVALS:
            return np.zeros(len(normal))
        successive = np.abs(self.before - preceding(self.before))
        kept, periodic = self.before[normal], np.zeros(len(normal))
        periodic[normal] = np.minimum(*(np.abs(kept - np.roll(kept, lag)) for lag in (2, 3)))
        scatter: Floats = np.minimum(
            1.2 * nearby_quantile(successive, normal & np.roll(normal, 1), 20, 0.3),
            nearby_quantile(periodic, normal, 20),
        )
        return scatter

    def drift(self, typical: Bools) -> float:
        """Return how far the rate wanders over minutes. A pacemaker's does not."""
        level = nearby_quantile(self.before, self.between(typical), 15)
        return float(np.abs(level - np.median(level)).mean())


def irregularity(scatter: Floats, p_steadiness: Floats) -> Floats:
    """Return near 1 where intervals scatter and no steady P wave leads the beats, else near 0.

    The boundary is a rounded logistic regression of fibrillation against atrial ectopy, on DS1
    and svdb. The floor on steadiness spares a regular rhythm whose P waves are too small to see.
    """
    evidence = 5 * np.log(scatter + 0.005) - 12 * np.maximum(p_steadiness, 0.25) + 19
    return nearby_mean(step(evidence, 0, 0.6), np.ones(len(evidence)), 20)


def _held(pace: Floats) -> Floats:
    """Return the pace, held at its earlier value from each abrupt rise in rate until it ends."""
    held = pace.copy()
    jump = pace[_ONSET_BEATS:] - pace[:-_ONSET_BEATS]
    end = 0
    for onset in np.flatnonzero((jump < -0.25) & (pace[_ONSET_BEATS:] < np.log(_RUN_ONSET_S))):
        start = int(onset) + _ONSET_BEATS
        if start >= end:
            over = pace[start:] > min(held[onset] - 0.2, np.log(_RUN_END_S))
            end = start + int(np.append(over, True).argmax())
            held[start:end] = held[onset]
    return held
