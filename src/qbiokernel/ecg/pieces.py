"""Cutting a lead into overlapping pieces, so that memory does not grow with its length."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg import spans
from qbiokernel.ecg.damage import Repaired, repair
from qbiokernel.ecg.detection.beats import detect
from qbiokernel.ecg.filters import RATE_HZ, resample
from qbiokernel.ecg.recording import Lead

PIECE_S = 1800
CONTEXT_S = 60  # more than any step of detection looks ahead or back
_MOST_SAMPLES = 4_000_000  # in a piece, which is therefore shorter above 2,200 Hz
_MARGIN_S = 0.12  # a QRS this near to damage may have lost part of itself


@dataclass(frozen=True)
class Piece:
    """About half an hour of one lead, and its beats.

    Attributes
    ----------
    signal : ndarray
        At `RATE_HZ`, finite, float32, of arbitrary gain and polarity.
    beats : ndarray of shape (beats,)
        Indices into `signal`.
    samples : ndarray of shape (beats,)
        The same beats at the file's own rate, counted from the start of the recording.
    after_gap : ndarray of shape (beats,)
        Whether the interval before a beat is unknown.
    doubtful : ndarray of shape (beats,)
        Whether a beat lies in signal too poor to call it ectopic.
    own : ndarray of shape (beats,)
        Whether a beat belongs to this piece. The others are context, and belong to a neighbour.
    unreadable_s : ndarray of shape (spans, 2)
        The unreadable stretches of the piece's own part, in seconds of the recording.
    """

    signal: Floats
    beats: Ints
    samples: Ints
    after_gap: Bools
    doubtful: Bools
    own: Bools
    unreadable_s: Floats


def pieces(lead: Lead, beats: Ints | None = None) -> Iterator[Piece]:
    """Yield the pieces of a lead, with the ascending `beats` given, or else with those detected."""
    count = max(1, round(lead.duration_s / min(PIECE_S, _MOST_SAMPLES / lead.fs)))
    # Cuts fall on whole seconds, so that every piece resamples onto the same grid.
    cuts_s = np.linspace(0, math.ceil(lead.duration_s), count + 1).round().astype(int)
    for start_s, stop_s in pairwise(cuts_s.tolist()):
        yield _piece(lead, start_s, stop_s, beats)


def _piece(lead: Lead, start_s: int, stop_s: int, given: Ints | None) -> Piece:
    first_s, last_s = max(0, start_s - CONTEXT_S), stop_s + CONTEXT_S
    stretch = prepare(lead, first_s, last_s)
    step = lead.fs / RATE_HZ
    if given is None:
        detection = detect(stretch.signal, stretch.damaged)
        tips, doubtful, unreadable = detection.tips, detection.doubtful, detection.unreadable
        samples = np.rint((tips + first_s * RATE_HZ) * step).astype(np.int64)
        samples = samples.clip(max=lead.length - 1)
    else:
        samples = given[(given >= first_s * lead.fs) & (given < last_s * lead.fs)]
        tips = samples / step - first_s * RATE_HZ
        doubtful, unreadable = np.zeros(len(samples), bool), stretch.damaged
    beats = np.rint(tips).astype(np.int64).clip(0, len(stretch.signal) - 1)
    unreadable_s = (first_s + unreadable / RATE_HZ).clip(start_s, min(stop_s, lead.duration_s))
    return Piece(
        signal=stretch.signal,
        beats=beats,
        samples=samples,
        after_gap=spans.interrupted(unreadable, beats),
        doubtful=doubtful | spans.inside(stretch.distorted, beats),
        own=(samples >= start_s * lead.fs) & (samples < stop_s * lead.fs),
        unreadable_s=spans.merged(unreadable_s),
    )


def prepare(lead: Lead, start_s: int, stop_s: int) -> Repaired:
    """Return a stretch of a lead, repaired and resampled to `RATE_HZ`."""
    step = lead.fs / RATE_HZ
    start, stop = int(start_s * lead.fs), min(lead.length, math.ceil(stop_s * lead.fs))
    stretch = repair(lead.read(start, stop), lead.fs)
    first = start_s * lead.fs - start
    count = math.ceil((stop - start - first) / step)

    def resampled(bounds: Ints) -> Ints:
        widened = (bounds - first) / step + np.array([-1, 1]) * _MARGIN_S * RATE_HZ
        return spans.merged(np.rint(widened).astype(np.int64).clip(0, count))

    signal = resample(stretch.signal, lead.fs, first, count)
    return Repaired(signal, resampled(stretch.damaged), resampled(stretch.distorted))
