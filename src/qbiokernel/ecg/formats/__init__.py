"""Reading a recording, whatever its format. Each format's library is imported on first use."""

import os
from pathlib import Path

from qbiokernel.ecg.recording import Recording, settle_rate
from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike

_EDF_MAGIC = b"0       "
_WFDB_SIGNAL_SUFFIXES = (".dat", ".mat")


def read_recording(path: PathLike, fs: float | None = None, name: str | None = None) -> Recording:
    """Open a WFDB record, an EDF file or a text export.

    Parameters
    ----------
    path : path
        A local file. For WFDB, the record's name, its header or its signal file.
    fs : float, optional
        The sampling rate in Hz, for a file that does not state it.
    name : str, optional
        What to call the recording in results and messages, if not its path.
    """
    source, file = name or os.fspath(path), Path(path)
    if header := _wfdb_header(file):
        from qbiokernel.ecg.formats.wfdb_record import read_wfdb

        recording = read_wfdb(header, source)
    elif not file.is_file():
        raise InputError(f"{source}: no such file or WFDB record")
    elif _is_edf(file):
        from qbiokernel.ecg.formats.edf import read_edf

        recording = read_edf(file, source)
    else:
        from qbiokernel.ecg.formats.text import read_text

        return read_text(file, source, fs)
    if recording.leads:
        rates = [lead.fs for lead in recording.leads]
        settle_rate(source, min(rates, key=lambda rate: abs(rate - (fs or 0))), fs)
    return recording


def _wfdb_header(file: Path) -> Path | None:
    if file.suffix == ".hea":
        header = file
    elif file.suffix.lower() in _WFDB_SIGNAL_SUFFIXES:
        header = file.with_suffix(".hea")
    else:
        header = Path(f"{file}.hea")
    return header if header.is_file() else None


def _is_edf(file: Path) -> bool:
    with file.open("rb") as stream:
        head = stream.read(256)
    return file.suffix.lower() == ".edf" or (head.startswith(_EDF_MAGIC) and b"\n" not in head)
