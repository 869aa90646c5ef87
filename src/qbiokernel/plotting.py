"""The look that all plots share, and saving them."""

from __future__ import annotations

from pathlib import Path
from typing import IO, TYPE_CHECKING

from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike, whole_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, whose colours stay distinct under the common kinds of colour blindness.
BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
YELLOW = "#F0E442"
ORANGE = "#E69F00"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
INK = "#222222"
GREY = "#8A8A8A"

FORMATS = ("png", "svg", "pdf")
DPI = 300  # what journals ask of raster figures


def new_figure(width_in: float, height_in: float) -> Figure:
    """Return an empty figure. It is unknown to pyplot, so it needs no display and no closing."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width_in, height_in), layout="constrained")


def literal(text: str) -> str:
    """Escape a user's text, such as a file name, so that Matplotlib does not read it as math."""
    return text.replace("$", r"\$")


def plot_format(path: PathLike) -> str:
    """Return the picture format that a file name asks for."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"cannot draw to {path}: end its name with .png, .svg or .pdf")
    return suffix


def write_figure(figure: Figure, stream: IO[bytes], format: str) -> None:
    """Write a figure to an open file, with the TrueType fonts that journals accept in a PDF."""
    from matplotlib import rc_context

    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(stream, format=format, dpi=DPI)


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure as PNG, SVG or PDF, as its file name says."""
    format = plot_format(path)
    with whole_file(path) as scratch, scratch.open("wb") as stream:
        write_figure(figure, stream, format)
