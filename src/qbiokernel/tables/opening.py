"""Opening a table of any format."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl

from qbiokernel.errors import InputError, LimitError
from qbiokernel.tables import delimited, formats
from qbiokernel.tables.layout import find_layout, plain_name
from qbiokernel.tables.rows import LINE
from qbiokernel.tables.table import Table, check_size

BLOCK_ROWS = 1 << 20
HEAD_LINES = 1000
HEAD_CHARACTERS = 1 << 18


class _TextTable(Table):
    _row_word = "line"

    def __init__(
        self,
        source: formats.Source,
        name: str,
        expect: Sequence[str],
        decimal: str | None,
        max_bytes: int,
        separator: str | None = None,
    ) -> None:
        self.name, self._source, self._decimal = name, source, decimal
        formats.check_unpacked_size(source, name, max_bytes)
        lines: list[str] = []
        size = 0
        with formats.open_text(source, name) as stream:
            while len(lines) < HEAD_LINES and (size < HEAD_CHARACTERS or len(lines) < 8):
                if not (line := delimited.read_line(stream, name)):
                    break
                lines.append(line)
                size += len(line)
            layout = find_layout(lines, name, expect, separator, decimal)
            self.head = delimited.read_head(lines, name, layout)
        self._layout, self.columns, self.has_header = layout, layout.columns, layout.has_header
        self.preamble, self.units = layout.preamble, layout.units

    def _blocks(self, columns: Sequence[str], numbers: Sequence[str]) -> Iterator[pl.DataFrame]:
        with formats.open_text(self._source, self.name) as stream:
            yield from delimited.read_blocks(stream, self.name, self._layout, columns, numbers)


class _Sheet(_TextTable):
    _row_word = "row"


class _TypedTable(Table):
    """A Parquet file or a data frame."""

    def __init__(self, source: formats.Source | pl.DataFrame, name: str, decimal: str | None):
        self.name, self._source, self._decimal, self.units = name, source, decimal, {}
        flat = ~(pl.selectors.nested() | pl.selectors.binary() | pl.selectors.duration())
        with self._scan() as scan:
            self.head = scan.head(HEAD_LINES).select(flat.cast(pl.String)).collect()
            self._height: int = scan.select(pl.len()).collect().item()
        self.columns = tuple(self.head.columns)

    @contextmanager
    def _scan(self) -> Iterator[pl.LazyFrame]:
        if isinstance(self._source, pl.DataFrame):
            yield self._source.lazy().rename(plain_name)
        else:
            with formats.open_bytes(self._source, self.name) as stream:
                yield pl.scan_parquet(stream).rename(plain_name)

    def _blocks(self, columns: Sequence[str], numbers: Sequence[str]) -> Iterator[pl.DataFrame]:
        check_size(self.name, self._height * len(columns))
        with self._scan() as scan:
            frame = scan.select(pl.selectors.by_name(columns)).collect()
        for first in range(0, frame.height, BLOCK_ROWS):
            block = frame.slice(first, BLOCK_ROWS).with_row_index(LINE, first + 1)
            yield block.with_columns(pl.selectors.float().fill_nan(None))


def open_table(
    source: str | os.PathLike[str] | bytes | pl.DataFrame,
    name: str | None = None,
    *,
    expect: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    max_bytes: int = formats.MAX_BYTES,
) -> Table:
    """Open delimited text (gzipped or not), a workbook or Parquet, reading its first rows.

    Parameters
    ----------
    source : path, bytes or polars.DataFrame
        The content tells the format, whatever the file is called.
    name : str, optional
        What messages call the table; by default its path.
    expect : sequence of str
        Columns that the table must have. They settle which row is the header, and which sheet.
    sheet : str, optional
        The sheet to read, where a workbook has several tables.
    decimal : {".", ","}, optional
        The decimal mark, where no value shows which it is.
    max_bytes : int
        The most text to unpack.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark is '.' or ',', not {decimal!r}")
    if not isinstance(source, bytes | pl.DataFrame):
        name, source = name or os.fspath(source), Path(source)
        if source.is_fifo() or source.is_char_device():  # a pipe can be read only once
            with formats.open_bytes(source, name) as stream:
                source = stream.read(max_bytes + 1)
            if len(source) > max_bytes:
                raise LimitError(f"{name} holds over {max_bytes:,} bytes: split it into parts")
    name = name or "the table"
    table: Table
    if isinstance(source, pl.DataFrame) or formats.signature(source, name) == formats.PARQUET:
        table = _TypedTable(source, name, decimal)
    elif formats.signature(source, name) in (formats.ZIP, formats.OLD_EXCEL):
        sheets = formats.read_sheets(source, name, sheet, max_bytes)
        table = _choose_sheet(sheets, name, expect, decimal)
    else:
        table = _TextTable(source, name, expect, decimal, max_bytes)
    for column in expect:
        table.column(column)
    return table


def _choose_sheet(
    sheets: dict[str, bytes], name: str, expect: Sequence[str], decimal: str | None
) -> Table:
    """Return the one sheet that holds a table, passing over sheets of notes."""

    def opened(title: str) -> Table:
        called = name if len(sheets) == 1 else f"{name}, sheet {title!r}"
        return _Sheet(sheets[title], called, expect, decimal, formats.MAX_BYTES, "\t")

    if not sheets:
        raise InputError(f"{name} is empty")
    tables = {}
    for title in sheets:
        with suppress(InputError):
            table = opened(title)
            if all(map(table.find, expect)) and (expect or table.numeric_columns):
                tables[title] = table
    if len(tables) > 1:
        raise InputError(f"{name} has tables on sheets {', '.join(tables)}: pass --sheet")
    return tables.popitem()[1] if tables else opened(max(sheets, key=lambda t: len(sheets[t])))
