"""From a lead to its beats and their features: the path that analysis and training share."""

from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg import spans
from qbiokernel.ecg.features import BeatFeatures, describe_beats
from qbiokernel.ecg.leads import choose_lead
from qbiokernel.ecg.pieces import pieces
from qbiokernel.ecg.recording import Lead, Recording


@dataclass(frozen=True)
class Description:
    """The beats of a lead at its own rate, their features, and its unreadable spans."""

    samples: Ints
    doubtful: Bools
    features: BeatFeatures
    unreadable_s: Floats


def describe_lead(lead: Lead, beats: Ints | None = None) -> Description:
    """Measure the ascending `beats` given, or else those detected, one piece at a time."""
    samples, doubtful, features, unreadable_s = [], [], [], []
    for piece in pieces(lead, beats):
        samples.append(piece.samples[piece.own])
        doubtful.append(piece.doubtful[piece.own])
        features.append(describe_beats(piece.signal, piece.beats, piece.after_gap).take(piece.own))
        unreadable_s.append(piece.unreadable_s)
    return Description(
        np.concatenate(samples),
        np.concatenate(doubtful),
        BeatFeatures.concatenate(features),
        spans.merged(np.vstack(unreadable_s)),
    )


def describe_recording(
    recording: Recording, *, lead: str | int | None = None, beats: Ints | None = None
) -> tuple[Ints, BeatFeatures]:
    """Return the beats of a recording's chosen lead, at its own rate, and their features."""
    description = describe_lead(choose_lead(recording, lead), beats)
    return description.samples, description.features
