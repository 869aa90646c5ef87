"""Missing, flat and clipped samples: finding them, and bridging them so that filters can run."""

from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg import spans
from qbiokernel.ecg.filters import running_quantile

MISSING_S = 0.03  # a shorter dropout cannot hide a QRS, and is bridged without a word
FLAT_S = 1.0
CLIPPED_S = 0.2  # longer than the tip of any QRS, which may be clipped without harm
_PARTLY_CLIPPED, _MOSTLY_CLIPPED = 0.05, 0.25  # shares of the time
_OFF_BASELINE = 1.5  # times the usual deviation
_RAIL_REACH_S = 1.0
_LEVEL_SAMPLES = 2000
_TALLEST = 1e6  # times the usual deviation: no amplifier has this range


@dataclass(frozen=True)
class Repaired:
    """A finite float32 signal of about unit size about zero.

    Nothing can be read in its `damaged` spans. In its `distorted` spans beats can be found, but
    clipping has changed their shape.
    """

    signal: Floats
    damaged: Ints
    distorted: Ints


def repair(values: Floats, fs: float) -> Repaired:
    """Find the damage in some samples, and draw a straight line across it."""
    level, size = _level_and_size(values)
    with np.errstate(over="ignore", invalid="ignore"):
        signal = ((values - level) / size).astype(np.float32, copy=False)
    missing = ~(np.abs(signal) < _TALLEST)
    clipped = _clipped_shares(signal, int(fs))
    stuck = spans.merged(
        np.vstack([_stuck(values, level, fs), spans.runs(clipped > _MOSTLY_CLIPPED) * int(fs)])
    )
    distorted = spans.merged((spans.runs(clipped > _PARTLY_CLIPPED) + np.array([-1, 1])) * int(fs))
    if not (len(stuck) or missing.any()):
        return Repaired(signal, stuck, distorted)
    dropouts = spans.runs(missing)
    long = dropouts[dropouts[:, 1] - dropouts[:, 0] > MISSING_S * fs]
    _bridge(signal, missing | spans.as_mask(stuck, len(signal)))
    return Repaired(signal, spans.merged(np.vstack([long, stuck])), distorted)


def _clipped_shares(signal: Floats, second: int) -> Floats:
    """Return the share of each second that lies at its top or bottom, away from the baseline."""
    seconds = signal[: len(signal) // second * second].reshape(-1, second)
    shares = np.zeros(len(seconds))
    for rail in (seconds.max(axis=1), seconds.min(axis=1)):
        at_rail = (seconds == rail[:, None]).sum(axis=1, dtype=np.int16)
        shares += np.where(np.abs(rail) > _OFF_BASELINE, (at_rail - 1) / second, 0)
    return running_quantile(shares, 1) if len(shares) else shares  # one tall beat is no damage


def _level_and_size(values: Floats) -> tuple[float, float]:
    sample = values[:: len(values) // _LEVEL_SAMPLES + 1]
    if not np.isfinite(sample).any():
        sample = values
    sample = sample[np.isfinite(sample)]
    if not sample.size:
        return 0.0, 1.0
    level = float(np.median(sample))
    deviations = np.abs(sample - level)
    return level, float(np.median(deviations[deviations > 0])) if deviations.any() else 1.0


def _stuck(values: Floats, level: float, fs: float) -> Ints:
    """Return where a signal holds one value for long, or for a moment at the end of its range."""
    same = values[1:] == values[:-1]
    # Any run that is long enough fills one of these blocks; most signals fill none.
    block = int(CLIPPED_S * fs / 2) - 1
    if not same[: len(same) // block * block].reshape(-1, block).all(axis=1).any():
        return np.empty((0, 2), np.int64)
    held = spans.runs(same) + np.array([0, 1])
    held = held[held[:, 1] - held[:, 0] >= CLIPPED_S * fs]
    reach = int(_RAIL_REACH_S * fs)
    keep = held[:, 1] - held[:, 0] >= FLAT_S * fs
    for index in np.flatnonzero(~keep):
        start, stop = held[index]
        around = values[max(0, start - reach) : stop + reach]
        extremes = np.nanmin(around), np.nanmax(around)
        keep[index] = values[start] in extremes and values[start] != level
    return spans.merged(held[keep])


def _bridge(signal: Floats, bad: Bools) -> None:
    """Draw a straight line across each bad stretch, in place."""
    ends = (spans.runs(bad) - np.array([1, 0])).ravel()
    ends = ends[(ends >= 0) & (ends < len(signal))]
    signal[bad] = np.interp(np.flatnonzero(bad), ends, signal[ends]) if ends.size else 0
