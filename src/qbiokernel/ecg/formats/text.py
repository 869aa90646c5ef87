"""Recordings saved as tables: a row for each sample, a column for each signal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from qbiokernel.arrays import Floats
from qbiokernel.ecg.errors import NotAnEcgError
from qbiokernel.ecg.formats.clock import Clock, Timeline, find_clock, first_reading
from qbiokernel.ecg.formats.preamble import read_preamble
from qbiokernel.ecg.names import is_other_signal
from qbiokernel.ecg.recording import Interrupted, Lead, Reader, Recording, settle_rate
from qbiokernel.errors import InputError
from qbiokernel.tables import Table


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
    values, timeline = columns[0].content
    if len(values) == 1:
        raise InputError(f"{table.name} has one row: put each sample on a line of its own")
    stated = preamble.fs or (timeline.fs if timeline else None)
    if not (stated or fs) and all(is_other_signal(column.name) for column in columns):
        held = ", ".join(column.name for column in columns)
        raise NotAnEcgError(f"{table.name} holds no ECG waveform, only {held}")
    fs = settle_rate(table.name, stated, fs)
    leads = []
    for column in columns:
        reader: Reader = column
        length = len(values)
        if timeline and len((runs := timeline.runs())[1]) > 1:
            reader = Interrupted(column, *runs)
            length = reader.length
        unit = table.units.get(column.name, preamble.unit).strip("'")
        leads.append(Lead(str(names[column.name]), unit, fs, length, reader))
    start = preamble.start or first_reading(table) or (timeline.start if timeline else None)
    return Recording(table.name, tuple(leads), start)


def _may_be_signal(table: Table, column: str) -> bool:
    # A signal may begin with a long gap, so a named column with no words in it counts too.
    cells = table.head[column].drop_nulls().str.strip_chars().str.to_lowercase()
    named = table.has_header and not column.startswith("column_")
    return column in table.numeric_columns or (named and cells.is_in(["", "nan", "na"]).all())


@dataclass
class _Column:
    """The reader of one column, which is loaded when first needed."""

    table: Table
    name: str
    clock: Clock | None

    def __call__(self, start: int, stop: int) -> Floats:
        values = self.content[0][start:stop]
        return np.pad(values, (0, stop - start - len(values)), constant_values=np.nan)

    @cached_property
    def content(self) -> tuple[Floats, Timeline | None]:
        numbers, texts = [self.name], list[str]()
        timeline = None
        if self.clock:
            timeline = Timeline(self.table, self.clock)
            (texts if self.clock.is_text else numbers).append(self.clock.column)
        parts = []
        for block in self.table.stream(numbers, texts):
            if timeline:  # where rows have times, an empty row stands for no sample
                block = block.filter(
                    pl.any_horizontal(pl.selectors.by_name(*numbers, *texts).is_not_null())
                )
                if block.is_empty():
                    continue
                timeline.add(block)
            parts.append(_compact(block[self.name].to_numpy()))
        values = np.concatenate([np.empty(0, np.float32), *parts])
        if not timeline:  # empty rows at the end are not a gap
            values = (
                values[: len(values) - np.isfinite(values[::-1]).argmax()]
                if values.size
                else values
            )
        return values, timeline


def _compact(values: Floats) -> Floats:
    """Return float32, which halves the memory, unless a huge offset would cost the detail."""
    with np.errstate(over="ignore"):
        short = values.astype(np.float32)
    finite = np.isfinite(values)
    error = np.abs(short - values).max(where=finite, initial=0)
    return short if not error or error < 1e-5 * np.ptp(values[finite]) else values
