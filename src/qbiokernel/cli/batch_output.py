"""Formatting the results of a batch, and writing them as they arrive."""

import io
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qbiokernel.batch import Outcome, Source, row_sink
from qbiokernel.cli.present import R, destination
from qbiokernel.outputs import csv_text, json_text

Row = dict[str, Any]
_SUMMARY_BLOCK = 1000  # rows


def render(
    analyze: Callable[[Source], R], row: Callable[[R], Row], kind: str, source: Source
) -> tuple[Row, bytes]:
    """Analyse and format an input in a worker, which leaves the one writer little to do."""
    result = analyze(source)
    payload = b""
    if kind == "csv":
        payload = csv_text(result.to_frame()).encode()
    elif kind == "json":
        payload = json_text(result.to_dict()).encode()
    elif kind == "parquet":
        stream = io.BytesIO()
        result.to_frame().write_ipc(stream, compression="lz4")
        payload = stream.getvalue()
    return row(result), payload


@contextmanager
def result_sink(
    kind: str, output: Path | None, inputs: Sequence[str], headings: Mapping[str, str]
) -> Iterator[Callable[[Outcome], object]]:
    """Yield a function that writes what `render` made of each input."""
    if kind == "parquet" and output is not None:
        import polars as pl

        with row_sink(output) as append:
            yield lambda done: append(pl.read_ipc(done.payload)) if done.payload else None
        return

    width, started = min(60, max(map(len, [*inputs, "source"]))), False

    def line(source: str, cells: Iterable[object]) -> str:
        texts = (
            _cell(cell).rjust(len(h)) for cell, h in zip(cells, headings.values(), strict=True)
        )
        return "  ".join([source.ljust(width), *texts]) + "\n"

    def write(outcome: Outcome) -> None:
        nonlocal started
        text = outcome.payload.decode()
        if kind == "json":
            text = text or json_text({"source": outcome.source, "error": outcome.error})
            text = (",\n" if started else "[\n") + text
        elif kind == "csv":
            text = text.partition("\n")[2] if started else text
        else:
            text = "" if started else line("source", headings.values())
            if outcome.error is None:
                text += line(outcome.source, map(outcome.summary.get, headings))
            else:
                text += f"{outcome.source.ljust(width)}  failed\n"
        stream.write(text)
        started = started or bool(text)

    with destination(output) as stream:
        yield write
        stream.write("\n]\n" if kind == "json" else "")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.2f}"
    return "" if value is None else str(value)


@contextmanager
def summary_sink(
    path: Path | None, columns: Mapping[str, type]
) -> Iterator[Callable[[Outcome], None]]:
    """Yield a function that writes each outcome's summary row, if there is a `path`."""
    if path is None:
        yield lambda outcome: None
        return
    import polars as pl

    rows: list[Row] = []

    def flush() -> None:
        frame = pl.DataFrame(rows, schema={"source": str, **columns, "error": str})
        append(frame.with_columns(pl.selectors.float().fill_nan(None)))
        rows.clear()

    def record(outcome: Outcome) -> None:
        rows.append({**outcome.summary, "source": outcome.source, "error": outcome.error})
        if len(rows) == _SUMMARY_BLOCK:
            flush()

    with row_sink(path) as append:
        yield record
        flush()
