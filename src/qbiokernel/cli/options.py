"""The options that commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from qbiokernel.errors import InputError
from qbiokernel.plotting import plot_format


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def chosen_format(format: Format | None, output: Path | None) -> Format:
    """Return the format asked for, or else the one that the output's name implies."""
    by_suffix = {".csv": Format.CSV, ".json": Format.JSON}
    return format or by_suffix.get(output.suffix.lower() if output else "", Format.TABLE)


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
    typer.Option("--output", "-o", dir_okay=False, help="Write the result to this file."),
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
