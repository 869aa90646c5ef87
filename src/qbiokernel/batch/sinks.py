"""Writing a table a few rows at a time, as CSV or Parquet, in bounded memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from qbiokernel.errors import OutputError
from qbiokernel.outputs import PathLike, csv_text, whole_file

if TYPE_CHECKING:
    import polars as pl

RowSink = Callable[["pl.DataFrame"], None]

ROW_GROUP = 50_000  # rows held in memory


@contextmanager
def row_sink(path: PathLike) -> Iterator[RowSink]:
    """Yield a function that appends frames of one schema to a file, which appears when whole.

    The file is Parquet if its name says so, and otherwise CSV.
    """
    sink = _parquet_sink if Path(path).suffix.lower() == ".parquet" else _csv_sink
    with whole_file(path) as scratch, sink(scratch) as append:
        yield append


@contextmanager
def _csv_sink(path: Path) -> Iterator[RowSink]:
    started = False

    def append(frame: pl.DataFrame) -> None:
        nonlocal started
        stream.write(csv_text(frame, header=not started))
        started = True

    with path.open("w", encoding="utf-8", newline="") as stream:
        yield append


@contextmanager
def _parquet_sink(path: Path) -> Iterator[RowSink]:
    """Polars cannot append to Parquet, so row groups wait as files and are then streamed."""
    import polars as pl

    parts: list[Path] = []
    held: list[pl.DataFrame] = []
    rows = 0

    def flush() -> None:
        nonlocal rows
        parts.append(path.with_name(f"{len(parts)}.part"))
        pl.concat(held).write_parquet(parts[-1], compression="lz4")
        held.clear()
        rows = 0

    def append(frame: pl.DataFrame) -> None:
        nonlocal rows
        held.append(frame)
        rows += len(frame)
        if rows >= ROW_GROUP:
            flush()

    try:
        yield append
        if held:
            flush()
        table = pl.scan_parquet(parts, glob=False) if parts else pl.LazyFrame()
        table.sink_parquet(path, row_group_size=ROW_GROUP)
    except pl.exceptions.PolarsError as error:
        raise OutputError(f"cannot write {path.name}: {error}") from error
