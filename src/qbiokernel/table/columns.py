"""Deciding what each column of a table is for. The labels play no part in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from qbiokernel.errors import InputError
from qbiokernel.storage import Stored
from qbiokernel.tables import LINE, NotANumberError, Table, fold, survey

MAX_TABLE_ROWS = 10_000_000
FEW_VALUES = 10  # a column with no more is a set of categories, whatever it is called

_PERSON = r"(patient|subject|participant|person|donor|animal|mouse|individual)"
_THING = rf"({_PERSON}|sample|case|record|specimen|row|serial)"
_SURELY_ID = re.compile(rf"(.* )?(id|uuid|identifier)|id .*|{_THING}id|unnamed: 0|mrn")
_MAYBE_ID = re.compile(rf"{_THING}( ?(code|name|number|code number|no\.?|nr|#))?|name|accession")
_PERSON_ID = re.compile(rf"{_PERSON}( ?(id|code|name|number|no\.?|nr|#))?|mrn")
_DATE = re.compile(r"(\w+ )?(date|timestamp)|date (of )?\w+")
# Such as "12 mg", "5%", "$40", "<0.1" and the accountants' "(3.5)" and "3.5-".
_ADORNED_NUMBER = r"^(\([\d.,]+\)|[<>~$€£] ?-?[\d.,]+|-?[\d.,]+(-| ?%| [^\d\s]\S{0,7}))$"


@dataclass(frozen=True)
class Columns(Stored):
    """The role of each column of a table.

    Attributes
    ----------
    label, group : str or None
    numbers, texts : list of str
        The features.
    ids : list of str
        Columns that name a row. They are no features, and predictions repeat them.
    left_out : dict
        Every column that is not used, ids included, with the reason.
    """

    label: str | None
    group: str | None
    numbers: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def features(self) -> list[str]:
        """The columns that a model learns from."""
        return self.numbers + self.texts

    def try_out(self) -> None:
        for name in self.features + self.ids + [self.label or "", self.group or ""]:
            fold(name)


def read_columns(
    table: Table,
    label: str | None,
    group: str | None,
    ignore: Sequence[str],
    keep: Sequence[str],
    categorical: Sequence[str],
) -> tuple[Columns, pl.DataFrame]:
    """Read a table, with `LINE`, and give each column its role. See `compare` for the options."""
    label, group = (None if name is None else table.column(name) for name in (label, group))
    if label is not None and label == group:
        raise InputError(f"{label!r} cannot be both the label and the group")
    ignored, kept, as_text = (set(map(table.column, c)) for c in (ignore, keep, categorical))
    kept |= as_text
    candidates = [c for c in table.columns if c not in (label, group) and c not in ignored]
    if not candidates:
        raise InputError(f"{table.name} has no column left to learn from")
    maybe_ids = {c for c in candidates if c not in kept and _is_named_as_id(c)}
    numbers = (set(table.numeric_columns) - as_text - maybe_ids).intersection(candidates)

    def read() -> pl.DataFrame:
        texts = [c for c in (label, group, *candidates) if c is not None and c not in numbers]
        try:
            in_order = [c for c in candidates if c in numbers]
            return table.read(in_order, texts, lines=True, max_rows=MAX_TABLE_ROWS)
        except NotANumberError as error:
            raise InputError(f"{error}; for a column of codes, pass --categorical") from error

    frame = read()
    ids = {c: "an id" for c in maybe_ids if _is_id(frame[c])}
    # A column of numbers may start with many empty cells, or merely be named like an id.
    if late := survey(frame.select(set(candidates) - numbers - as_text - set(ids))).numeric:
        numbers.update(late)
        frame = read()
    if group is None and label is not None:
        group = next((c for c in candidates if c in ids and _names_people(frame[c])), None)

    columns = Columns(label, group, left_out={c: "as asked" for c in table.columns if c in ignored})
    for name in candidates:
        column = frame[name]
        if name == group:
            continue
        if column.n_unique() == 1:
            columns.left_out[name] = "constant" if column.count() else "empty"
        elif name not in kept and (reason := ids.get(name) or _names_rows(column, table, frame)):
            columns.left_out[name] = reason
            columns.ids.append(name)
        else:
            (columns.numbers if name in numbers else columns.texts).append(name)
    if not columns.features:
        raise InputError(f"{table.name} has no column to learn from: {describe_left_out(columns)}")
    return columns, frame


def describe_left_out(columns: Columns) -> str:
    """List the unused columns with their reasons."""
    return ", ".join(f"{name} ({reason})" for name, reason in columns.left_out.items())


def _words(name: str) -> str:
    return fold(re.sub(r"(?<=[a-z])[.-]?(?=I[Dd]$)|[.-](?=id$)", " ", name))


def _is_named_as_id(name: str) -> bool:
    return bool(_SURELY_ID.fullmatch(_words(name)) or _MAYBE_ID.fullmatch(_words(name)))


def _is_id(column: pl.Series) -> bool:
    """Say whether a column of text that is named like an id holds ids, and not measurements."""
    values = column.cast(pl.Float64, strict=False)
    if (values != values.round()).any():
        return False
    return bool(_SURELY_ID.fullmatch(_words(column.name))) or column.n_unique() > FEW_VALUES


def _names_people(ids: pl.Series) -> bool:
    """Say whether ids are those of patients or the like, some of whom have several rows."""
    repeated = 1 < ids.drop_nulls().n_unique() < ids.count()
    return repeated and bool(_PERSON_ID.fullmatch(_words(ids.name)))


def _names_rows(column: pl.Series, table: Table, frame: pl.DataFrame) -> str | None:
    """Return why a column's values look like the rows' names, if they do."""
    distinct = column.n_unique()
    if distinct <= FEW_VALUES:
        return None
    if _DATE.fullmatch(_words(column.name)):  # also when a spreadsheet has made numbers of them
        return "a date"
    if column.dtype.is_numeric():
        if distinct < len(column) or column.has_nulls() or (column.to_numpy() % 1).any():
            return None
        steps = column.diff().drop_nulls()
        is_index = column.name == "column_1" and table.has_header  # as pandas and R write it
        counts = is_index or (steps > 0).all() or (column.sort().diff() == 1).sum() == len(steps)
        return "a row number" if counts else None
    adorned = column.str.contains(_ADORNED_NUMBER).arg_true()
    if len(adorned) and 2 * (len(adorned) + column.cast(float, strict=False).count()) > len(column):
        raise InputError(
            f"{table.where(frame[LINE][adorned[0]])}, column {column.name!r}: "
            f"{column[adorned[0]]!r} is not a plain number: remove what is written around it, "
            "or pass --ignore or --categorical"
        )
    return "text that differs from row to row" if 2 * distinct > column.count() else None
