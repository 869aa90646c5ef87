"""Where the beats that were found cannot be relied on."""

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg import spans
from qbiokernel.ecg.detection.candidates import SEARCH_HZ, STEP, Candidates
from qbiokernel.ecg.detection.context import doubt, nearby_sum

PAUSE_S = 2.0  # Holter reports count an interval above this as a pause
LONGEST_PAUSE_S = 15.0  # a longer silence is more often a loose electrode than asystole

_MOST_MISTAKES, _MISTAKES_REACH_S = 1.5, 2.5
_CLUTTER_REACH_S = 10.0
_ODDS_PER_CLUTTER = 3.0  # the more bumps nearby look half like beats, the surer a beat must be
_QRS_REACH_S = 0.1
_AFTER_BEAT_S, _BEFORE_BEAT_S = 0.5, 0.25  # a beat's own T and P waves
_QUIET = 0.5  # of the height of the beats on either side; a P wave by itself stays below this


def noisy_spans(peaks: Ints, odds: Floats, beats: Bools) -> Ints:
    """Return the spans, at `SEARCH_HZ`, in which the detector expects to make mistakes."""
    doubts = doubt(odds) * _apart(peaks, beats)
    doubts[beats] = doubt(odds[beats])
    mistakes = nearby_sum(peaks, doubts, _MISTAKES_REACH_S)
    centres = peaks[(mistakes > _MOST_MISTAKES) & (doubts > 0.1)]
    return np.column_stack([centres - SEARCH_HZ // 4, centres + SEARCH_HZ // 4])


def doubtful_beats(peaks: Ints, first_odds: Floats, odds: Floats, beats: Bools) -> Bools:
    """Mark each beat that may be one of the artefacts about it, and the next, which it mistimes."""
    clutter = nearby_sum(peaks, doubt(first_odds) * _apart(peaks, beats), _CLUTTER_REACH_S)
    doubtful = (odds < _ODDS_PER_CLUTTER * clutter)[beats]
    doubtful[1:] |= doubtful[:-1].copy()
    return doubtful


def empty_spans(found: Candidates, beats: Ints, damaged: Ints) -> Ints:
    """Return the long stretches without a beat, at `SEARCH_HZ`, that are no true pause.

    A pause is undamaged and quiet, and its baseline is steady: an amplifier that is recovering
    from overload is quiet too, but drifts.
    """
    envelope, wave = found.envelope, found.smooth[::STEP]
    if not beats.size:
        return np.array([[0, len(envelope)]])
    after, before = int(_AFTER_BEAT_S * SEARCH_HZ), int(_BEFORE_BEAT_S * SEARCH_HZ)
    bounds = np.concatenate([[-after], beats, [len(envelope) + before]])
    lengths_s = np.diff(bounds) / SEARCH_HZ
    broken = spans.interrupted(damaged, bounds)[1:]
    empty = []
    for index in np.flatnonzero(lengths_s > PAUSE_S):
        start, stop = bounds[index] + after, bounds[index + 1] - before
        ends = beats[max(0, index - 1) : index + 1]
        sizes = [np.ptp(wave[max(0, end - before) : end + before]) for end in ends]
        if (
            broken[index]
            or lengths_s[index] > LONGEST_PAUSE_S
            or envelope[start:stop].max() > _QUIET * envelope[ends].min()
            or np.ptp(wave[start:stop]) > min(sizes)
        ):
            empty.append((start, stop))
    return np.array(empty, np.int64).reshape(-1, 2)


def _apart(peaks: Ints, beats: Bools) -> Bools:
    """Mark the peaks that are no part of a beat's QRS, which may have two."""
    qrs = peaks[beats, None] + np.array([-1, 1]) * _QRS_REACH_S * SEARCH_HZ
    return ~spans.inside(qrs, peaks)
