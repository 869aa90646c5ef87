"""Reading a recording, whatever its format. Each format's library is imported on first use."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from qbiokernel.ecg.recording import Recording, settle_rate
from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike

SUFFIXES = (".hea", ".edf", ".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz")

_EDF_MAGIC = b"0       "
_EDF_HEAD = 256  # bytes, among which an EDF file has no line end and a table has several
_WFDB_SUFFIXES = (".dat", ".mat", ".xyz", ".atr")
_PACKED = (".edf.gz", ".dat.gz")


def read_recording(
    path: PathLike, fs: float | None = None, name: str | None = None, **table_options: Any
) -> Recording:
    """Open a WFDB record, an EDF file or a text export.

    Parameters
    ----------
    path : path
        A local file. For WFDB, the record's name, its header or its signal file.
    fs : float, optional
        The sampling rate in Hz, for a file that does not state it.
    name : str, optional
        What to call the recording in results and messages, if not its path.
    **table_options
        `decimal`, `sheet` and `max_bytes`, as `qbiokernel.tables.open_table` takes them.
    """
    source, file = name or os.fspath(path), Path(path)
    header = _wfdb_header(file)
    if header and not header.stat().st_size:
        raise InputError(f"{source} has an empty WFDB header")
    if header:
        from qbiokernel.ecg.formats.wfdb_record import read_wfdb

        recording = read_wfdb(header, source)
    elif not file.exists() or file.is_dir():
        raise InputError(f"{source}: no such file or WFDB record")
    elif file.is_file() and _is_edf(file):
        from qbiokernel.ecg.formats.edf import read_edf

        recording = read_edf(file, source)
    else:
        from qbiokernel.ecg.formats.text import read_text
        from qbiokernel.tables import open_table

        try:
            table = open_table(file, source, **table_options)
        except InputError as error:
            if file.name.lower().endswith(_PACKED):
                raise InputError(f"{source} is compressed: unpack it first") from error
            if file.suffix.lower() not in _WFDB_SUFFIXES:
                raise
            raise InputError(f"{source} needs its WFDB header {file.stem}.hea beside it") from error
        return read_text(table, fs)
    if recording.leads:
        rates = [lead.fs for lead in recording.leads]
        settle_rate(source, min(rates, key=lambda rate: abs(rate - (fs or 0))), fs)
    return recording


def distinct_recordings(paths: Iterable[str]) -> dict[str, list[Path]]:
    """Return one of the `paths` for each recording, with all the files that it consists of.

    A WFDB record counts once, however many of its headers, segments and signal files are named.
    """
    files = {path: _files_of(Path(path).absolute()) for path in paths}
    taken = {part for parts in files.values() for part in parts[1:] if part != parts[0]}
    distinct = {}
    for path, parts in files.items():
        if parts[0] not in taken:
            taken.add(parts[0])
            distinct[path] = parts
    return distinct


def _files_of(path: Path) -> list[Path]:
    if not (header := _wfdb_header(path)):
        return [path]
    from qbiokernel.ecg.formats.wfdb_record import named_files

    with suppress(InputError):  # reading the record will say what is wrong
        return [header, *named_files(header)]
    return [header]


def _wfdb_header(file: Path) -> Path | None:
    if file.suffix.lower() == ".hea":
        header = file
    elif file.suffix.lower() in _WFDB_SUFFIXES:
        header = file.with_suffix(".hea")
    else:
        header = Path(f"{file}.hea")
    return header if header.is_file() else None


def _is_edf(file: Path) -> bool:
    with file.open("rb") as stream:
        head = stream.read(_EDF_HEAD)
    named = bool(head) and file.suffix.lower() == ".edf"
    return (named or head.startswith(_EDF_MAGIC)) and b"\n" not in head
