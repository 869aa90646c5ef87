"""Cutting the body of a text table into cells, a block at a time, in bounded memory."""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Iterator, Sequence
from typing import TextIO

import numpy as np
import polars as pl

from qbiokernel.errors import InputError, LimitError
from qbiokernel.tables.layout import Layout
from qbiokernel.tables.rows import LINE, SAMPLE_ROWS, SPACES, Row, is_comment, split_rows

BLOCK_CHARACTERS = 1 << 22
MAX_LINE_CHARACTERS = 1 << 22
MAX_ABSENT_CELLS = 1 << 26  # in one block: short rows are padded to the table's width

_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_SUMMARY = re.compile(r"(grand )?totals?:?|(sum|mean|average):?", re.IGNORECASE)


def read_line(stream: TextIO, name: str) -> str:
    """Read to the end of the line, unless that is unreasonably far."""
    line = stream.readline(MAX_LINE_CHARACTERS)
    if len(line) == MAX_LINE_CHARACTERS:
        raise LimitError(
            f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters: "
            "put each row or sample on a line of its own"
        )
    return line


def read_blocks(
    stream: TextIO,
    name: str,
    layout: Layout,
    columns: Sequence[str],
    plain_numbers: Collection[str],
) -> Iterator[pl.DataFrame]:
    """Yield `columns` and `LINE`. Cells are text, or floats in `plain_numbers` if all parse."""
    for _ in layout.preamble:
        read_line(stream, name)
    line = len(layout.preamble) + 1
    # Each column costs time in each block, so a wide table gets blocks of some hundred rows.
    length = BLOCK_CHARACTERS * min(1 + len(layout.columns) // 1000, 32)
    block = _next_block(stream, name, length)
    while block:
        if not block.endswith("\n"):
            _refuse_cut_row(block, name, layout, line)
            block += "\n"
        frame, count = _split(block, name, layout, line, columns, plain_numbers)
        yield frame
        last, block = block, _next_block(stream, name, length)
        if not block:
            _refuse_totals(last, name, layout, line)
        line += count


def read_head(lines: Sequence[str], name: str, layout: Layout) -> pl.DataFrame:
    """Return the data among a table's first lines, as text."""
    above = len(layout.preamble)
    block = "".join(lines[above:]).removesuffix("\n") + "\n"
    frame, _ = _split(block, name, layout, above + 1, layout.columns, ())
    return frame.select(pl.exclude(LINE).str.strip_chars())


def _split(
    block: str,
    name: str,
    layout: Layout,
    first_line: int,
    columns: Sequence[str],
    plain_numbers: Collection[str],
) -> tuple[pl.DataFrame, int]:
    """Return a block's rows, and the number of its lines."""
    ends = np.frombuffer(block.encode(), np.uint8) == ord("\n")  # str.count is several times slower
    count, text = int(np.count_nonzero(ends)), block
    lines = np.arange(first_line, first_line + count, dtype=np.uint32)
    if not layout.blank_is_gap and (ends[0] or (ends[1:] & ends[:-1]).any()):
        lines = lines[np.diff(np.flatnonzero(ends), prepend=-1) > 1]
        text = re.sub("\n\n+", "\n", block).lstrip("\n")
    if len(lines) * len(layout.columns) - len(block) > MAX_ABSENT_CELLS:
        raise InputError(
            f"{name}: the rows from line {first_line} on have far fewer cells than the table has "
            f"columns ({len(layout.columns):,}): remove what is not part of the table"
        )
    if not text:
        frame: pl.DataFrame | None = pl.DataFrame(schema=dict.fromkeys(columns, pl.String))
    else:
        frame = _split_quickly(text, len(lines), layout, columns, plain_numbers)
    if frame is None:
        frame = _split_carefully(io.StringIO(block), name, layout, first_line)
        return frame.select(*columns, LINE), count
    return frame.with_columns(pl.Series(LINE, lines)), count


def _next_block(stream: TextIO, name: str, length: int) -> str:
    block = stream.read(length) + read_line(stream, name)
    if '"' in block and block.count('"') % 2:  # a quoted cell may run on over several lines
        for _ in range(1000):
            block += (line := read_line(stream, name))
            if line.count('"') % 2:
                break
    return block


def _split_quickly(
    block: str, count: int, layout: Layout, columns: Sequence[str], plain_numbers: Collection[str]
) -> pl.DataFrame | None:
    """Split with polars, which wants one regular row on each line; else return None."""
    separator = layout.separator
    if separator == SPACES:
        spaced = pl.Series([block.replace("\t", " ")]).str.replace_all("  +", " ")
        block = spaced.str.replace_all("\n ", "\n", literal=True).item().lstrip(" ")
    remark = any(c in block and (block[0] == c or f"\n{c}" in block) for c in "#`")
    if remark or ('"' in block and separator != SPACES and f'{separator} "' in block):
        return None

    beyond = LINE  # one more column than the table has shows whether a row is too long
    for floats in (set(plain_numbers), set()) if plain_numbers else (set(),):
        try:
            scan = pl.scan_csv(
                block.encode(),
                has_header=False,
                separator=separator,
                schema={c: pl.Float64 if c in floats else pl.String for c in layout.columns}
                | {beyond: pl.String},
                missing_columns="insert",
                extra_columns="ignore",
                truncate_ragged_lines=True,
            )
            frame = scan.select(*columns, beyond).collect()
        except pl.exceptions.PolarsError:
            continue
        if frame.height != count or frame[beyond].count():
            return None
        # polars reads a line of spaces as a row of empty cells, which would be a gap.
        may_be_blank = not layout.blank_is_gap and frame[columns[-1]].has_nulls()
        return None if may_be_blank and _BLANK_LINE.search("\n" + block) else frame.drop(beyond)
    return None


def _split_carefully(
    lines: Iterator[str], name: str, layout: Layout, first_line: int
) -> pl.DataFrame:
    """Split with the csv module, which forgives loose quoting and knows each row's line."""
    width = len(layout.columns)
    kept: list[Row] = []
    for row in split_rows(lines, layout.separator, first_line):
        blank = len(row.cells) <= 1 and not row.filled
        if is_comment(row, width) or (blank and not layout.blank_is_gap):
            continue
        if len(row.cells) > width and row.extent > width:
            raise InputError(
                f"{name}, line {row.line} has {row.extent} cells where the table has {width} "
                f"columns ({row.cells[row.extent - 1]!r} is past the last): name every column, "
                "and put quotes around a value that holds the separator"
            )
        if any(cell.count(layout.separator) >= width > 1 and "\n" in cell for cell in row.cells):
            raise InputError(
                f'{name}, line {row.line}: a quote (") opens a cell that runs on into the next '
                "rows: close it or remove it"
            )
        kept.append(row)
    cells = {
        column: [row.cells[i] if i < len(row.cells) else None for row in kept]
        for i, column in enumerate(layout.columns)
    }
    frame = pl.DataFrame(cells, schema=dict.fromkeys(layout.columns, pl.String))
    return frame.with_columns(pl.Series(LINE, [row.line for row in kept], pl.UInt32))


def _refuse_cut_row(block: str, name: str, layout: Layout, first_line: int) -> None:
    """Refuse a short last row with no line end, unless the rows above leave out cells too."""
    lines = block.rsplit("\n", SAMPLE_ROWS)[-SAMPLE_ROWS:]
    upwards = (next(split_rows([line], layout.separator)) for line in reversed(lines))
    last, width = next(upwards), len(layout.columns)
    if len(last.cells) >= width or not last.filled or is_comment(last, width):
        return
    ends_long_cell = lines[-1].count('"') % 2
    if not ends_long_cell and all(len(row.cells) >= width for row in upwards if row.filled):
        line = first_line + block.count("\n")
        raise InputError(
            f"{name} looks cut short: it ends in line {line}, after {len(last.cells)} of "
            f"{width} cells. Copy or export it again, or delete that line"
        )


def _refuse_totals(block: str, name: str, layout: Layout, first_line: int) -> None:
    above, _, last = block.rstrip(layout.separator + " \n").rpartition("\n")
    cells = next(split_rows([last], layout.separator)).filled
    word = cells[0] if cells else ""
    if _SUMMARY.fullmatch(word) and word not in above:
        line = first_line + above.count("\n") + 1
        raise InputError(f"{name}, line {line}: {word!r} starts a summary, not data: delete it")
