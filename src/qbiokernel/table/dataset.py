"""A table as rows to learn from: features, and perhaps labels and groups."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from qbiokernel.arrays import Ints, Strings
from qbiokernel.errors import InputError
from qbiokernel.kernels.points import Batch
from qbiokernel.table.columns import Columns, describe_left_out, read_columns
from qbiokernel.table.preparation import Cells, spelling_key
from qbiokernel.tables import LINE, Table, open_table

MAX_CLASSES = 30
MIN_PER_CLASS = 5  # rows, or groups: fewer cannot be shared among nested folds
COINCIDENCE = 0.01  # equal rows are copies if chance would give the table fewer of them than this

Source = str | os.PathLike[str] | bytes | Table | pl.DataFrame | Any
"""A file, a table that `open_table` gave, or a polars or pandas data frame."""


@dataclass
class Dataset(Batch):
    """Rows to learn from. A label is "" if the table has none; `groups` numbers the groups."""

    cells: Cells
    labels: Strings
    groups: Ints
    columns: Columns
    name: str
    notes: list[str]
    per_row = ("labels", "cells", "groups")


def as_table(source: Source, expect: Sequence[str] = ()) -> Table:
    """Open a source, unless it is open."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike | bytes):
        return open_table(source, expect=expect)
    return open_table(pl.DataFrame(source))


def read_dataset(
    source: Source,
    label: str | None,
    group: str | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    categorical: Sequence[str] = (),
    least: int = MIN_PER_CLASS,
) -> Dataset:
    """Read the rows to learn from. Each class must have `least` rows, or groups."""
    table = as_table(source, [] if label is None else [label])
    columns, frame = read_columns(table, label, group, ignore, keep, categorical)
    notes = [f"Left out: {describe_left_out(columns)}."] if columns.left_out else []
    if columns.group and group is None:
        notes.append(f"Rows with the same {columns.group} were kept together, as by --group.")

    labels = np.full(frame.height, "")
    if columns.label is not None:
        if unlabelled := frame[columns.label].null_count():
            notes.append(f"Rows left out for want of a label: {unlabelled:,}.")
            frame = frame.filter(frame[columns.label].is_not_null())
        labels = _usual_spellings(frame[columns.label])
    groups = _group_numbers(table, frame, columns.group)
    if columns.label is not None and columns.group is None:
        groups = _copy_numbers(frame.select(columns.features))
        if copies := len(groups) - len(np.unique(groups)):
            notes.append(f"Rows that copy another's features, and were kept with it: {copies:,}.")
    if columns.label is not None:
        _check_classes(table, frame, columns, labels, groups, least)
    if frame.height < 2 * MIN_PER_CLASS:
        raise InputError(f"{table.name} has {frame.height} rows: {2 * MIN_PER_CLASS} are needed")
    return Dataset(Cells.of(frame, columns), labels, groups, columns, table.name, notes)


def _usual_spellings(labels: pl.Series) -> Strings:
    frame = pl.DataFrame({"label": labels, "key": spelling_key(labels)})
    usual = frame.select(pl.col("label").mode().min().over("key"))
    return np.array(usual.to_series().to_list(), dtype=str)


def _group_numbers(table: Table, frame: pl.DataFrame, group: str | None) -> Ints:
    if group is None:
        return np.arange(frame.height)
    if frame[group].has_nulls():
        line = frame[LINE].filter(frame[group].is_null())[0]
        raise InputError(f"{table.where(line)} has no {group!r}: every row needs its group")
    return spelling_key(frame[group]).rank("dense").to_numpy().astype(int)


def _copy_numbers(features: pl.DataFrame) -> Ints:
    """Number the rows so that copies share a number: a test row must not also be trained on.

    Where features have few values, different cases are often equal. Those stay apart.
    """
    rows = np.arange(features.height)
    if features.is_empty():
        return rows
    hashes = features.hash_rows().to_numpy()
    _, first, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    if len(first) == len(rows):
        return rows
    expected = np.full(len(rows), float(len(rows)))  # rows like each, were columns independent
    for column in features:
        values = column.hash().to_numpy()
        _, value, counts = np.unique(values, return_inverse=True, return_counts=True)
        expected *= counts[value] / len(rows)
    return np.where(expected < COINCIDENCE, first[kinds], rows)


def _check_classes(
    table: Table, frame: pl.DataFrame, columns: Columns, labels: Strings, groups: Ints, least: int
) -> None:
    classes = np.unique(labels).tolist()
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(
            f"{table.name}: column {columns.label!r} has {len(classes):,} different "
            f"value{'s' * (len(classes) != 1)}, and a label needs from 2 to {MAX_CLASSES} classes"
        )
    for label in classes:
        rows = np.flatnonzero(labels == label)
        if (count := len(np.unique(groups[rows]))) < least:
            unit = f"{columns.group} group" if columns.group else "distinct row"
            raise InputError(
                f"{table.where(frame[LINE][int(rows[0])])}: the class {label!r} has only {count} "
                f"{unit}{'s' * (count > 1)}, and cross-validation needs {least}: "
                "correct it, merge it with another, or remove it"
            )
