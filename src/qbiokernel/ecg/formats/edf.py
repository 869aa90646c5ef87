"""EDF and EDF+ files, continuous or interrupted, read through edfio."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime, time
from pathlib import Path

import edfio
import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.ecg.recording import Interrupted, Lead, Recording
from qbiokernel.errors import InputError

# Places in the header, from the specification (Kemp et al. 1992; Kemp and Olivan 2003).
_RECORD_COUNT = slice(236, 244)
_SIGNAL_COUNT = slice(252, 256)
_FIXED_BYTES, _LABEL_BYTES, _BYTES_BEFORE_SIZES, _SIZE_BYTES = 256, 16, 216, 8
_ONSET_BYTES = 32


def read_edf(path: Path, source: str) -> Recording:
    """Read an EDF file. Of one that is still being written, read the whole data records so far."""
    with _opened(path, source) as edf, path.open("rb") as file:
        promised = int(file.read(_FIXED_BYTES)[_RECORD_COUNT])  # -1 while recording
        if promised > edf.num_data_records or not edf.num_data_records:
            raise InputError(f"it is cut short after {edf.num_data_records} data records")
        leads = [
            Lead(
                signal.label.strip() or f"signal {index}",
                signal.physical_dimension.strip(),
                signal.sampling_frequency,
                signal.samples_per_data_record * edf.num_data_records,
                _Channel(path, source, index),
            )
            for index, signal in enumerate(edf.signals)
        ]
        if edf.reserved.startswith("EDF+D") and not edf.is_continuous:
            onsets_s = _record_onsets(path, edf)
            leads = [_with_gaps(lead, onsets_s) for lead in leads]
        return Recording(source, tuple(leads), _start(edf))


@contextmanager
def _opened(path: Path, source: str) -> Iterator[edfio.Edf]:
    try:
        with warnings.catch_warnings(action="ignore"):
            # The specification says ASCII, yet many writers put "µV" in Latin-1.
            yield edfio.read_edf(path, header_encoding="latin-1")
    except (ValueError, ArithmeticError, LookupError, UnboundLocalError) as error:
        raise InputError(f"{source} is not a whole, valid EDF file: {error}") from error


@dataclass(frozen=True)
class _Channel:
    path: Path
    source: str
    index: int

    def __call__(self, start: int, stop: int) -> Floats:
        # Mapping the file anew for each stretch lets go of the pages that the last one touched.
        with _opened(self.path, self.source) as edf:
            signal = edf.signals[self.index]
            fs = signal.sampling_frequency
            return signal.get_data_slice(start / fs, stop / fs).astype(np.float32)


def _record_onsets(path: Path, edf: edfio.Edf) -> Floats:
    """Return when each data record begins, which edfio keeps to itself."""
    with path.open("rb") as file:
        count = int(file.read(_FIXED_BYTES)[_SIGNAL_COUNT])
        labels = [file.read(_LABEL_BYTES).strip() for _ in range(count)]
        file.seek(_FIXED_BYTES + count * _BYTES_BEFORE_SIZES)
        sizes = [2 * int(file.read(_SIZE_BYTES)) for _ in range(count)]
        first = edf.bytes_in_header_record + sum(sizes[: labels.index(b"EDF Annotations")])
        onsets_s = np.empty(edf.num_data_records)
        for record in range(len(onsets_s)):
            file.seek(first + record * sum(sizes))
            onsets_s[record] = float(file.read(_ONSET_BYTES).partition(b"\x14")[0])
    if not np.all(np.diff(onsets_s) > 0.99 * edf.data_record_duration):
        raise InputError("its data records overlap in time")
    return onsets_s - float(onsets_s[0])


def _with_gaps(lead: Lead, onsets_s: Floats) -> Lead:
    stored = np.arange(len(onsets_s) + 1) * (lead.length // len(onsets_s))
    reader = Interrupted(lead.read, stored, np.rint(onsets_s * lead.fs).astype(np.int64))
    return replace(lead, length=reader.length, read=reader)


def _start(edf: edfio.Edf) -> datetime | time | None:
    start: datetime | time | None = None
    with suppress(ValueError):  # anonymising blanks the date, and may set the time to midnight
        start = edf.starttime
        start = edf.startdatetime
    return None if start == time(0) else start
