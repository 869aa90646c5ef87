"""Splitting a table's first lines into rows of cells, and finding the separator that does it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from qbiokernel.errors import InputError
from qbiokernel.tables.cells import MISSING_NUMBER, is_number

LINE = "__line__"  # the column that holds each row's line in the file
SPACES = " "  # stands for any run of spaces and tabs
ONE_COLUMN = "\x1f"  # a separator that no line holds
SAMPLE_ROWS = 50  # how many of the last rows in view show what a data row looks like


@dataclass(frozen=True)
class Row:
    """A line's cells, and its number in the file, counted from 1."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]

    @property
    def extent(self) -> int:
        """The number of cells up to the last one that is not empty."""
        return next((i for i in range(len(self.cells), 0, -1) if self.cells[i - 1]), 0)


def split_rows(lines: Iterable[str], separator: str, first_line: int = 1) -> Iterator[Row]:
    """Split lines, which keep their line ends, into rows of stripped cells."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # A quote in a comment opens no cell.
    lines = (line.replace('"', "") if line.startswith("# ") else line for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    for cells in reader:
        yield Row(first_line + start, list(map(str.strip, cells)))
        start = reader.line_num


def filled_rows(lines: Iterable[str], separator: str) -> list[Row]:
    """Return the rows that are not empty."""
    return [row for row in split_rows(lines, separator) if any(row.cells)]


def is_comment(row: Row, width: int) -> bool:
    """Say whether a row is a remark, and not data that starts with #, such as #N/A or #12."""
    first = row.cells[0] if row.cells else ""
    if first.startswith(("```", "# ", "##")) or first == "#":
        return True
    short = len(row.cells) < width or width == 1
    return first.startswith("#") and short and first.lower() not in MISSING_NUMBER


def typical_rows(rows: Sequence[Row]) -> list[Row]:
    """Return some of the last rows, which are surely data."""
    body = [row for row in rows if not is_comment(row, 2)]
    return body[len(body) // 2 :][-SAMPLE_ROWS:]


def find_separator(lines: Sequence[str], name: str, decimal: str | None) -> tuple[str, list[Row]]:
    """Return the separator that gives the most regular rows, and those that are not empty."""
    if lines and (hint := re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0])):
        return hint[1], filled_rows(lines, hint[1])
    text, tried = "".join(lines), {}
    for mark in "\t;|, ":
        if mark in text or (mark == SPACES and "\t" in text):
            with suppress(csv.Error):  # the wrong mark makes one huge cell of a wide table's line
                tried[mark] = filled_rows(lines, mark)

    def splits(mark: str) -> bool:
        sample = typical_rows(tried.get(mark, []))
        return 2 * sum(len(row.cells) > 1 for row in sample) > len(sample)

    def regular_rows(mark: str) -> int:
        widths = Counter(len(row.cells) for row in tried[mark] if len(row.cells) > 1)
        return max(widths.values())

    def share_of_numbers(mark: str) -> float:
        cells = [cell for row in typical_rows(tried[mark]) for cell in row.filled]
        return sum(map(is_number, cells)) / len(cells)

    best = max(filter(splits, "\t;|,"), key=regular_rows, default=None)
    if splits(SPACES) and (best is None or (best == "," and share_of_numbers(SPACES) == 1)):
        return SPACES, tried[SPACES]
    if best is None or (best == "," and _one_column_of_decimals(tried[","], name, decimal)):
        return ONE_COLUMN, filled_rows(lines, ONE_COLUMN)
    return best, tried[best]


def _one_column_of_decimals(rows: Sequence[Row], name: str, decimal: str | None) -> bool:
    """Tell lines such as 12,5 that hold one number from those that hold two."""

    def fits(row: Row) -> bool:
        return bool(re.fullmatch(r"[+-]?\d+(,\d+)?", ",".join(row.cells)))

    if not all(fits(row) or len(row.cells) == 1 for row in typical_rows(rows)):
        return False
    if decimal:
        return decimal == ","
    pairs = [row for row in rows if len(row.cells) == 2 and fits(row)]
    if any(row.cells[0] == "-0" or re.match(r"0\d", row.cells[1]) for row in pairs):
        return True
    above = [row for row in rows if row.line < pairs[0].line and not fits(row)]
    if above and not is_comment(above[-1], 2):
        return len(above[-1].cells) == 1
    if all(len(row.cells[1]) == 1 for row in pairs):
        raise InputError(
            f"{name}, line {pairs[0].line}: {','.join(pairs[0].cells)!r} could be one number or "
            "two: add a header row, or pass --decimal , for one or --decimal . for two"
        )
    return False
