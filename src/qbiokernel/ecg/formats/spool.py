"""Samples parsed from text. A day of them would fill the memory, so they wait on disk."""

import os
import threading
import weakref
from tempfile import SpooledTemporaryFile

import numpy as np

from qbiokernel.arrays import Floats

_IN_MEMORY_BYTES = 2**24


class Spool:
    """A growing series of `length` samples, of which all after the first `filled` are missing."""

    def __init__(self) -> None:
        self.length = self.filled = 0
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (closed with the spool)
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def append(self, values: Floats) -> None:
        """Add samples at the end."""
        self._file.seek(0, os.SEEK_END)
        self._file.write(np.ascontiguousarray(values, np.float64).data)
        self.length += len(values)
        if (present := np.isfinite(values)).any():
            self.filled = self.length - int(present[::-1].argmax())

    def read(self, start: int, stop: int) -> Floats:
        """Return some samples, with NaN for those past the end."""
        values = np.full(stop - start, np.nan)
        with self._lock:
            self._file.seek(start * values.itemsize)
            self._file.readinto(values.data)
        return values
