"""What a cell means: a number in one of its spellings, a missing value, or text."""

from __future__ import annotations

import re
import unicodedata
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
MISSING_TEXT = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "?")
# "None" and "-" can be categories, so they are missing only among numbers. In lower case.
MISSING_NUMBER = frozenset(
    {"none", "missing", "n.a.", "n.d.", "nd", "-nan", "\\n", ".", "-", "--", "–", "—"}
    | {spelling.lower() for spelling in MISSING_TEXT + SPREADSHEET_ERRORS}
)

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_WITH_POINT = rf"^[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[, '’]\d{{3}})+)(?:\.\d*)?|\.\d+){_EXPONENT}$"
_WITH_COMMA = rf"^[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[. '’]\d{{3}})+)(?:,\d+)?|,\d+){_EXPONENT}$"
_POINT, _COMMA = re.compile(_WITH_POINT), re.compile(_WITH_COMMA)


def fold(name: str) -> str:
    """Return a name without the differences of case and spacing that people do not mean."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def is_number(cell: str) -> bool:
    """Say whether a cell is a number, with either decimal mark."""
    cell = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    return bool(_POINT.match(cell) or _COMMA.match(cell))


def is_word(cell: str) -> bool:
    """Say whether a cell is neither a number nor a missing value."""
    return not is_number(cell) and cell.lower() not in MISSING_NUMBER


class Survey(NamedTuple):
    """What columns of text hold.

    Attributes
    ----------
    numeric : tuple of str
        The columns with more numbers than words.
    marks : dict
        Each column's decimal marks, as far as a cell proves them: 12,5 does, but 1,234 does not.
    """

    numeric: tuple[str, ...]
    marks: dict[str, set[str]]


def survey(frame: pl.DataFrame) -> Survey:
    """Look through columns of text, all in one pass, since there may be thousands."""
    cells = pl.concat([pl.Series(dtype=pl.String), *frame], rechunk=True).fill_null("")
    point = np.isfinite(cells.cast(pl.Float64, strict=False).to_numpy())
    comma = cells.str.contains(_WITH_COMMA).to_numpy(writable=True)
    missing, odd = np.zeros_like(point), np.flatnonzero(~point)
    plain = _tidy(cells.gather(odd))  # most cells are plain numbers, and are spared this
    point[odd], comma[odd] = plain.str.contains(_WITH_POINT), plain.str.contains(_WITH_COMMA)
    missing[odd] = _is_missing(plain)
    point, comma, missing = np.reshape([point, comma, missing], (3, frame.width, frame.height))
    numeric = 2 * (point | comma).sum(axis=1) > (~missing).sum(axis=1)
    proofs = zip((point & ~comma).any(axis=1), (comma & ~point).any(axis=1), strict=True)
    marks = [set(compress(".,", proof)) for proof in proofs]
    names = frame.columns
    return Survey(tuple(compress(names, numeric)), dict(zip(names, marks, strict=True)))


def _tidy(cells: pl.Series) -> pl.Series:
    plain = cells.str.normalize("NFKC").str.replace("−", "-", literal=True)
    return plain.str.strip_chars().str.strip_chars_end(",;")  # a lone column's stray separators


def _is_missing(plain: pl.Series) -> pl.Series:
    return plain.str.to_lowercase().is_in(list(MISSING_NUMBER))


def to_texts(cells: pl.Series) -> pl.Series:
    """Return cells as tidy text, null where missing."""
    text = cells.cast(pl.String).str.normalize("NFC")
    text = text.str.replace_all(r"[\s\x00]+", " ").str.strip_chars()
    return text.set(text.is_in(MISSING_TEXT + SPREADSHEET_ERRORS).fill_null(False), None)


def to_numbers(cells: pl.Series, mark: str | None) -> tuple[pl.Series, int | None]:
    """Return cells as numbers, null where missing, and where the first unreadable one is.

    `mark` settles only cells such as 1,234 and 1.234, which either decimal mark could explain.
    Without it the second is taken as written and the first is unreadable.
    """
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        numbers = cells.cast(pl.Float64)
        if np.isfinite(numbers.to_numpy()).all():
            return numbers, None
        return numbers.fill_nan(None), _first(numbers.is_infinite().arg_true())
    text = cells.cast(pl.String)
    quick = text
    if mark == ",":  # a point may group thousands here, so send such cells the slow way
        quick = text.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    numbers = quick.cast(pl.Float64, strict=False)
    odd = (text.is_not_null() & ~numbers.is_finite().fill_null(False)).arg_true()
    if odd.is_empty():
        return numbers, None
    spelled = _tidy(text.gather(odd))
    values = spelled.to_frame("cell").select(_spelled_number(pl.col("cell"), mark)).to_series()
    unreadable = ~values.is_finite().fill_null(False)
    return numbers.scatter(odd, values), _first(odd.filter(unreadable & ~_is_missing(spelled)))


def _first(positions: pl.Series) -> int | None:
    return int(positions[0]) if len(positions) else None


def _spelled_number(cell: pl.Expr, mark: str | None) -> pl.Expr:
    point = pl.when(cell.str.contains(_WITH_POINT)).then(cell.str.replace_all("[, '’]", ""))
    comma = pl.when(cell.str.contains(_WITH_COMMA)).then(
        cell.str.replace_all("[. '’]", "").str.replace(",", ".", literal=True)
    )
    number = pl.coalesce(comma, point) if mark == "," else pl.coalesce(point, comma)
    if mark is None:
        ambiguous = cell.str.contains(r"^[+-]?[1-9]\d{0,2},\d{3}$")
        number = pl.when(~ambiguous).then(number)
    return number.cast(pl.Float64, strict=False)
