"""Where the beats that were found cannot be relied on."""

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.ecg import spans
from qbiokernel.ecg.detection.candidates import SEARCH_HZ, Candidates
from qbiokernel.ecg.detection.context import doubt

PAUSE_S = 2.0  # Holter reports count an interval above this as a pause
LONGEST_PAUSE_S = 15.0  # a longer silence is more often a loose electrode than asystole

_DOUBT_REACH_S = 2.5
_MOST_DOUBT = 1.5  # expected mistakes within that reach on either side
_AFTER_BEAT_S, _BEFORE_BEAT_S = 0.5, 0.25  # a beat's own T and P waves
_QUIET = 0.5  # of the height of the beats on either side; a P wave by itself stays below this


def doubtful_spans(peaks: Ints, odds: Floats) -> Ints:
    """Return the spans in which the detector expects to make mistakes."""
    doubts = doubt(odds)
    totals = np.concatenate([[0], np.cumsum(doubts, dtype=float)])
    reach = int(_DOUBT_REACH_S * SEARCH_HZ)
    about = (
        totals[np.searchsorted(peaks, peaks + reach)]
        - totals[np.searchsorted(peaks, peaks - reach)]
    )
    centres = peaks[(about > _MOST_DOUBT) & (doubts > 0.1)]
    return centres[:, None] + np.array([-1, 1]) * (SEARCH_HZ // 4)


def empty_spans(found: Candidates, beats: Ints, damaged: Ints) -> Ints:
    """Return the long stretches without a beat, but for those that are a true pause.

    A pause is quiet and undamaged.
    """
    envelope = found.envelope
    if not beats.size:
        return np.array([[0, len(envelope)]])
    after, before = int(_AFTER_BEAT_S * SEARCH_HZ), int(_BEFORE_BEAT_S * SEARCH_HZ)
    bounds = np.concatenate([[-after], beats, [len(envelope) + before]])
    lengths_s = np.diff(bounds) / SEARCH_HZ
    broken = spans.interrupted(damaged, bounds)[1:]
    heights = np.pad(envelope[beats], 1, "edge")
    empty = []
    for index in np.flatnonzero(lengths_s > PAUSE_S):
        start, stop = bounds[index] + after, bounds[index + 1] - before
        loud = envelope[start:stop].max() > _QUIET * heights[index : index + 2].min()
        if loud or broken[index] or lengths_s[index] > LONGEST_PAUSE_S:
            empty.append((start, stop))
    return np.array(empty, np.int64).reshape(-1, 2)
