"""An open table: its columns are known, and any of them can be read as numbers or as text."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property

import polars as pl

from qbiokernel.arrays import Floats
from qbiokernel.errors import InputError, LimitError
from qbiokernel.tables import cells
from qbiokernel.tables.layout import name_keys
from qbiokernel.tables.rows import LINE

MAX_CELLS = 400_000_000  # 3.2 GB of numbers: 24 hours of a time and a lead at 2,000 Hz


class NotANumberError(InputError):
    """A cell in a column of numbers cannot be read as one."""


class Table(ABC):
    """A table whose first rows have been read. Made by `open_table`.

    Attributes
    ----------
    name : str
        What messages call the table.
    columns : tuple of str
        The columns' names; ``column_1``, ``column_2``... where the file gives none.
    has_header : bool
        Whether the file names its columns.
    preamble : tuple of str
        Every line above the first row of data, the header included.
    units : dict
        Each column's entry in a row of units below the header.
    head : polars.DataFrame
        The first rows, as text.
    """

    name: str
    columns: tuple[str, ...]
    has_header: bool = True
    preamble: tuple[str, ...] = ()
    units: dict[str, str]
    head: pl.DataFrame
    _decimal: str | None = None
    _row_word = "row"

    @abstractmethod
    def _blocks(self, columns: Sequence[str], numbers: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Yield `columns` and `LINE`, with cells as the file has them."""

    def find(self, name: str) -> str | None:
        """Return the column called `name`, but for case, spacing and a unit in brackets."""
        found = self._columns_by_key.get(cells.fold(name), [])
        if name in found and not any(column.startswith(f"{name} [") for column in found):
            return name
        if len(found) > 1:
            raise InputError(f"{self.name} has {len(found)} columns called {name!r}: rename one")
        return found[0] if found else None

    @cached_property
    def _columns_by_key(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for column in self.columns:
            for key in name_keys(column):
                index.setdefault(key, []).append(column)
        return index

    def column(self, name: str) -> str:
        """Return what `find` does, or raise an error that lists the columns."""
        if (found := self.find(name)) is not None:
            return found
        if not self.has_header:
            hint = f"add a header row, or use column_1 to column_{len(self.columns)}"
        elif close := get_close_matches(name, self.columns, n=1):
            hint = f"is it {close[0]!r}?"
        else:
            more = ", ..." if len(self.columns) > 12 else ""
            hint = f"its columns are {', '.join(map(repr, self.columns[:12]))}{more}"
        raise InputError(f"{self.name} has no column {name!r}: {hint}")

    def where(self, line: int) -> str:
        """Name a value of `LINE` for a message, as in ``data.csv, line 12``."""
        return f"{self.name}, {self._row_word} {line}"

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        """The columns whose first rows hold more numbers than words."""
        return self._survey.numeric

    def numbers(self, *columns: str, gaps: bool = False) -> tuple[Floats, ...]:
        """Return columns as arrays, with NaN for a missing value. See `read`."""
        frame = self.read(numbers=columns, gaps=gaps)
        return tuple(frame[column].to_numpy(writable=True) for column in columns)

    def read(
        self,
        numbers: Sequence[str] = (),
        texts: Sequence[str] = (),
        *,
        gaps: bool = False,
        lines: bool = False,
        max_rows: int = MAX_CELLS,
    ) -> pl.DataFrame:
        """Read some columns of the whole table.

        Parameters
        ----------
        numbers, texts : sequence of str
            Columns to read as Float64 and as String, found as by `column`. A cell that is
            neither a finite number nor a spelling of "missing" is an error.
        gaps : bool
            Keep a row whose cells in these columns are all missing, unless only such rows follow.
        lines : bool
            Add the column `LINE`, which holds each row's line in the file.
        max_rows : int
            Refuse a longer table.

        Returns
        -------
        polars.DataFrame
            The columns under the names asked for, null where a value is missing.
        """
        names = [*numbers, *texts]
        parts, rows = [], 0
        for part in self.stream(numbers, texts):
            rows += part.height
            check_size(self.name, rows * len(names))
            if rows > max_rows:
                raise LimitError(f"{self.name} has over {max_rows:,} rows: split it into parts")
            parts.append(part if lines else part.drop(LINE))
        frame = pl.concat(parts) if parts else pl.DataFrame()
        if parts and all(frame[name].has_nulls() for name in names):
            kept = frame.select(pl.any_horizontal(pl.exclude(LINE).is_not_null())).to_series()
            frame = frame[: kept.arg_true()[-1] + 1] if gaps and kept.any() else frame.filter(kept)
        if frame.is_empty():
            raise InputError(f"{self.name} has no rows with a value for {', '.join(names)}")
        return frame

    def stream(
        self, numbers: Sequence[str] = (), texts: Sequence[str] = ()
    ) -> Iterator[pl.DataFrame]:
        """Yield what `read` returns, a block at a time, with `LINE` and with every empty row."""
        real = {name: self.column(name) for name in (*numbers, *texts)}
        marks = {name: self._decimal_mark(real[name]) for name in numbers}
        as_text = {real[name] for name in texts}
        plain = [real[n] for n in numbers if marks[n] != "," and real[n] not in as_text]
        for block in self._blocks(list(dict.fromkeys(real.values())), plain):
            part = {n: self._to_numbers(block[real[n]], block[LINE], marks[n]) for n in numbers}
            part |= {name: cells.to_texts(block[real[name]]) for name in texts}
            yield pl.DataFrame(part | {LINE: block[LINE]})

    def _to_numbers(self, column: pl.Series, lines: pl.Series, mark: str | None) -> pl.Series:
        numbers, unreadable = cells.to_numbers(column, mark)
        if unreadable is None:
            return numbers
        value = str(column[unreadable]).strip()
        problem = "is not a finite number: correct it, or leave the cell empty"
        if cells.is_number(value) and "," in value:
            problem = "could have a decimal or a thousands comma: pass --decimal , or --decimal ."
        place = f"{self.where(lines[unreadable])}, column {column.name!r}"
        raise NotANumberError(f"{place}: {value[:40]!r} {problem}")

    def _decimal_mark(self, column: str) -> str | None:
        """Return the mark that the column's first rows prove, or failing that the table's."""
        marks = self._survey.marks[column] or self._table_marks
        return self._decimal or (next(iter(marks)) if len(marks) == 1 else None)

    @cached_property
    def _table_marks(self) -> set[str]:
        return {mark for column in self.numeric_columns for mark in self._survey.marks[column]}

    @cached_property
    def _survey(self) -> cells.Survey:
        return cells.survey(self.head)


def check_size(name: str, size: int) -> None:
    """Refuse to read more than `MAX_CELLS` cells."""
    if size > MAX_CELLS:
        raise LimitError(f"{name} has over {MAX_CELLS:,} cells to read: split it into parts")
