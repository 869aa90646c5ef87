"""Cutting beats out of a lead, and comparing the cuttings.

Lengths and positions are in samples at `RATE_HZ`, so one sample is 4 ms. Nothing here depends on
the lead's gain, offset or polarity.
"""

from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg.filters import RATE_HZ, convolve, held, lowpass_taps, sliding

TINY = 1e-12  # keeps a flat stretch from dividing by zero

# Below 50 Hz, so that mains hum goes and a recording at 100 Hz looks like one at 1000 Hz.
_SHARP_TAPS = lowpass_taps(32, 17, RATE_HZ)
_SMOOTH_TAPS = lowpass_taps(13, 27, RATE_HZ)
_BASELINE_STEP = 25  # the baseline is followed at 10 Hz
_BASELINE_TAPS = lowpass_taps(0, 15, RATE_HZ / _BASELINE_STEP)
_MARGIN = 250  # padding at each end, longer than any cutting and any realignment together

_QRS = range(-30, 34, 2)
_QRS_TAPER = np.minimum(1, 1.6 * np.hanning(len(_QRS) + 2)[1:-1]).astype(np.float32)
_CENTRING = range(-30, 31)
_CENTRING_ROUNDS = 3
_MAX_SHIFT = 8


@dataclass(frozen=True)
class Waves:
    """One lead without its baseline: `sharp` keeps the QRS, `smooth` suits the P and T waves.

    Both are in multiples of `unit`, the signal's mean size, so that float32 suits any gain.
    """

    sharp: Floats
    smooth: Floats
    unit: float

    @classmethod
    def of(cls, signal: Floats) -> "Waves":
        level = _without_baseline(signal)
        unit = float(np.abs(level[::7]).mean(dtype=np.float64)) or 1.0
        level /= unit
        return cls(convolve(level, _SHARP_TAPS), convolve(level, _SMOOTH_TAPS), unit)

    def centres(self, marks: Ints) -> Floats:
        """Move each mark to the centre of its QRS's slope energy.

        Annotators and detectors mark different peaks of one complex; all lead to this centre.
        """
        energy, slow = np.diff(self.sharp), np.diff(self.smooth)
        energy *= energy  # in place: new arrays of this length cost more than the arithmetic
        slow *= slow
        energy += slow
        energy += slow
        weights = np.hanning(len(_CENTRING)).astype(np.float32)
        moments = weights * np.array(_CENTRING, np.float32)
        centres: Floats = marks.astype(np.float64)
        for _ in range(_CENTRING_ROUNDS):
            around = cut(energy, centres - 0.5, _CENTRING)
            centres = centres + (around @ moments) / (around @ weights + TINY)
        return centres

    def qrs(self, centres: Floats) -> Floats:
        """Return the 256 ms around each centre, without level or tilt, and fading at the ends."""
        return _detrended(cut(self.sharp, centres, _QRS)) * _QRS_TAPER

    def qrs_slopes(self, centres: Floats) -> Floats:
        """Return the slope of each QRS, for each 8 ms."""
        span = range(_QRS.start - 1, _QRS.stop + 1, _QRS.step)
        return np.diff(cut(self.sharp, centres, span)) * _QRS_TAPER

    def aligned(self, centres: Floats, template: Floats) -> Floats:
        """Return the centres, moved by up to 32 ms to where the QRS best matches `template`."""
        span = range(_QRS.start - _MAX_SHIFT, _QRS.stop + _MAX_SHIFT)
        pattern = _detrended((template * _QRS_TAPER)[None])[0]
        shifted = np.zeros((len(span), 2 * _MAX_SHIFT + 1), np.float32)
        for shift, column in enumerate(shifted.T):
            column[shift :: _QRS.step][: len(pattern)] = pattern
        match = cut(self.sharp, centres, span) @ shifted
        best = np.clip(match.argmax(axis=1), 1, 2 * _MAX_SHIFT - 1)
        left, top, right = (match[np.arange(len(best)), best + side] for side in (-1, 0, 1))
        vertex = 0.5 * (left - right) / np.minimum(left - 2 * top + right, -TINY)
        moved: Floats = centres + best - _MAX_SHIFT + np.clip(vertex, -1, 1)
        return moved

    def covers(self, centres: Floats, span: range) -> Bools:
        """Return whether each cutting lies wholly within the recording."""
        length = len(self.sharp) - 2 * _MARGIN
        return (centres + span.start >= 0) & (centres + span.stop <= length)


def cut(wave: Floats, centres: Floats, span: range) -> Floats:
    """Return the samples `span` around each centre, interpolated: shape (beats, len(span))."""
    whole = np.floor(centres)
    fraction = (centres - whole).astype(np.float32)[:, None]
    starts = whole.astype(np.intp) + _MARGIN + span.start
    windows = sliding(wave, span.stop - span.start)[:, :: span.step]
    before = windows[starts]
    cuttings: Floats = windows[starts + 1]
    cuttings -= before
    cuttings *= fraction
    cuttings += before
    return cuttings


def inner(a: Floats, b: Floats) -> Floats:
    """Return the inner products of matching rows."""
    products: Floats = np.einsum("...i,...i->...", a, b)
    return products


def difference(a: Floats, b: Floats) -> Floats:
    """Return ‖a − b‖² / (‖a‖² + ‖b‖²) by row: 0 if equal, 1 if unrelated, 2 if opposite."""
    gap = a - b
    return inner(gap, gap) / (inner(a, a) + inner(b, b) + TINY)


def differences(a: Floats, b: Floats) -> Floats:
    """Return `difference` for every row of `a` against every row of `b`."""
    table: Floats = (-2 * a) @ b.T
    table /= inner(a, a)[:, None] + (inner(b, b) + TINY)
    table += 1
    return table


def correlation(a: Floats, b: Floats) -> Floats:
    """Return the cosines of the angles between matching rows."""
    return inner(a, b) / np.sqrt(inner(a, a) * inner(b, b) + TINY**2)


def centred(rows: Floats) -> Floats:
    """Return rows less their means."""
    return rows - (rows @ np.full(rows.shape[1], 1 / rows.shape[1], np.float32))[:, None]


def _detrended(rows: Floats) -> Floats:
    ramp = np.linspace(-1, 1, rows.shape[1], dtype=np.float32)
    lines = np.stack([np.ones_like(ramp), ramp])
    lines /= np.linalg.norm(lines, axis=1, keepdims=True)
    return rows - (rows @ lines.T) @ lines


def _without_baseline(signal: Floats) -> Floats:
    """Return the signal less its 1.5 s running average, and padded at both ends."""
    end = _MARGIN + -len(signal) % _BASELINE_STEP
    padded = held(signal, _MARGIN, end)
    padded -= np.median(signal[::101])
    blocks = padded.reshape(-1, _BASELINE_STEP)
    means = blocks @ np.full(_BASELINE_STEP, 1 / _BASELINE_STEP, np.float32)
    baseline = convolve(means, _BASELINE_TAPS)
    within = np.linspace(-0.48, 0.48, _BASELINE_STEP, dtype=np.float32)
    lines = np.stack([np.ones_like(within), within])
    blocks -= np.column_stack([baseline, np.gradient(baseline)]) @ lines
    return padded[: len(signal) + 2 * _MARGIN]
