"""Resampling and filtering.

Every filter has a finite, symmetric response. So it shifts nothing in time, and a sample comes
out the same wherever a long recording is cut into pieces.
"""

import math
from functools import lru_cache

import numpy as np

from qbiokernel.arrays import Array, Floats, Ints
from qbiokernel.compiled import compiled

RATE_HZ = 250  # every recording is analysed at this rate

_PHASES = 256  # an instant is rounded to this fraction of an input sample
_TAPS = 16
_KAISER_BETA = 5.0  # a stop band 54 dB down
_CUTOFF = 0.45  # of the lower of the two rates
_BLOCK = 2048


def resample(values: Floats, fs: float, first: float, count: int) -> Floats:
    """Return `count` samples at `RATE_HZ`, the first of them at index `first` of `values`."""
    kernels = _sinc_kernels(fs)
    half = kernels.shape[1] // 2
    step = fs / RATE_HZ
    overhang = max(0, math.ceil(first + count * step) - len(values))
    padded = held(values, half - 1, half + overhang + 1)
    result = np.empty(count, np.float32)
    _interpolate(padded, kernels, float(first), step, result)
    return result


def convolve(values: Floats, taps: Floats) -> Floats:
    """Apply a symmetric filter of odd length. The ends of the signal are held."""
    padded = held(values, len(taps) // 2, len(taps) // 2)
    result = np.zeros(len(values), np.float32)
    _accumulate(padded, taps.astype(np.float32), result)
    return result


def lowpass_taps(cutoff_hz: float, count: int, fs: float) -> Floats:
    """Return a windowed sinc of unit gain. A cut-off of 0 leaves the window, a smooth average."""
    offsets = np.arange(count) - count // 2
    taps: Floats = np.sinc(2 * cutoff_hz / fs * offsets) * np.hanning(count + 2)[1:-1]
    return taps / float(taps.sum())


def held(values: Floats, before: int, after: int) -> Floats:
    """Return the values as float32, with the first and the last repeated."""
    # This and `sliding` spare np.pad's and sliding_window_view's checks: a fifth of a strip's time.
    padded = np.empty(before + len(values) + after, np.float32)
    padded[:before], padded[before + len(values) :] = values[0], values[-1]
    padded[before : before + len(values)] = values
    return padded


def sliding(values: Array, width: int) -> Array:
    """Return a view of a contiguous array, with a row for each `width` values in a row."""
    return np.ndarray((len(values) - width + 1, width), values.dtype, values, 0, values.strides * 2)


def windows(values: Floats, centres: Ints, reach: int, step: int = 1) -> Floats:
    """Return a row of the values within `reach` of each centre. The ends are held."""
    return sliding(held(values, reach, reach), 2 * reach + 1)[:, ::step][centres]


def running_quantile(values: Array, reach: int, q: float = 0.5) -> Array:
    """Return a quantile of the values within `reach` of each. The ends are mirrored."""
    period = max(1, 2 * len(values) - 2)
    places = np.arange(-reach, len(values) + reach) % period
    mirrored = values[np.minimum(places, period - places)]
    return np.sort(sliding(mirrored, 2 * reach + 1))[:, round(q * 2 * reach)]


@lru_cache(maxsize=16)
def _sinc_kernels(fs: float) -> Floats:
    """Return a Kaiser-windowed sinc for each fraction of a sample, from 0 to 1 inclusive."""
    half = _TAPS // 2 * max(1, round(fs / RATE_HZ))
    offsets = np.arange(1 - half, half + 1) - np.linspace(0, 1, _PHASES + 1)[:, None]
    window = np.i0(_KAISER_BETA * np.sqrt(1 - (offsets / half) ** 2))
    kernels = np.sinc(2 * _CUTOFF * min(1, RATE_HZ / fs) * offsets) * window
    return np.asarray(kernels / kernels.sum(axis=1, keepdims=True), np.float32)


@compiled
def _interpolate(padded: Floats, kernels: Floats, first: float, step: float, out: Floats) -> None:
    # Unsigned indices spare Numba its test for negative ones, which would stop vectorisation.
    for i in range(len(out)):
        place = first + i * step
        start = np.uint64(place)
        phase = np.uint64((place - start) * _PHASES + 0.5)
        total = np.float32(0)
        for tap in range(kernels.shape[1]):
            total += kernels[phase, np.uint64(tap)] * padded[start + np.uint64(tap)]
        out[i] = total


@compiled
def _accumulate(padded: Floats, taps: Floats, out: Floats) -> None:
    # One tap at a time over a block that stays in cache: the inner loop is a plain axpy.
    for start in range(0, len(out), _BLOCK):
        block = out[start : start + _BLOCK]
        for tap in range(len(taps)):
            weight, shifted = taps[tap], padded[start + tap :]
            for i in range(len(block)):
                block[i] += weight * shifted[i]
