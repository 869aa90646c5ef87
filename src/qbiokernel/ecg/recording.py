"""A recording and its leads. Samples stay in the file until a stretch is asked for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, time

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Array, Floats, Ints
from qbiokernel.ecg.errors import SamplingRateNeededError
from qbiokernel.errors import InputError

Reader = Callable[[int, int], Floats]

RATE_TOLERANCE = 0.01  # a device's true rate is this near its nominal one: Polar's 130 is 130.2
MAX_ARRAY_LEADS = 256


@dataclass(frozen=True)
class Lead:
    """One signal of a recording.

    Attributes
    ----------
    name, unit : str
        As the file gives them. The unit may be empty.
    fs : float
        Samples a second.
    length : int
        The number of samples, gaps included.
    read : callable
        ``read(start, stop)`` returns those samples, with NaN where there are none.
    """

    name: str
    unit: str
    fs: float
    length: int
    read: Reader

    @property
    def duration_s(self) -> float:
        """The time from the first sample to the end of the last."""
        return self.length / self.fs

    def in_memory(self) -> "Lead":
        """Return the same lead, no longer in need of its file."""
        if isinstance(self.read, Samples):
            return self
        return replace(self, read=Samples(self.read(0, self.length)))


@dataclass(frozen=True)
class Recording:
    """The signals of one recording, its name, and its start by the clock if that is known."""

    source: str
    leads: tuple[Lead, ...]
    start: datetime | time | None = None


@dataclass(frozen=True)
class Samples:
    """The reader of samples that are held in memory."""

    values: Floats

    def __call__(self, start: int, stop: int) -> Floats:
        return self.values[start:stop]


@dataclass(frozen=True)
class Interrupted:
    """The reader of a signal that is stored in runs, with gaps in time between them.

    Run ``i`` is the samples from ``stored[i]`` to ``stored[i + 1]``, and begins at ``onsets[i]``.
    """

    read: Reader
    stored: Ints
    onsets: Ints

    @property
    def length(self) -> int:
        """The number of samples, gaps included."""
        return int(self.onsets[-1] + self.stored[-1] - self.stored[-2])

    def __call__(self, start: int, stop: int) -> Floats:
        places = np.arange(start, stop)
        run = np.searchsorted(self.onsets, places, side="right") - 1
        index = places + (self.stored[:-1] - self.onsets)[run]
        present = index < self.stored[1:][run]
        index = index[present]
        values = np.full(stop - start, np.nan)
        if index.size:
            values[present] = self.read(int(index[0]), int(index[-1]) + 1)[index - index[0]]
        return values


def settle_rate(source: str, stated: float | None, given: float | None) -> float:
    """Return the sampling rate that the file states, or else the one that the user gave."""
    if given is not None and not 0 < given < np.inf:
        raise InputError(f"--fs is {given:g}: give the sampling rate in Hz, such as 250")
    if stated is None:
        if given is None:
            raise SamplingRateNeededError(
                f"{source} has no sampling rate or time column: pass --fs"
            )
        return float(given)
    if given is not None and abs(given - stated) > RATE_TOLERANCE * stated:
        raise InputError(
            f"{source} is sampled at {stated:.6g} Hz by its own account, not {given:g}: "
            "leave out --fs"
        )
    return float(stated)


def from_array(values: ArrayLike, fs: float | None, source: str = "array") -> Recording:
    """Return a recording of one signal, or of several that lie along an array's longer axis."""
    if fs is None:
        raise SamplingRateNeededError("an array has no sampling rate: pass fs")
    fs = settle_rate(source, None, fs)
    try:
        array: Array = np.asanyarray(values)
        if array.dtype.kind == "c":
            raise TypeError("they are complex")
        samples = np.ma.filled(array if array.dtype.kind == "f" else array.astype(float), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"the samples of {source} are not real numbers: {error}") from error
    if samples.ndim not in (1, 2) or (samples.ndim == 2 and min(samples.shape) > MAX_ARRAY_LEADS):
        raise InputError(f"expected shape (samples,) or (samples, leads), got {samples.shape}")
    rows = np.atleast_2d(samples.T if len(samples) == max(samples.shape) else samples)
    leads = (Lead(f"signal {i}", "", fs, len(row), Samples(row)) for i, row in enumerate(rows))
    return Recording(source, tuple(leads))
