"""Showing results on standard output, and messages and progress on standard error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Protocol, TypeVar

from qbiokernel.cli.options import Format, output_kind
from qbiokernel.outputs import csv_text, json_text, whole_file

if TYPE_CHECKING:
    import polars as pl
    from rich.console import Console, RenderableType
    from rich.table import Table

UNWRAPPED_WIDTH = 200  # columns for a file or a pipe, where a squeezed table helps nobody


class Result(Protocol):
    def to_frame(self) -> pl.DataFrame: ...
    def to_dict(self) -> dict[str, Any]: ...


R = TypeVar("R", bound=Result)


def present(
    result: R,
    summary: Callable[[R], Iterable[RenderableType]],
    format: Format | None,
    output: Path | None,
) -> None:
    """Write a result's rows as CSV or Parquet, its content as JSON, or its `summary`."""
    kind = output_kind(format, output)
    if kind == "parquet" and output is not None:
        from qbiokernel.batch import row_sink

        with row_sink(output) as append:
            append(result.to_frame())
        return
    with destination(output) as stream:
        if kind == "csv":
            stream.write(csv_text(result.to_frame()))
        elif kind == "json":
            stream.write(json_text(result.to_dict()) + "\n")
        else:
            show(summary(result), stream)


@contextmanager
def destination(output: Path | None) -> Iterator[IO[str]]:
    """Yield standard output, or a file that appears only once it is whole."""
    if output is None:
        yield sys.stdout
        sys.stdout.flush()
    else:
        with whole_file(output) as path, path.open("w", encoding="utf-8", newline="") as stream:
            yield stream


def show(parts: Iterable[RenderableType], stream: IO[str]) -> None:
    """Print lines and tables."""
    console = _console(stream)
    for part in parts:
        console.print(part)


def text_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1
) -> Table:
    """Return a table whose first `left` columns hold names and whose others hold numbers."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="left" if column < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    return table


def tell(message: str) -> None:
    """Print a message on standard error."""
    print(message, file=sys.stderr)


def complain(message: str) -> None:
    """Print an error as one line on standard error."""
    tell(f"error: {' '.join(message.split())}")


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total) that moves a bar, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.progress import Progress

    with Progress(console=_console(sys.stderr), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _console(stream: IO[str]) -> Console:
    from rich.console import Console

    # No markup or emoji codes, so that file names and chain ids stay text.
    width = None if stream.isatty() else UNWRAPPED_WIDTH
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)
