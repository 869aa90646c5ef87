"""Finding a table's separator, header and first data row from the first lines of its text."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from qbiokernel.errors import InputError
from qbiokernel.tables.cells import MISSING_NUMBER, fold, is_number, is_word

SPACES = " "  # stands for any run of spaces and tabs
ONE_COLUMN = "\x1f"  # a separator that no line holds
SAMPLE_ROWS = 50  # how many of the last rows in view show what a data row looks like

_BRACKETED = re.compile(r"\s*[(\[][^()\[\]]*[)\]]$")
# Such as (60.5) or <5: bad data, to be reported, and not a title.
_SPOILED_NUMBER = re.compile(r"\W*(\d[\d.,]*|inf(inity)?)\W*", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[]\D*\d?\D+\d?[)\]]|[%°]\w?|units?|deg(rees?)?|rad(ians?)?|[kmμun]?([vsgml]|hz|mol)|cm|sec(onds)?"
    r"|min|years?|days?|bpm|mmhg|a\.?u\.?|adu|\w{1,4}/\w{1,4}|hh:mm:ss\S*"
)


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
        return max((i + 1 for i, cell in enumerate(self.cells) if cell), default=0)


@dataclass(frozen=True)
class Layout:
    """Where a table lies in its text."""

    separator: str
    columns: tuple[str, ...]
    has_header: bool
    units: dict[str, str]
    preamble: tuple[str, ...]
    blank_is_gap: bool


def split_rows(lines: Iterable[str], separator: str, first_line: int = 1) -> Iterator[Row]:
    """Split lines, which keep their line ends, into rows of stripped cells."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # A quote in a comment opens no cell.
    lines = (line.replace('"', "") if line.startswith("# ") else line for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    for cells in reader:
        yield Row(first_line + start, [cell.strip() for cell in cells])
        start = reader.line_num


def is_comment(row: Row, width: int) -> bool:
    """Say whether a row is a remark, and not data that starts with #, such as #N/A or #12."""
    first = row.cells[0] if row.cells else ""
    if first.startswith(("```", "# ", "##")) or first == "#":
        return True
    short = len(row.cells) < width or width == 1
    return first.startswith("#") and short and first.lower() not in MISSING_NUMBER


def name_keys(column: str) -> set[str]:
    """Return the folded names that a column answers to: with and without a unit in brackets."""
    return {fold(column), fold(_BRACKETED.sub("", column))}


def plain_name(column: str) -> str:
    """Return a name that polars cannot take for a pattern, as it does * and ^...$."""
    return f"{column} " if re.fullmatch(r"\*|\^.*\$", column) else column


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
    separator = separator or _find_separator(lines, name, decimal)
    rows = [row for row in split_rows(lines, separator) if row.filled]
    sample = _sample(rows)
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
        while not names[-1] and len(names) > max(row.extent for row in rows):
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


def _sample(rows: Sequence[Row]) -> list[Row]:
    body = [row for row in rows if not is_comment(row, 2)]
    return body[len(body) // 2 :][-SAMPLE_ROWS:]


def _find_separator(lines: Sequence[str], name: str, decimal: str | None) -> str:
    if lines and (hint := re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0])):
        return hint[1]
    tried = {mark: [row for row in split_rows(lines, mark) if row.filled] for mark in "\t;|, "}

    def splits(mark: str) -> bool:
        sample = _sample(tried[mark])
        return 2 * sum(len(row.cells) > 1 for row in sample) > len(sample)

    def regular_rows(mark: str) -> int:
        widths = Counter(len(row.cells) for row in tried[mark] if len(row.cells) > 1)
        return max(widths.values())

    def share_of_numbers(mark: str) -> float:
        cells = [cell for row in _sample(tried[mark]) for cell in row.filled]
        return sum(map(is_number, cells)) / len(cells)

    best = max(filter(splits, "\t;|,"), key=regular_rows, default=None)
    if splits(SPACES) and (best is None or (best == "," and share_of_numbers(SPACES) == 1)):
        return SPACES
    if best is None or (best == "," and _one_column_of_decimals(tried[","], name, decimal)):
        return ONE_COLUMN
    return best


def _one_column_of_decimals(rows: Sequence[Row], name: str, decimal: str | None) -> bool:
    """Tell lines such as 12,5 that hold one number from those that hold two."""

    def fits(row: Row) -> bool:
        return bool(re.fullmatch(r"[+-]?\d+(,\d+)?", ",".join(row.cells)))

    if not all(fits(row) or len(row.cells) == 1 for row in _sample(rows)):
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


def _first_data_row(rows: Sequence[Row], sample: Sequence[Row]) -> int:
    """Return the index of the first row that has numbers where the sample has them."""
    votes: Counter[int] = Counter()
    for row in sample:
        for i, cell in enumerate(row.cells):
            votes[i] += is_number(cell) - is_word(cell)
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

    def merit(row: Row) -> tuple[bool, int]:
        return not any(map(is_number, row.filled)), min(len(set(row.filled)), width)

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
