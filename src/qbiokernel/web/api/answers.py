"""Results as responses: JSON, CSV, pictures and other files."""

from __future__ import annotations

import io
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from flask import Response, url_for
from werkzeug.utils import secure_filename

from qbiokernel import plotting
from qbiokernel.outputs import csv_text, json_text
from qbiokernel.web import state

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

FORMATS = ("json", "csv", *plotting.FORMATS)
# Each format's media type, and the ending of its file's name.
_FILES = {
    "csv": ("text/csv", "csv"),
    "png": ("image/png", "png"),
    "svg": ("image/svg+xml", "svg"),
    "pdf": ("application/pdf", "pdf"),
    "cif": ("chemical/x-mmcif", "cif"),
    "coot": ("text/plain", "py"),
    "pymol": ("text/plain", "pml"),
    "chimerax": ("text/plain", "cxc"),
    "wfdb": ("application/octet-stream", "qbk"),
}
_drawing = threading.Lock()  # Matplotlib is not thread-safe


class Result(Protocol):
    def to_frame(self) -> pl.DataFrame: ...
    def to_dict(self) -> dict[str, Any]: ...


R = TypeVar("R", bound=Result)


def as_json(content: object) -> Response:
    """Answer with JSON, written as the command line writes it."""
    return Response(json_text(content), mimetype="application/json")


def as_file(content: str | bytes, format: str, stem: str) -> Response:
    """Answer with a download. `stem` may be a user's text."""
    media_type, ending = _FILES[format]
    response = Response(content, mimetype=media_type)
    name = f"{secure_filename(stem) or 'result'}.{ending}"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def in_format(result: R, format: str, stem: str, draw: Callable[[R], Figure]) -> Response:
    """Answer with a result in one of `FORMATS`."""
    if format == "json":
        return as_json(result.to_dict())
    if format == "csv":
        return as_file(csv_text(result.to_frame()), format, stem)
    return as_file(picture(lambda: draw(result), format), format, stem)


def picture(draw: Callable[[], Figure], format: str) -> bytes:
    """Return the file of a figure."""
    stream = io.BytesIO()
    with _drawing:
        plotting.write_figure(draw(), stream, format)
    return stream.getvalue()


def kept(response: Response, value: object, size: int) -> Response:
    """Hold a value, and name the address of the present blueprint's ``result`` for it."""
    response.location = url_for(".result", token=state.store().put(value, size))
    return response


def documented(
    description: str, shape: dict[str, Any] | None, formats: Sequence[str] = (), *errors: int
) -> dict[Any, Any]:
    """Return an endpoint's responses for the OpenAPI document."""
    content: dict[str, Any] = {"application/json": {"schema": shape}} if shape else {}
    content |= {_FILES[format][0]: {} for format in formats if format != "json"}
    return {200: {"description": description, "content": content}} | {
        status: _ERRORS[status] for status in errors
    }


_ERRORS = {
    400: "The request is malformed",
    404: "No such entry or result",
    413: "Past a limit of size",
    415: "The format needs an extra that is not installed",
    422: "The input cannot be used",
    502: "RCSB or AlphaFold DB did not deliver",
}
