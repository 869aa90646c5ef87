"""The user's own beat positions: an array, a table, or a WFDB annotation file."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Floats, Ints
from qbiokernel.ecg.recording import Lead
from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike

if TYPE_CHECKING:
    from qbiokernel.tables import Table

_SAMPLE_COLUMNS = ("sample", "samples", "ECG_R_Peaks", "r_peaks", "rpeaks", "peaks", "peak")
_TIME_COLUMNS = ("time_s", "time", "seconds", "time_ms", "onset")
_SHORTEST_INTERVAL_S = 0.1  # for the median; nearer positions are in some other unit
_END_OF_ANNOTATIONS = b"\0\0"


def beat_positions(beats: PathLike | ArrayLike, lead: Lead, decimal: str | None = None) -> Ints:
    """Return ascending sample numbers. Whole numbers are samples, and fractions are seconds."""
    if isinstance(beats, str | os.PathLike):
        name, samples = os.fspath(beats), _read(Path(beats), lead.fs, decimal)
    else:
        name = "beats"
        try:
            samples = _as_samples(np.asarray(beats, float), lead.fs)
        except (TypeError, ValueError) as error:
            raise InputError(f"beats must be numbers: {error}") from error
    if samples.ndim != 1 or not samples.size:
        raise InputError(f"{name}: expected positions of shape (beats,), got {samples.shape}")
    samples = np.unique(np.rint(samples))
    outside = samples[~((samples >= 0) & (samples < lead.length))]
    if outside.size:
        raise InputError(
            f"{name} has a beat at sample {outside[0]:.0f}, outside the recording's 0 to "
            f"{lead.length - 1}: give samples at {lead.fs:.6g} Hz, or a column time_s"
        )
    if len(samples) > 1 and np.median(np.diff(samples)) < _SHORTEST_INTERVAL_S * lead.fs:
        raise InputError(
            f"the beats of {name} are under {_SHORTEST_INTERVAL_S} s apart: give their positions, "
            "not their intervals, in a column named sample or time_s"
        )
    return samples.astype(np.int64)


def _read(path: Path, fs: float, decimal: str | None) -> Floats:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    with path.open("rb") as file:
        start = file.read(2)
        file.seek(max(0, path.stat().st_size - 2))
        annotations = file.read() == _END_OF_ANNOTATIONS and start not in (b"PK", b"\x1f\x8b")
    return _read_annotations(path, fs) if annotations else _read_table(path, fs, decimal)


def _read_annotations(path: Path, fs: float) -> Floats:
    import wfdb

    from qbiokernel.ecg.formats.wfdb_record import wfdb_errors
    from qbiokernel.ecg.references import CLASS_OF

    with wfdb_errors(str(path), "annotation file"):
        marks = wfdb.read_annotations(path.absolute())
    is_beat = np.isin(np.array(marks.symbols, str), list(CLASS_OF))
    return np.asarray(marks.sample_indices[is_beat] * (fs / (marks.fs or fs)), float)


def _read_table(path: Path, fs: float, decimal: str | None) -> Floats:
    from qbiokernel.ecg.formats.clock import unit_of
    from qbiokernel.tables import open_table

    table = open_table(path, decimal=decimal)
    if column := next(filter(None, map(table.find, _SAMPLE_COLUMNS)), None):
        samples = _positions(table, column)
        if (fractions := samples[samples != np.rint(samples)]).size:
            raise InputError(
                f"{path} has the sample {fractions[0]:g}, which is no whole number: remove any "
                "thousands marks, or name the column time_s if it holds seconds"
            )
        return samples
    if column := next(filter(None, map(table.find, _TIME_COLUMNS)), None):
        unit_s = unit_of(f"{column} {table.units.get(column, '')}") or 1.0
        return _positions(table, column) * unit_s * fs
    if len(table.numeric_columns) != 1:
        raise InputError(f"{path} needs one column of positions, or one named sample or time_s")
    values = _positions(table, table.numeric_columns[0])
    unit = unit_of(table.numeric_columns[0])
    return values * unit * fs if unit else _as_samples(values, fs)


def _positions(table: "Table", column: str) -> Floats:
    """Read a column. A beat without its position is refused: left out, it would make a pause."""
    from qbiokernel.tables import LINE

    others = [other for other in table.columns if other != column]
    frame = table.read([column], others, lines=True)
    values = frame[column].to_numpy()
    missing = np.isnan(values)
    if missing.all():
        raise InputError(f"{table.name} has no positions in its column {column!r}")
    if missing[: (~missing).sum()].any():  # a column may end before the others do
        place = table.where(frame[LINE][int(missing.argmax())])
        raise InputError(f"{place} has no value for {column}: fill it in, or delete the row")
    return np.asarray(values[~missing])


def _as_samples(values: Floats, fs: float) -> Floats:
    return values if np.all(values == np.rint(values)) else values * fs
