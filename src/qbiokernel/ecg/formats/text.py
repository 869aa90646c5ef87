"""Recordings saved as tables: a row for each sample, a column for each signal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from qbiokernel.arrays import Floats
from qbiokernel.ecg.errors import NotAnEcgError
from qbiokernel.ecg.formats.clock import Clock, Timeline, find_clock, first_reading
from qbiokernel.ecg.formats.preamble import read_preamble
from qbiokernel.ecg.formats.spool import Spool
from qbiokernel.ecg.names import is_ecg, is_other_signal
from qbiokernel.ecg.recording import Interrupted, Lead, Reader, Recording, settle_rate
from qbiokernel.errors import InputError, LimitError
from qbiokernel.tables import Table

MAX_ROWS = 100_000_000  # 27 hours at 1000 Hz


def read_text(table: Table, fs: float | None) -> Recording:
    """Read a plain table, or an export of an Apple Watch, a Polar strap or OpenSignals."""
    preamble = read_preamble(table.preamble, table.name)
    clock, counters = find_clock(table)
    names: dict[str, str | None] = {column: column.strip("'") for column in table.columns}
    if not table.has_header and len(preamble.names) == len(table.columns):
        names = dict(zip(table.columns, preamble.names, strict=True))
    columns = [
        _Column(table, column, clock)
        for column in table.columns
        if names[column] and column not in counters and _may_be_signal(table, column)
    ]
    if not columns:
        raise InputError(f"{table.name} has no column of samples")
    samples, timeline = columns[0].content
    rows = samples.length if timeline else samples.filled  # empty rows at the end are not a gap
    if rows < 2:
        raise InputError(f"{table.name} has no rows of samples: put each on a line of its own")
    stated = preamble.fs or (timeline.fs if timeline else None)
    if not (stated or fs) and all(is_other_signal(column.name) for column in columns):
        held = ", ".join(column.name for column in columns)
        raise NotAnEcgError(f"{table.name} holds no ECG waveform, only {held}")
    fs = settle_rate(table.name, stated, fs)
    leads = []
    for column in columns:
        reader: Reader = column
        length = rows
        if timeline and len((runs := timeline.runs())[1]) > 1:
            reader = Interrupted(column, *runs)
            length = reader.length
        unit = table.units.get(column.name, preamble.unit).strip("'")
        leads.append(Lead(str(names[column.name]), unit, fs, length, reader))
    start = preamble.start or first_reading(table) or (timeline.start if timeline else None)
    return Recording(table.name, tuple(leads), start)


def _may_be_signal(table: Table, column: str) -> bool:
    """Pass over columns of words, but not an ECG, whose unreadable cells must be reported."""
    cells = table.head[column].drop_nulls().str.strip_chars().str.to_lowercase()
    named = table.has_header and not column.startswith("column_")
    has_digits = cells.str.contains(r"^\d").any()
    begins_with_a_gap = named and cells.is_in(["", "nan", "na"]).all()
    return column in table.numeric_columns or begins_with_a_gap or (is_ecg(column) and has_digits)


@dataclass
class _Column:
    """The reader of one column, which is loaded when first needed."""

    table: Table
    name: str
    clock: Clock | None

    def __call__(self, start: int, stop: int) -> Floats:
        return self.content[0].read(start, stop)

    @cached_property
    def content(self) -> tuple[Spool, Timeline | None]:
        numbers, texts = [self.name], list[str]()
        timeline = None
        if self.clock:
            timeline = Timeline(self.table, self.clock)
            (texts if self.clock.is_text else numbers).append(self.clock.column)
        samples = Spool()
        for block in self.table.stream(numbers, texts):
            if timeline:  # where rows have times, an empty row stands for no sample
                block = block.filter(
                    pl.any_horizontal(pl.selectors.by_name(*numbers, *texts).is_not_null())
                )
                if block.is_empty():
                    continue
                timeline.add(block)
            values = block[self.name].to_numpy()
            if _has_thousands_points(values):
                raise InputError(
                    f"{self.table.name}, column {self.name!r} mixes values such as 990 and 1.010: "
                    "if the point marks thousands, pass --decimal ,"
                )
            if samples.length + len(values) > MAX_ROWS:
                raise LimitError(
                    f"{self.table.name} has over {MAX_ROWS:,} rows: split it, or convert it to EDF"
                )
            samples.append(values)
        return samples, timeline


def _has_thousands_points(values: Floats) -> bool:
    """Say whether whole numbers run up to 999, with small fractions in place of larger ones."""
    sizes = np.abs(values[np.isfinite(values)])
    whole = sizes == np.rint(sizes)
    if whole.all() or not whole.any() or not 500 < sizes.max() < 1000:
        return False
    return bool(1 < sizes[~whole].min() < 1.5 and whole.mean() > 0.1)
