"""Finding a table's header and first data row from the first lines of its text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from qbiokernel.errors import InputError
from qbiokernel.tables.cells import fold, is_number, is_word
from qbiokernel.tables.rows import (
    LINE,
    ONE_COLUMN,
    SPACES,
    Row,
    filled_rows,
    find_separator,
    is_comment,
    typical_rows,
)

_BRACKETED = re.compile(r"\s*[(\[][^()\[\]]*[)\]]$")
# Such as (60.5) or <5: bad data, to be reported, and not a title.
_SPOILED_NUMBER = re.compile(r"\W*(\d[\d.,]*|inf(inity)?)\W*", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[]\D*\d?\D+\d?[)\]]|[%°]\w?|units?|deg(rees?)?|rad(ians?)?|[kmμun]?([vsgml]|hz|mol)|cm|sec(onds)?"
    r"|min|years?|days?|bpm|mmhg|a\.?u\.?|adu|\w{1,4}/\w{1,4}|hh:mm:ss\S*"
)


@dataclass(frozen=True)
class Layout:
    """Where a table lies in its text."""

    separator: str
    columns: tuple[str, ...]
    has_header: bool
    units: dict[str, str]
    preamble: tuple[str, ...]
    blank_is_gap: bool


def name_keys(column: str) -> set[str]:
    """Return the folded names that a column answers to: with and without a unit in brackets."""
    return {fold(column), fold(_BRACKETED.sub("", column))}


def plain_name(column: str) -> str:
    """Return a name other than `LINE`, and than the * and ^...$ that are patterns to polars."""
    return f"{column} " if re.fullmatch(rf"{LINE}|\*|\^.*\$", column) else column


def find_layout(
    lines: Sequence[str],
    name: str,
    expect: Sequence[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
) -> Layout:
    """Work out a table's layout from its first lines.

    The last lines in view are surely data. They give the separator, the width and the columns
    of numbers, and the table starts at the first row like them.
    """
    separator, rows = (
        (separator, filled_rows(lines, separator))
        if separator
        else find_separator(lines, name, decimal)
    )
    sample = typical_rows(rows)
    if not sample:
        raise InputError(f"{name} is empty")
    width = Counter(row.extent for row in sample).most_common(1)[0][0]
    start = _first_data_row(rows, sample)
    header, units = _find_header(rows, start, width, separator, expect)

    if header is None:
        first_line = next((row.line for row in rows[start:]), 1)
        names = [""] * max(row.extent for row in sample)
    else:
        first_line = (units or header).line + 1 + "".join((units or header).cells).count("\n")
        names = _header_names(header, separator)
        below = lines[first_line - 1 : first_line]
        if len(names) == width - 1 and below and below[0].startswith('"'):
            names.insert(0, "")  # R's write.table gives its quoted row names no heading
        widest = max(row.extent for row in rows)
        while not names[-1] and len(names) > widest:
            names.pop()
    # Python's csv module on Windows can leave a blank line after every row.
    double_spaced = len(sample) > 2 and len({row.line % 2 for row in sample}) == 1
    columns = _distinct(names)
    return Layout(
        separator=separator,
        columns=columns,
        has_header=header is not None,
        units={k: v for k, v in zip(columns, units.cells if units else (), strict=False) if v},
        preamble=tuple(line.rstrip("\n") for line in lines[: first_line - 1]),
        blank_is_gap=len(columns) == 1 and not double_spaced,
    )


def _first_data_row(rows: Sequence[Row], sample: Sequence[Row]) -> int:
    """Return the index of the first row that has numbers where the sample has them."""
    votes: Counter[int] = Counter()
    for row in sample:
        for i, cell in enumerate(row.cells):
            votes[i] += 1 if is_number(cell) else -is_word(cell)
    numeric = {i for i, vote in votes.items() if vote > 0}

    def is_detail(row: Row) -> bool:  # such as "Sample rate,500"
        return len(row.filled) <= 2 and row.filled[0][0].isalpha() and _is_name(row.filled[0])

    details_differ = 2 * sum(map(is_detail, sample)) < len(sample)
    for index, row in enumerate(rows):
        if is_comment(row, 2) or (details_differ and is_detail(row)):
            continue
        cells = [cell for i, cell in enumerate(row.cells) if i in numeric and cell]
        if 2 * sum(map(_is_name, cells)) < len(cells) and not _is_units(row):
            return index
    return len(rows)


def _find_header(
    rows: Sequence[Row], start: int, width: int, separator: str, expect: Sequence[str]
) -> tuple[Row | None, Row | None]:
    """Return the row of names and the row of units, where the table has them."""

    def names(row: Row) -> list[str]:
        return _header_names(row, separator)

    def could_head(row: Row) -> bool:
        count = len(names(row))
        if separator == ONE_COLUMN:
            return _heads_one_column(row, rows[start:])
        if is_comment(row, 2):  # as numpy.savetxt writes a header
            return row is rows[start - 1] and count == width > 1
        if separator == SPACES and count not in (width, width - 1):
            return False
        return 2 * len(row.filled) >= width

    def merit(row: Row) -> tuple[bool, int, bool]:
        # A row with a word of the data in its place is likelier to be spoiled data than names.
        words = {(i, cell) for i, cell in enumerate(row.cells) if is_word(cell)}
        is_new = all(words.isdisjoint(enumerate(data.cells)) for data in rows[start : start + 20])
        return not any(map(is_number, row.filled)), min(len(set(row.filled)), width), is_new

    def has_expected(row: Row) -> bool:
        return all(any(fold(name) in name_keys(cell) for cell in names(row)) for name in expect)

    above = list(filter(could_head, rows[:start]))
    if separator == ONE_COLUMN:  # a name stands right above the data, or above its unit
        above = list(takewhile(could_head, reversed(rows[:start])))[::-1]
    header = next(filter(has_expected, [*reversed(above), *rows[start:]]), None) if expect else None
    if header is None and above:
        named = [row for row in above if not _is_units(row)] or above[:1]
        in_order = named if start == len(rows) else reversed(named)
        header = max(in_order, key=merit)
    if header is None and start < len(rows) and _names_are_numbers(rows[start:]):
        header = rows[start]
    if header is None:
        return None, None
    below = [row for row in rows[:start] if row.line > header.line]
    return header, below[0] if below and start < len(rows) and _is_units(below[0]) else None


def _is_name(cell: str) -> bool:
    return is_word(cell) and not _SPOILED_NUMBER.fullmatch(cell)


def _is_units(row: Row) -> bool:
    units = sum(
        bool(_UNIT.fullmatch(fold(cell).strip("'"))) for cell in row.filled if is_word(cell)
    )
    return 2 * units > sum(map(is_word, row.filled)) and not any(map(is_number, row.filled))


def _heads_one_column(row: Row, data: Sequence[Row]) -> bool:
    """Tell a lone column's name from a detail ("Unit,mV") and from a title above a blank line."""
    text = _BRACKETED.sub("", row.cells[0])
    is_title = " " in text and bool(data) and data[0].line > row.line + 1
    return not (is_comment(row, 1) or is_title or re.search("[,;:=\t]", text))


def _names_are_numbers(rows: Sequence[Row]) -> bool:
    """Recognise a header such as "label,400,410,420", or the 0,1,2 that pandas writes."""
    first, *rest = rows
    if len(set(first.cells)) < len(first.cells):
        return False
    if len(first.filled) > 3 and first.filled == [str(i) for i in range(len(first.filled))]:
        return True
    for i, cell in enumerate(first.cells):
        column = [row.cells[i] for row in rest if i < len(row.cells)]
        if cell.isidentifier() and _is_name(cell) and column and not any(map(is_word, column)):
            return True
    return False


def _header_names(row: Row, separator: str) -> list[str]:
    names = [" ".join(cell.split()) for cell in row.cells]
    if separator == SPACES:  # "time (s)" is one name
        names = [name for name in names if not _BRACKETED.fullmatch(name)]
        names = names[1:] if names[:1] == ["#"] else names
    elif names[0].startswith("# ") and not names[0].startswith("# of "):
        names[0] = names[0][2:]
    return names


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    """Name the unnamed columns, and mark each repeat of a name with its column's number."""
    columns: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        column = plain_name(name) or f"column_{number}"
        while column in columns:
            column += f" [{number}]"
        columns[column] = None
    return tuple(columns)
