"""The public data sets: where they lie, and fetching what is missing."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.downloads import data_folder, fetch, fetch_bytes
from qbiokernel.errors import DownloadError, InputError

Progress = Callable[[int, int], None]

PHYSIONET_URL = "https://physionet.org/files"  # QBIOKERNEL_PHYSIONET_URL names a mirror
UCR_URL = "https://www.timeseriesclassification.com/aeon-toolkit"  # and QBIOKERNEL_UCR_URL
_VERSION = "1.0.0"
_SUFFIXES = {
    "mitdb": (".hea", ".dat", ".atr"),
    "svdb": (".hea", ".dat", ".atr"),
    "ptbdb": (".hea", ".dat", ".xyz"),
}
CREDITS = {
    "mitdb": "MIT-BIH Arrhythmia Database (Moody and Mark), PhysioNet, ODC-By 1.0",
    "svdb": "MIT-BIH Supraventricular Arrhythmia Database (Greenwald), PhysioNet, ODC-By 1.0",
}

# The inter-patient split of de Chazal et al. (2004), which leaves out the four paced records.
DS1 = (
    *("101", "106", "108", "109", "112", "114", "115", "116", "118", "119", "122"),
    *("124", "201", "203", "205", "207", "208", "209", "215", "220", "223", "230"),
)
DS2 = (
    *("100", "103", "105", "111", "113", "117", "121", "123", "200", "202", "210"),
    *("212", "213", "214", "219", "221", "222", "228", "231", "232", "233", "234"),
)

_RECORD_NAME = re.compile(r"(\w+/)?\w+")
_ECG5000_COLUMNS = 141


def silent(done: int, total: int) -> None:
    """Report no progress."""


def physionet_records(database: str, progress: Progress = silent) -> list[Path]:
    """Return the records that a database's ``RECORDS`` file lists, downloading what is missing.

    Each download is checked against PhysioNet's ``SHA256SUMS.txt``. One that was interrupted
    resumes at the next file.
    """
    folder = data_folder() / database
    url = f"{_address('QBIOKERNEL_PHYSIONET_URL', PHYSIONET_URL)}/{database}/{_VERSION}"
    checksums: dict[str, str] = {}

    def download(names: Sequence[str]) -> None:
        missing = [name for name in names if not (folder / name).exists()]
        if missing and not checksums:
            checksums.update(_checksums(url))
        for done, name in enumerate(missing):
            progress(done, len(missing))
            if name not in checksums:
                raise DownloadError(f"{url}/SHA256SUMS.txt has no checksum for {name}")
            fetch(f"{url}/{name}", folder / name, sha256=checksums[name])

    download(["RECORDS"])
    records = (folder / "RECORDS").read_text("utf-8-sig", errors="replace").split()
    if not records or not all(map(_RECORD_NAME.fullmatch, records)):
        raise InputError(f"{folder / 'RECORDS'} is not a list of records: delete it and try again")
    download([record + suffix for record in records for suffix in _SUFFIXES[database]])
    return [folder / record for record in records]


def read_ecg5000(part: str) -> tuple[Floats, Ints]:
    """Return the beats, (n, 140), and classes of "TRAIN" or "TEST". Class 1 is normal."""
    path = data_folder() / "ucr" / f"ECG5000_{part}.tsv"
    try:
        table = np.loadtxt(path, ndmin=2) if path.exists() else _download_ecg5000(part)
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}): delete it and try again") from error
    if table.shape[1] != _ECG5000_COLUMNS or not np.isfinite(table).all():
        raise InputError(f"expected a class and 140 samples in each row of ECG5000_{part}")
    return table[:, 1:], table[:, 0].astype(int)


def _download_ecg5000(part: str) -> Floats:
    """Read from the UCR archive's zip, which has no published checksum beyond the zip's own."""
    url = f"{_address('QBIOKERNEL_UCR_URL', UCR_URL)}/ECG5000.zip"
    path = fetch(url, data_folder() / "ucr" / "ECG5000.zip")
    try:
        with zipfile.ZipFile(path) as archive, archive.open(f"ECG5000_{part}.txt") as stream:
            return np.loadtxt(io.TextIOWrapper(stream, "ascii"), ndmin=2, max_rows=5000)
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        path.unlink()
        raise DownloadError(f"{url} is not the ECG5000 archive: {error}") from error


def _address(variable: str, default: str) -> str:
    return os.environ.get(variable, "").rstrip("/") or default


def _checksums(url: str) -> dict[str, str]:
    listing = fetch_bytes(f"{url}/SHA256SUMS.txt").decode(errors="replace")
    return {name: digest for digest, name in re.findall(r"([0-9a-f]{64}) [ *]?(\S+)", listing)}
