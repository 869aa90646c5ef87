"""From a lead to its beats and their features: the path that analysis and training share."""

from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints, Strings
from qbiokernel.ecg import spans
from qbiokernel.ecg.features import BeatFeatures, describe_beats
from qbiokernel.ecg.pieces import pieces
from qbiokernel.ecg.recording import Lead

_BEAT_BEFORE_S, _BEAT_AFTER_S = 0.2, 0.4  # from a beat's P wave to its T wave
_QRS_REACH_S = 0.08
_WORKING_BYTES = 2**24


@dataclass(frozen=True)
class Description:
    """The beats of a lead, and its unreadable spans.

    Attributes
    ----------
    samples : ndarray of shape (beats,)
        Positions at the lead's own rate.
    features : BeatFeatures
    hidden : ndarray of shape (beats,)
        Whether noise, clipping or a gap hides part of a beat. It may look odd for that reason.
    lost : ndarray of shape (beats,)
        Whether a beat lies in an unreadable span, as only one given by the user can.
    unreadable_s : ndarray of shape (spans, 2)
    """

    samples: Ints
    features: BeatFeatures
    hidden: Bools
    lost: Bools
    unreadable_s: Floats

    def overruled(self, labels: Strings) -> Bools:
        """Mark the labels that become Q, so that poor signal never passes for arrhythmia."""
        return np.asarray(self.lost | (self.hidden & (labels != "N")))


def describe_lead(lead: Lead, beats: Ints | None = None) -> Description:
    """Measure the ascending `beats` given, or else those detected, one piece at a time."""
    # Once a block this large has been freed, glibc keeps a piece's arrays for reuse. Until then it
    # hands each back to the system, and faulting them in again takes a quarter of the time.
    np.empty(_WORKING_BYTES, np.uint8)
    positions, doubtful, features, unreadable = [], [], [], []
    for piece in pieces(lead, beats):
        positions.append(piece.samples[piece.own])
        doubtful.append(piece.doubtful[piece.own])
        features.append(describe_beats(piece.signal, piece.beats, piece.after_gap).take(piece.own))
        unreadable.append(piece.unreadable_s)
    samples, unreadable_s = np.concatenate(positions), spans.merged(np.vstack(unreadable))
    time_s = samples / lead.fs
    reach_s = spans.merged(unreadable_s + np.array([-_BEAT_AFTER_S, _BEAT_BEFORE_S]))
    cut_off = (time_s < _QRS_REACH_S) | (time_s > lead.duration_s - _QRS_REACH_S)
    return Description(
        samples=samples,
        features=BeatFeatures.concatenate(features),
        hidden=np.concatenate(doubtful) | cut_off | spans.inside(reach_s, time_s),
        lost=spans.inside(unreadable_s, time_s),
        unreadable_s=unreadable_s,
    )
