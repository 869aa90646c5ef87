"""The time column of a text export: which one it is, its unit, its rate and its gaps."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
import polars as pl

from qbiokernel.arrays import Floats, Ints
from qbiokernel.errors import InputError
from qbiokernel.tables import LINE, Table, fold

_TIME_NAME = re.compile(r"time|elapsed|zeit|temps\b|tiempo|^(t|ts|date|sec(ond)?s?|ms(ec)?)\b")
_COUNTER_NAME = re.compile(r"(sample ?(#|no\.?|number|index|id)?|index|idx|n?seq|row|frame|#)")
_UNITS_S = {
    r"ns|nano\w*": 1e-9,
    r"us|μs|usec|micro\w*": 1e-6,
    r"ms|msecs?|milli\w*": 1e-3,
    r"s|secs?|seconds?": 1.0,
    r"min|minutes?": 60.0,
}
_CLOCK = r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)(?: ?([+-])(\d\d):?(\d\d))?"
_DATE = r"(\d{4}-\d\d-\d\d)"
_UNIX_TIMES_S = (1e9, 4e9)  # from 2001 to 2096
_USUAL_RATES_HZ = (50, 5000)
_DAY_S = 86400
_GAP = 2.5  # times the longest ordinary step


@dataclass(frozen=True)
class Clock:
    """A column of times: numbers of `unit_s` seconds, if that is known, or else clock readings."""

    column: str
    is_text: bool
    unit_s: float | None


def find_clock(table: Table) -> tuple[Clock | None, set[str]]:
    """Return the best time column, and all the columns that only count time or rows."""
    clocks, counters = [], set()
    for column in table.columns:
        name, cells = fold(column).strip("'"), table.head[column].drop_nulls()
        if column not in table.numeric_columns:
            if 2 * cells.str.contains(_CLOCK).sum() > len(cells):
                clocks.append(Clock(column, is_text=True, unit_s=1.0))
            continue
        steps = cells.str.strip_chars().str.replace(",", ".").cast(float, strict=False).diff()
        steps = steps.drop_nulls()
        rises = len(steps) > 1 and (steps > 0).all()
        if _TIME_NAME.search(name):
            clocks.append(Clock(column, False, unit_of(f"{name} {table.units.get(column, '')}")))
        elif rises and (_COUNTER_NAME.fullmatch(name) or (steps == 1).all()):
            counters.add(column)
        elif rises and len(steps) > 50:
            clocks.append(Clock(column, False, None))
    # A device's own numbers are steadier than the readings of the phone that received them.
    best = min(clocks, key=lambda clock: (clock.unit_s is None, clock.is_text), default=None)
    return best, counters | {clock.column for clock in clocks}


def unit_of(heading: str) -> float | None:
    """Return the seconds in the unit of time that a heading names."""
    named = (
        unit_s for rule, unit_s in _UNITS_S.items() if re.search(rf"\b({rule})\b", fold(heading))
    )
    return next(named, None)


def first_reading(table: Table) -> datetime | None:
    """Return the date and time in a table's first row, if it has one."""
    for cell in table.head.row(0):
        with suppress(ValueError):
            if cell and ":" in cell:
                return datetime.fromisoformat(cell.strip())
    return None


@dataclass
class Timeline:
    """Follows a time column block by block, and keeps only where it jumps."""

    table: Table
    clock: Clock
    rows: int = 0
    _first: float = np.nan
    _last: float = np.nan
    _elapsed: float = 0.0
    _longest_step: float = np.inf
    _jump_rows: list[int] = field(default_factory=list)
    _jumps: list[float] = field(default_factory=list)

    def add(self, block: pl.DataFrame) -> None:
        """Take in the next rows."""
        cells = block[self.clock.column]
        times = _seconds(cells) if self.clock.is_text else cells.to_numpy()
        self._refuse(block, np.flatnonzero(np.isnan(times)), "has no time that can be read")
        if not self.rows:
            self._first = self._last = float(times[0])
        steps = np.diff(times, prepend=self._last)
        if self.clock.is_text:  # a clock with no date starts again at midnight
            steps[(steps < -0.9 * _DAY_S) & (steps >= -_DAY_S)] += _DAY_S
        if np.isinf(self._longest_step) and (steps > 0).any():
            # Times that are rounded, or stamped a packet at a time, rise in uneven steps.
            usual = max(np.quantile(steps, 0.995, method="lower"), np.median(steps[steps > 0]))
            self._longest_step = _GAP * float(usual)
        backwards = np.flatnonzero(steps < -self._longest_step)
        self._refuse(block, backwards, "is earlier than the row before: sort or split the file")
        jumps = np.flatnonzero(steps > self._longest_step)
        self._jump_rows += (self.rows + jumps).tolist()
        self._jumps += steps[jumps].tolist()
        self._elapsed += float(steps.sum() - steps[jumps].sum())
        self._last, self.rows = float(times[-1]), self.rows + len(times)

    @property
    def step(self) -> float:
        """The mean time between samples, gaps left out, in the column's unit."""
        return self._elapsed / max(1, self.rows - 1 - len(self._jumps))

    @property
    def fs(self) -> float | None:
        """The sampling rate, unless the column's unit cannot be told."""
        if not self.step > 0 or (unit_s := self._unit_s()) is None:
            return None
        fs = 1 / (self.step * unit_s)
        return float(round(fs)) if abs(fs - round(fs)) * self.rows < fs else fs

    @property
    def start(self) -> datetime | None:
        """The first time, if the column counts from 1970."""
        seconds = self._first * (self._unit_s() or 0)
        if self.clock.is_text or not _UNIX_TIMES_S[0] < seconds < _UNIX_TIMES_S[1]:
            return None
        return datetime.fromtimestamp(seconds, UTC)

    def runs(self) -> tuple[Ints, Ints]:
        """Return the rows that bound each unbroken run, and the sample at which each begins."""
        rows = np.array([0, *self._jump_rows, self.rows])
        lost = np.array(self._jumps) / self.step - 1 if self.step > 0 else 0 * np.array(self._jumps)
        lost = np.rint(np.cumsum(lost.clip(0)).clip(max=2**60)).astype(np.int64)
        return rows, rows[:-1] + np.append(0, lost)

    def _unit_s(self) -> float | None:
        if self.clock.unit_s is not None:
            return self.clock.unit_s
        # The units are a thousandfold apart, so at most one gives a date of our time or a usual
        # rate. Steps of about 1 stay undecided: milliseconds, seconds or rows.
        for unit_s in (1.0, 1e-3, 1e-6, 1e-9):
            if _UNIX_TIMES_S[0] < self._first * unit_s < _UNIX_TIMES_S[1]:
                return unit_s
        for unit_s in () if 0.1 < self.step < 1.5 else (1.0, 1e-3, 1e-6, 1e-9):
            if 0.99 / _USUAL_RATES_HZ[1] < self.step * unit_s < 1.01 / _USUAL_RATES_HZ[0]:
                return unit_s
        return None

    def _refuse(self, block: pl.DataFrame, rows: Ints, problem: str) -> None:
        if rows.size:
            raise InputError(f"{self.table.where(block[LINE][int(rows[0])])} {problem}")


def _seconds(readings: pl.Series) -> Floats:
    """Return readings such as 1:02.5, 10:01:02.5 or 2020-01-31T10:01:02.5+01:00 as seconds."""
    cell = pl.col("cell")
    part = pl.col("parts").struct
    hours, minutes, seconds, zone_hours, zone_minutes = (
        part[index].str.replace(",", ".").cast(float) for index in (0, 1, 2, 4, 5)
    )
    days = cell.str.extract(_DATE).str.to_date("%Y-%m-%d", strict=False).cast(float).fill_null(0)
    zone = (3600 * zone_hours + 60 * zone_minutes).fill_null(0)
    local = _DAY_S * days + 3600 * hours.fill_null(0) + 60 * minutes + seconds
    frame = readings.to_frame("cell").with_columns(parts=cell.str.extract_groups(_CLOCK))
    total = pl.when(part[3] == "-").then(local + zone).otherwise(local - zone)
    return frame.select(total).to_series().to_numpy()
