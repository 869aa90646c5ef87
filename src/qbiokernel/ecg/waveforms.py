"""Stretches of a lead to look at: any span at any zoom, and one beat beside the normal one."""

import math
from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.ecg.beats import Beats
from qbiokernel.ecg.recording import Lead
from qbiokernel.errors import InputError

_BLOCK = 2**20  # samples read at a time
_BEFORE_S, _AFTER_S = 0.3, 0.5
_NORMAL_BEATS = 30


@dataclass(frozen=True)
class Trace:
    """A line to draw, in the lead's own unit, with NaN in gaps.

    If `thinned`, the points are the lowest and the highest sample of each bin, in turn.
    """

    time_s: Floats
    values: Floats
    thinned: bool


@dataclass(frozen=True)
class Overlay:
    """A beat, and the median of the nearest normal beats (None if there are none).

    `time_s` counts from the beat. Both are in the lead's unit, less their own median.
    """

    time_s: Floats
    beat: Floats
    normal: Floats | None


def trace(lead: Lead, start_s: float, stop_s: float, max_points: int) -> Trace:
    """Return the part of a stretch that lies within the lead, in at most `max_points` points."""
    if not start_s <= stop_s or max_points < 2:
        raise InputError("a trace needs a start no later than its stop, and at least 2 points")
    start, stop = (round(min(max(s * lead.fs, 0), lead.length)) for s in (start_s, stop_s))
    if stop - start <= max_points:
        values = lead.read(start, stop) if stop > start else np.empty(0)
        return Trace(np.arange(start, stop) / lead.fs, values, thinned=False)
    width = math.ceil((stop - start) / (max_points // 2))
    block = width * max(1, _BLOCK // width)
    extremes = []
    for first in range(start, stop, block):
        values = lead.read(first, min(first + block, stop))
        bins = np.arange(0, len(values), width)
        extremes.append(
            np.column_stack([np.fmin.reduceat(values, bins), np.fmax.reduceat(values, bins)])
        )
    time_s = np.repeat(np.arange(start, stop, width), 2) / lead.fs
    return Trace(time_s, np.vstack(extremes).ravel(), thinned=True)


def overlay(lead: Lead, beats: Beats, index: int) -> Overlay:
    """Return a beat beside the patient's normal one at about that time."""
    offsets = np.arange(-round(_BEFORE_S * lead.fs), round(_AFTER_S * lead.fs) + 1)
    normal = np.flatnonzero((beats.label == "N") & ~beats.flagged)
    nearest = normal[np.argsort(np.abs(normal - index), kind="stable")[:_NORMAL_BEATS]]
    waves = np.array([_wave(lead, sample + offsets) for sample in beats.sample[nearest]])
    whole = waves[np.isfinite(waves).all(axis=1)] if len(waves) else waves
    typical = np.median(whole, axis=0) if len(whole) else None
    return Overlay(offsets / lead.fs, _wave(lead, beats.sample[index] + offsets), typical)


def _wave(lead: Lead, samples: Ints) -> Floats:
    present = (samples >= 0) & (samples < lead.length)
    wave: Floats = np.full(len(samples), np.nan)
    wave[present] = lead.read(int(samples[present][0]), int(samples[present][-1]) + 1)
    finite = wave[np.isfinite(wave)]
    return wave - (float(np.median(finite)) if finite.size else 0)
