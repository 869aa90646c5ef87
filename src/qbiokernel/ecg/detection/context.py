"""How a bump fits among the likely beats about it: their rhythm, their shape, and the noise."""

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg.detection.candidates import SEARCH_HZ, Candidates
from qbiokernel.ecg.filters import running_quantile, windows

REFRACTORY_S = 0.2  # the ventricles cannot beat twice within this time

_NEIGHBOURS = 6  # likely beats on either side
_SHAPE_REACH = 10  # 80 ms on either side
_LONGEST_S = 4.0  # an interval longer than this says no more


def strongest(peaks: Ints | Floats, odds: Floats) -> Bools:
    """Mark the peaks with positive log `odds` that no likelier one within `REFRACTORY_S` hides."""
    kept = odds > 0
    while True:
        index = np.flatnonzero(kept)
        close = np.flatnonzero(np.diff(peaks[index]) < REFRACTORY_S * SEARCH_HZ)
        if not close.size:
            return kept
        first, second = index[close], index[close + 1]
        winners = np.where(odds[first] >= odds[second], first, second)
        losers = first + second - winners
        # A peak that is itself hidden hides nothing.
        kept[losers[~np.isin(winners, losers)]] = False


def doubt(odds: Floats) -> Floats:
    """Return the chance that the verdict given by the sign of log `odds` is wrong."""
    return 0.5 - 0.5 * np.tanh(np.abs(odds) / 2)


def nearby_sum(peaks: Ints, values: Floats, reach_s: float) -> Floats:
    """Return the sum of the values of the peaks within `reach_s` of each."""
    totals = np.concatenate([[0], np.cumsum(values, dtype=float)])
    first, stop = (
        np.searchsorted(peaks, peaks + way * int(reach_s * SEARCH_HZ)) for way in (-1, 1)
    )
    return np.asarray(totals[stop] - totals[first])


def context(found: Candidates, chosen: Ints, odds: Floats) -> Floats:
    """Describe the `chosen` bumps, given a first opinion of each as log `odds`."""
    peaks, heights = found.peaks[chosen], np.log(found.heights[chosen])
    times_s = peaks / SEARCH_HZ
    anchors = np.flatnonzero(strongest(peaks, odds))
    if not anchors.size:
        anchors = np.array([odds.argmax()])
    # The likely beats before and after each bump, nearest first, but never the bump itself.
    before = np.searchsorted(anchors, np.arange(len(peaks)), side="left") - 1
    after = np.searchsorted(anchors, np.arange(len(peaks)), side="right")
    steps = np.arange(_NEIGHBOURS)
    ranks = np.hstack([before[:, None] - steps, after[:, None] + steps])
    exists = (ranks >= 0) & (ranks < len(anchors))
    others = anchors[ranks.clip(0, len(anchors) - 1)]
    nearest = [0, 1, _NEIGHBOURS, _NEIGHBOURS + 1]
    close = others[:, nearest]

    distances_s = np.where(exists[:, nearest], np.abs(times_s[close] - times_s[:, None]), np.inf)
    distances = np.log(distances_s.clip(0.05, _LONGEST_S))
    intervals_s = np.diff(times_s[anchors]) if len(anchors) > 1 else np.array([_LONGEST_S])
    intervals = np.log(intervals_s.clip(max=_LONGEST_S))
    usual = running_quantile(intervals, _NEIGHBOURS)
    scatter = running_quantile(np.abs(intervals - usual), _NEIGHBOURS)
    here = before.clip(0, len(intervals) - 1)
    spanned = np.logaddexp(distances[:, 0], distances[:, 2])

    likeness = np.where(exists, _likeness(found, peaks, others), 0)
    ranked = np.sort(likeness, axis=1)
    usual_likeness = running_quantile(ranked[anchors, -4], 4)[before.clip(0)]
    clutter = [nearby_sum(peaks, doubt(odds), reach_s) - doubt(odds) for reach_s in (1, 5)]
    return np.column_stack(
        [
            odds.clip(-12, 12) / 4,
            odds[close].clip(-12, 12) / 6,
            (heights[close] - heights[:, None]).clip(-3, 3),
            np.log(found.heights[chosen] / found.far[chosen]).clip(-3, 3),
            distances,
            2 * np.abs(distances[:, [0, 2]] - usual[here, None]),
            2 * np.abs(spanned - usual[here]),
            2 * (spanned - usual[here]),
            usual[here],
            np.sqrt(4 * scatter[here]),
            likeness[:, nearest],
            np.log(1.01 - ranked[:, [-1, -2, -4, -7]]) / 2,
            np.log(1.01 - usual_likeness) / 2,
            np.sqrt(np.abs(clutter)).T,
        ]
    ).astype(np.float32)


def _likeness(found: Candidates, peaks: Ints, others: Ints) -> Floats:
    """Return 2⟨a, b⟩ / (|a|² + |b|²) between each bump and its `others`: 1 for an exact copy."""
    shapes = windows(found.band, peaks, _SHAPE_REACH)
    energies = np.einsum("bt,bt->b", shapes, shapes) + np.float32(1e-30)
    products = np.einsum("bt,bot->bo", shapes, shapes[others])
    return np.asarray(2 * products / (energies[:, None] + energies[others]))
