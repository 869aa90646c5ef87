"""From one stretch of signal to its beats and its unreadable spans."""

from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg import spans
from qbiokernel.ecg.detection.candidates import STEP, find_candidates
from qbiokernel.ecg.detection.context import strongest
from qbiokernel.ecg.detection.network import Judges, shipped_judges
from qbiokernel.ecg.detection.noise import doubtful_beats, empty_spans, noisy_spans
from qbiokernel.ecg.filters import RATE_HZ, running_quantile, windows

_SHORTEST_READABLE_S = 3.0  # between two noisy spans
_TIP_REACH = 14  # the tip of a QRS lies within 56 ms of the peak of its energy
_BASELINE_REACH = 40
_OTHER_SIDE = 2.0  # how much larger a beat's other deflection must be to be taken instead


@dataclass(frozen=True)
class Detection:
    """Beats and unreadable spans, in samples at `RATE_HZ`.

    `tips` are the beats' main deflections, to a fraction of a sample. A `doubtful` beat lies
    in signal too poor to call it ectopic.
    """

    tips: Floats
    doubtful: Bools
    unreadable: Ints


def detect(signal: Floats, damaged: Ints, judges: Judges | None = None) -> Detection:
    """Find the beats of a finite signal at `RATE_HZ`, outside its `damaged` spans."""
    found = find_candidates(signal, spans.as_mask(damaged, len(signal)) if len(damaged) else None)
    first_odds, odds = (judges or shipped_judges())(found)
    peaks = found.peaks
    beats = strongest(peaks, odds)
    empty = empty_spans(found, peaks[beats], damaged // STEP)
    noisy = np.vstack([noisy_spans(peaks, odds, beats), empty])
    noisy = spans.merged(STEP * noisy, within=_SHORTEST_READABLE_S * RATE_HZ)
    unreadable = spans.merged(np.vstack([damaged, noisy]).clip(0, len(signal)))
    tips = _tips(found.smooth, STEP * peaks[beats])
    # Two tips can be nearer than their peaks were.
    kept = strongest(tips / STEP, odds[beats]) & ~spans.inside(unreadable, np.rint(tips))
    return Detection(tips[kept], doubtful_beats(peaks, first_odds, odds, beats)[kept], unreadable)


def _tips(smooth: Floats, centres: Ints) -> Floats:
    """Return the top or the bottom of each QRS, whichever the beats about it have the larger.

    Left to itself, a beat with equal R and S waves would jump between them, and the intervals too.
    """
    if not centres.size:
        return np.empty(0)
    baseline = np.sort(windows(smooth, centres, _BASELINE_REACH, step=8), axis=1)[:, 5:6]
    waves = windows(smooth, centres, _TIP_REACH + 1) - baseline
    up, down = waves.max(axis=1), -waves.min(axis=1)
    usually_up = running_quantile(up - down, 15) > 0
    upward = np.where(usually_up, down < _OTHER_SIDE * up, up > _OTHER_SIDE * down)
    waves[~upward] *= -1
    top = waves[:, 1:-1].argmax(axis=1) + 1
    left, middle, right = np.take_along_axis(waves, top[:, None] + np.arange(-1, 2), axis=1).T
    vertex = 0.5 * (right - left) / np.maximum(2 * middle - left - right, 1e-20)
    tips: Floats = centres + top - (_TIP_REACH + 1) + vertex.clip(-0.5, 0.5).astype(float)
    return tips.clip(0, len(smooth) - 1)
