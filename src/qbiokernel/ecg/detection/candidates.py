"""Every bump of a signal that could be a beat, and what it looks like by itself.

As in Pan and Tompkins (1985), a bump is a peak in the smoothed energy of the QRS band. No
threshold decides here: the bar is so low that most P and T waves pass it too.
"""

from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg.filters import RATE_HZ, convolve, lowpass_taps, running_quantile, windows

STEP = 2  # the search runs at half the rate, which is ample below 32 Hz
SEARCH_HZ = RATE_HZ // STEP

_SMOOTH = lowpass_taps(32, 21, RATE_HZ)  # also removes mains hum at 50 and 60 Hz
_QRS_BAND = lowpass_taps(24, 31, SEARCH_HZ) - lowpass_taps(4, 31, SEARCH_HZ)
_ENERGY = lowpass_taps(0, 17, SEARCH_HZ)

_LEAST_HEIGHT = 0.05  # of the usual QRS; a normal beat between huge ectopic ones can be 0.1
_NEAR_S, _FAR_S = 4, 25
_FAR_SHARE = 0.25  # in a pause, the usual height sinks no lower than this share of its old value
_SILENCE = 1e-6  # of the tallest bump: below this lies rounding error


@dataclass(frozen=True)
class Candidates:
    """The bumps of a signal.

    Attributes
    ----------
    smooth : ndarray
        The signal below 32 Hz, at `RATE_HZ`.
    band, envelope : ndarray
        Its QRS band, and that band's running root mean square, at `SEARCH_HZ`.
    peaks : ndarray of shape (bumps,)
        Where the envelope peaks.
    near, far : ndarray of shape (bumps,)
        The envelope's usual height at a QRS, within 4 s and within 25 s of each peak.
    """

    smooth: Floats
    band: Floats
    envelope: Floats
    peaks: Ints
    near: Floats
    far: Floats

    @property
    def heights(self) -> Floats:
        """The envelope at each peak."""
        return self.envelope[self.peaks]


def find_candidates(signal: Floats, damaged: Bools | None = None) -> Candidates:
    """Find the bumps of a signal at `RATE_HZ`, outside the samples marked as `damaged`."""
    smooth = convolve(signal, _SMOOTH)
    band = convolve(smooth[::STEP], _QRS_BAND)
    envelope = np.sqrt(convolve(band * band, _ENERGY))
    envelope += _SILENCE * float(envelope.max()) + 1e-20
    usable = envelope if damaged is None else np.where(damaged[::STEP], 0, envelope)
    near, far = _usual_heights(usable)
    rising = np.concatenate([[True], envelope[1:] > envelope[:-1], [False]])
    peaks = np.flatnonzero(rising[:-1] & ~rising[1:])
    peaks = peaks[usable[peaks] > _LEAST_HEIGHT * near[peaks // SEARCH_HZ]]
    second = peaks // SEARCH_HZ
    return Candidates(smooth, band, envelope, peaks, near[second], far[second])


def appearance(found: Candidates) -> Floats:
    """Describe each bump by its waveform, the bumps about it, and its height.

    The description is the same whatever the signal's gain, offset and polarity.
    """
    peaks, heights = found.peaks, found.heights[:, None]
    wave = found.smooth[::STEP]
    core = windows(found.band, peaks, 5)
    main = np.take_along_axis(core, np.abs(core).argmax(axis=1)[:, None], axis=1)
    fine, coarse = windows(wave, peaks, 17), windows(wave, peaks, 50, step=5)
    shape = np.hstack([fine, coarse[:, :7], coarse[:, -7:]])
    shape -= fine.mean(axis=1, keepdims=True)
    shape *= np.copysign(np.float32(0.3), main) / heights
    np.tanh(shape * 0.4, out=shape)
    surroundings = windows(np.log(found.envelope), peaks, 133, step=7) - np.log(heights)
    stature = np.log(heights / np.column_stack([found.near, found.far]))
    return np.hstack([2.5 * shape, np.clip(0.5 * surroundings, -2, 2), np.clip(stature, -3, 3)])


def _usual_heights(envelope: Floats) -> tuple[Floats, Floats]:
    """Return the usual height of a QRS about each second, from the seconds that hold signal."""
    tallest = np.maximum.reduceat(envelope, np.arange(0, len(envelope), SEARCH_HZ))
    near, far = np.ones((2, len(tallest)), np.float32)
    if (alive := np.flatnonzero(tallest)).size:
        # Two seconds hold a beat at any rate above 30 a minute.
        pairs = np.maximum(tallest[alive], tallest[np.append(alive[1:], alive[-2:][0])])
        far[alive] = running_quantile(pairs, _FAR_S)
        near[alive] = np.maximum(running_quantile(pairs, _NEAR_S), _FAR_SHARE * far[alive])
    return near, far
