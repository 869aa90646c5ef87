"""WFDB records, of one segment or many, read through the wfdb package."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from pathlib import Path
from typing import Any

import wfdb

from qbiokernel.arrays import Floats
from qbiokernel.ecg.recording import Lead, Recording
from qbiokernel.errors import InputError, LimitError, QbiokernelError

MAX_HEADER_BYTES = 2**22
NO_FILE = "~"  # WFDB's name for a gap between segments, or a signal that is not stored
_PLAIN_NAME = re.compile(r"[\w-][\w.-]*")
# Each call of wfdb parses the header anew, so a lead of up to this many samples is read once.
_READ_WHOLE = 2**20


def read_wfdb(path: Path, source: str) -> Recording:
    """Read the record whose header is at `path`. Only files in the header's folder are opened."""
    path = path.absolute()  # wfdb takes a relative name such as "s3://a" for an address
    with wfdb_errors(source):
        header, segments, _ = _survey(path)
        # The first segment, a layout or not, lists every signal of the record.
        signals = segments[0].signals if segments else ()
        frames = header.n_frames
        if not frames and any(signal.file_name != NO_FILE for signal in signals):
            # A header may leave the length to the signal file.
            frames = wfdb.read_record(path, layout="expanded", channels=[0]).metadata.n_frames
    leads = []
    for index, signal in enumerate(signals):
        per_frame = signal.samples_per_frame or 1
        name = (signal.name or "").strip() or f"signal {index}"
        reader = _Channel(path, source, index, per_frame, (frames or 0) * per_frame)
        fs = float(header.fs * per_frame)
        leads.append(Lead(name, signal.units or "", fs, reader.length, reader))
    return Recording(source, tuple(leads), _start(header))


def named_files(path: Path) -> list[Path]:
    """Return the segment headers and the signal files of the record whose header is at `path`."""
    with wfdb_errors(str(path)):
        return _survey(path.absolute())[2]


@contextmanager
def wfdb_errors(source: str, kind: str = "record") -> Iterator[None]:
    """Turn whatever wfdb raises on a damaged file into an error that names the file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (QbiokernelError, MemoryError):
        raise
    except Exception as error:  # wfdb has no error type of its own, and raises a dozen others
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{source} is not a whole, valid WFDB {kind}: {cause}") from error


@dataclass(frozen=True)
class _Channel:
    path: Path
    source: str
    index: int
    per_frame: int
    length: int

    def __call__(self, start: int, stop: int) -> Floats:
        if self.length > _READ_WHOLE:
            return self._read(start, stop)
        return self._whole[start:stop].copy()

    @cached_property
    def _whole(self) -> Floats:
        return self._read(0, self.length)

    def _read(self, start: int, stop: int) -> Floats:
        first, skipped = divmod(start, self.per_frame)
        with wfdb_errors(self.source):
            record = wfdb.read_record(
                self.path,
                layout="expanded",
                channels=[self.index],
                start=first,
                stop=-(-stop // self.per_frame),
                resolution=32,
            )
        values: Floats = record.signals.values[0]
        return values[skipped : skipped + stop - start]


def _survey(path: Path) -> tuple[Any, list[Any], list[Path]]:
    """Return a record's header, those of its segments, and the files that they name."""
    header = _read_header(path)
    segments, files = [header], []
    if isinstance(header, wfdb.MultiSegmentHeader):
        names = [segment.name for segment in header.segments if segment.name != NO_FILE]
        files = [_beside(path, f"{name}.hea") for name in names]
        segments = [_read_header(file) for file in files]
    names = [signal.file_name for segment in segments for signal in segment.signals]
    files += [_beside(path, name) for name in dict.fromkeys(names) if name != NO_FILE]
    return header, segments, files


def _read_header(path: Path) -> Any:
    if path.stat().st_size > MAX_HEADER_BYTES:
        raise LimitError(f"{path.name} is over {MAX_HEADER_BYTES >> 20} MiB: it is no WFDB header")
    return wfdb.read_header(path)


def _beside(header: Path, name: str) -> Path:
    """Return the path of a file that a header names, which must lie in the header's folder."""
    if not _PLAIN_NAME.fullmatch(name):
        raise InputError(f"{header.name} names {name!r}, which is not a file in its own folder")
    path = header.with_name(name)
    if not path.is_file():
        raise InputError(f"{header.name} needs the file {name} beside it, which is missing")
    return path


def _start(header: Any) -> datetime | time | None:
    clock: time | None = header.base_time
    if clock is not None and header.base_date is not None:
        return datetime.combine(header.base_date, clock)
    return clock
