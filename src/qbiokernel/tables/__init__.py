"""The one reader of tables, as people, Windows and spreadsheets save them."""

from qbiokernel.tables.cells import fold, survey
from qbiokernel.tables.formats import MAX_BYTES, SUFFIXES
from qbiokernel.tables.opening import open_table
from qbiokernel.tables.rows import LINE
from qbiokernel.tables.table import MAX_CELLS, NotANumberError, Table

__all__ = [
    "LINE",
    "MAX_BYTES",
    "MAX_CELLS",
    "SUFFIXES",
    "NotANumberError",
    "Table",
    "fold",
    "open_table",
    "survey",
]
