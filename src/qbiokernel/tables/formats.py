"""Opening a table's file, whose first bytes tell its format. Workbooks become text."""

from __future__ import annotations

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, TextIO

import polars as pl
from isal import igzip, isal_zlib

from qbiokernel.errors import InputError, LimitError

if TYPE_CHECKING:
    import fastexcel

MAX_BYTES = 4 << 30  # 24 hours of six channels at 1,000 Hz take 1.4 GB
MAX_WORKBOOK_BYTES = 1 << 30  # unpacked; a sheet is read whole
MAX_SHEET_CELLS = 50_000_000  # from A1 to the last row and column: each takes memory, even if empty
_MOST_PACKING = 1032  # deflate packs no tighter
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')

_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
SUFFIXES = (
    *_TEXT_SUFFIXES,
    *(f"{suffix}.gz" for suffix in _TEXT_SUFFIXES),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".pq"),
)

GZIP, PARQUET, ZIP, OLD_EXCEL = b"\x1f\x8b", b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# polars panics on some damaged Parquet pages.
_DAMAGE = (
    EOFError,
    zlib.error,
    isal_zlib.error,
    gzip.BadGzipFile,
    zipfile.BadZipFile,
    pl.exceptions.PanicException,
)

Source = Path | bytes


@contextmanager
def open_bytes(source: Source, name: str) -> Iterator[IO[bytes]]:
    """Open a file, and turn every failure to read it into one line."""
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stream:
            yield stream
    except UnicodeDecodeError as error:
        raise InputError(f'{name} is not UTF-8 text: save it as "CSV UTF-8"') from error
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged or cut short: copy or export it again") from error
    except csv.Error as error:
        raise InputError(f'{name} has a huge cell: look for a quote (") left open') from error
    except pl.exceptions.PolarsError as error:
        raise InputError(f"cannot read {name}: {str(error).splitlines()[0]}") from error
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from error


def signature(source: Source, name: str) -> bytes:
    """Return the first bytes of a file."""
    with open_bytes(source, name) as stream:
        return stream.read(4)


@contextmanager
def open_text(source: Source, name: str) -> Iterator[TextIO]:
    """Open text, gzipped or not. Every kind of line end reads as a newline."""
    packed = signature(source, name).startswith(GZIP)
    with open_bytes(source, name) as stream:
        unpacked = igzip.IGzipFile(fileobj=stream) if packed else stream
        with io.TextIOWrapper(unpacked, encoding="utf-8-sig") as text:
            yield text


def check_unpacked_size(source: Source, name: str, max_bytes: int) -> None:
    """Refuse too much text before it is parsed, which takes far longer than unpacking it."""
    packed = signature(source, name).startswith(GZIP)
    with open_bytes(source, name) as stream:
        size = stream.seek(0, io.SEEK_END)
        if packed and size * _MOST_PACKING > max_bytes:
            stream.seek(0)
            unpacked, size = igzip.IGzipFile(fileobj=stream), 0
            while size <= max_bytes and (piece := unpacked.read(1 << 18)):
                size += len(piece)
    if size > max_bytes:
        raise LimitError(f"{name} holds over {max_bytes:,} bytes of text: split it into parts")


def read_sheets(source: Source, name: str, sheet: str | None, max_bytes: int) -> dict[str, bytes]:
    """Return the named sheet, or every visible one that has cells, as tab-separated text."""
    import fastexcel

    limit = min(max_bytes, MAX_WORKBOOK_BYTES)
    with open_bytes(source, name) as stream:
        archive = zipfile.ZipFile(stream) if signature(source, name) == ZIP else None
        if archive:
            size = sum(part.file_size for part in archive.infolist())
        else:
            size = stream.seek(0, io.SEEK_END)
        if size > limit:
            raise LimitError(f"{name} unpacks to over {limit:,} bytes: save it as CSV or Parquet")
        if archive:
            _check_extents(archive, name)
        stream.seek(0)
        content = stream.read()
    try:
        book = fastexcel.read_excel(content)
        titles = [t for t in book.sheet_names if sheet is None or t.casefold() == sheet.casefold()]
        if not titles:
            raise InputError(f"{name} has no sheet {sheet!r}: it has {', '.join(book.sheet_names)}")
        texts = {title: _sheet_text(book, title, hidden_too=sheet is not None) for title in titles}
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{name} is not a workbook that can be read: unpack it if it is an archive, "
            "or save it again without a password"
        ) from error
    return {title: text for title, text in texts.items() if text.strip()}


def _check_extents(book: zipfile.ZipFile, name: str) -> None:
    """Refuse an .xlsx in which a stray cell far from the table would exhaust the memory."""
    for part in book.namelist():
        if "worksheets/" in part and part.endswith(".xml"):
            letters, row = b"A", 1
            with book.open(part) as xml:
                while cells := xml.read(1 << 22):
                    found = [(letters, row), *_FILLED_CELL.findall(cells)]
                    columns, rows = map(set, zip(*found, strict=True))
                    letters, row = max(columns, key=lambda c: (len(c), c)), max(map(int, rows))
            width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
            if width * row > MAX_SHEET_CELLS:
                raise LimitError(
                    f"{name} has a sheet reaching to column {letters.decode()} and row {row:,}: "
                    "delete any stray cells, or save it as CSV or Parquet"
                )


def _sheet_text(book: fastexcel.ExcelReader, title: str, *, hidden_too: bool) -> bytes:
    sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
    if sheet.width == 0 or not (hidden_too or sheet.visible == "visible"):
        return b""
    floats = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="float").to_polars()
    columns = []
    for text, number in zip(sheet.to_polars(), floats, strict=True):
        # fastexcel rounds a number that it gives as text to nine decimals.
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        exact = number.cast(pl.String).zip_with(rounded, text)
        columns.append(exact.str.replace_all(r"\s+", " "))  # so that a line is a row
    return pl.DataFrame(columns).write_csv(separator="\t", include_header=False).encode()
