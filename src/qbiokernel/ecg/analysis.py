"""From a recording to its labelled beats."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.ecg import spans
from qbiokernel.ecg.beats import Beats
from qbiokernel.ecg.describe import Description, describe_lead
from qbiokernel.ecg.errors import NotAnEcgError
from qbiokernel.ecg.formats import read_recording
from qbiokernel.ecg.leads import choose_lead, readable_share
from qbiokernel.ecg.model import BeatModel, load_model
from qbiokernel.ecg.positions import beat_positions
from qbiokernel.ecg.recording import Lead, Recording, from_array
from qbiokernel.ecg.result import Analysis
from qbiokernel.outputs import PathLike

# An ECG has this share of its time readable, or else this many beats in one readable stretch.
_LEAST_READABLE = 0.6
_CONVINCING_BEATS = 12


def analyze(
    source: PathLike | ArrayLike | Recording,
    fs: float | None = None,
    *,
    lead: str | int | None = None,
    beats: PathLike | ArrayLike | None = None,
    model: PathLike | BeatModel | None = None,
    name: str | None = None,
    **table_options: Any,
) -> Analysis:
    """Find, label and score the beats of an ECG. For research; not a medical device.

    Parameters
    ----------
    source : path, or array of shape (samples,) or (samples, leads)
        A WFDB record, an EDF file or a text export. Gain, offset and polarity do not matter.
        NaN marks a missing sample.
    fs : float, optional
        The sampling rate in Hz. An array needs it, and so does a file that does not state it.
    lead : str or int, optional
        A signal's name, or its number from 0. By default the best ECG lead.
    beats : path or array of shape (beats,), optional
        Positions to use instead of those detected: a WFDB annotation file, a table, or samples.
    model : path or BeatModel, optional
        A model from ``ecg train``, instead of the shipped one.
    name : str, optional
        What to call the recording in the result and in messages.
    **table_options
        For a text export: `decimal`, `sheet` and `max_bytes` of `qbiokernel.tables.open_table`.

    Raises
    ------
    SamplingRateNeededError, LeadNeededError
        If the recording does not settle `fs` or `lead`.
    NotAnEcgError
        If the signal holds no readable heartbeats.
    """
    if isinstance(source, Recording):
        recording = source
    elif isinstance(source, str | os.PathLike):
        recording = read_recording(source, fs, name, **table_options)
    else:
        recording = from_array(source, fs, name or "array")
    model = model if isinstance(model, BeatModel) else load_model(model)
    chosen = choose_lead(recording, lead)
    given = None if beats is None else beat_positions(beats, chosen, table_options.get("decimal"))
    found = describe_lead(chosen, given)
    if not (_is_ecg(found, chosen) if beats is None else readable_share(chosen)):
        others = ", or choose another signal with --lead" if len(recording.leads) > 1 else ""
        raise NotAnEcgError(
            f"{recording.source} holds no readable heartbeats in {chosen.name!r} at "
            f"{chosen.fs:.6g} Hz: check that it is an ECG waveform sampled at that rate{others}"
        )
    return Analysis(
        source=recording.source,
        lead=chosen,
        lead_names=tuple(each.name for each in recording.leads),
        start=recording.start,
        beats=_labelled(found, chosen, model),
        unreadable_s=found.unreadable_s,
        features=found.features,
        model=model,
    )


def _is_ecg(found: Description, lead: Lead) -> bool:
    """Tell an ECG, however damaged, from a signal in which a few bumps passed for beats."""
    after_gap = spans.interrupted(found.unreadable_s, found.samples / lead.fs)
    in_a_row = 1 + np.diff(spans.runs(~after_gap)).max(initial=0)
    readable = 1 - np.diff(found.unreadable_s).sum() / lead.duration_s
    return bool(in_a_row >= (2 if readable >= _LEAST_READABLE else _CONVINCING_BEATS))


def _labelled(found: Description, lead: Lead, model: BeatModel) -> Beats:
    time_s = found.samples / lead.fs
    labels = model.label(found.features)
    unsure = found.overruled(labels.label)
    after_gap = spans.interrupted(found.unreadable_s, time_s)
    return Beats(
        sample=found.samples,
        time_s=time_s,
        rr_s=np.where(after_gap, np.nan, np.diff(time_s, prepend=np.nan)),
        label=np.where(unsure, "Q", labels.label),
        confidence=np.where(unsure, 0, labels.confidence),
        anomaly=np.where(found.hidden, labels.anomaly.clip(max=0), labels.anomaly),
        flagged=labels.flagged & ~found.hidden,
        irregular=labels.irregular,
        angle_deg=labels.angle_deg,
        gap=labels.gap,
    )
