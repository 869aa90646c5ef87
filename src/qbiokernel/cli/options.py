"""The options that commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from qbiokernel.errors import InputError
from qbiokernel.plotting import FORMATS, plot_format


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


_KINDS = {".csv": "csv", ".json": "json", ".parquet": "parquet"}
# A file of such a name that held a summary or CSV would mislead, or not open.
_NOT_WRITTEN = (
    ".tsv",
    ".xlsx",
    ".xls",
    ".ods",
    ".pq",
    ".gz",
    ".zip",
    *(f".{each}" for each in FORMATS),
)


def output_kind(format: Format | None, output: Path | None) -> str:
    """Return table, csv, json or parquet: as asked for, or else as the output's name implies."""
    return format.value if format else _KINDS.get(output.suffix.lower() if output else "", "table")


def checked_output(path: Path | None) -> Path | None:
    """Refuse a name that promises a format in which results are not written."""
    if path is not None and path.suffix.lower() in _NOT_WRITTEN:
        raise typer.BadParameter(f"results are not written as {path.suffix}: use .csv or .parquet")
    return path


def _checked_plot(path: Path | None) -> Path | None:
    try:
        if path is not None:
            plot_format(path)
    except InputError as error:
        raise typer.BadParameter(str(error)) from error
    return path


FormatOption = Annotated[
    Format | None,
    typer.Option(
        "--format",
        case_sensitive=False,
        help="A readable summary (table), or every row. By default the ending of -o decides.",
    ),
]
OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", dir_okay=False, callback=checked_output, help="Write the result here."
    ),
]
PlotOption = Annotated[
    Path | None,
    typer.Option(
        "--plot", dir_okay=False, callback=_checked_plot, help="Draw to this PNG, SVG or PDF file."
    ),
]
SeedOption = Annotated[
    int, typer.Option("--seed", min=0, max=2**31, help="The seed of the random choices.")
]
