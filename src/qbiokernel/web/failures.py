"""Turning any failure into a status and a cause, without logging what a user sent."""

import errno
import re
import traceback
from typing import Any

from apiflask import HTTPError
from flask import Response, current_app, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from qbiokernel import errors
from qbiokernel.ecg.errors import LeadNeededError, NotAnEcgError, SamplingRateNeededError
from qbiokernel.outputs import json_text
from qbiokernel.web import state
from qbiokernel.web.settings import MB, Settings
from qbiokernel.web.store import GoneError

# The first that fits is taken.
CAUSES: dict[type[Exception], tuple[int, str]] = {
    GoneError: (404, "result_gone"),
    errors.NotFoundError: (404, "no_such_entry"),
    errors.DownloadError: (502, "download_failed"),
    errors.LimitError: (413, "too_large"),
    SamplingRateNeededError: (422, "sampling_rate_needed"),
    LeadNeededError: (422, "lead_needed"),
    NotAnEcgError: (422, "not_an_ecg"),
    errors.InputError: (422, "bad_input"),
    errors.MissingExtraError: (415, "format_not_installed"),
    errors.OutputError: (507, "cannot_write"),
}
# The library's messages name the command line's options, which are fields here.
_OPTION = re.compile(r"(?<= )--(fs|lead|sheet|decimal)\b")


def too_large(settings: Settings) -> dict[str, Any]:
    """Return the answer to a request that is past the limits."""
    return {
        "error": "too_large",
        "message": f"the upload is past the limit of {settings.upload_bytes / MB:g} MB and "
        f"{settings.upload_files} files: use the command line",
    }


def answer_failure(error: Exception) -> Response:
    """Answer with JSON under ``/api/``, and elsewhere with a page."""
    status, body = _describe(error)
    headers = error.get_headers() if isinstance(error, HTTPException) else None  # such as Allow
    if status == 404 and not request.path.startswith("/api/"):
        return Response(render_template("missing.html"), status)
    return Response(json_text(body), status, headers, mimetype="application/json")


def _describe(error: Exception) -> tuple[int, dict[str, Any]]:
    if isinstance(error, RequestEntityTooLarge):
        return 413, too_large(state.settings())
    if isinstance(error, HTTPException):
        cause = error.name.lower().replace(" ", "_")
        return error.code or 500, {"error": cause, "message": error.description}
    if isinstance(error, HTTPError):
        return 422, _invalid_field(error.detail)
    for kind, (status, cause) in CAUSES.items():
        if isinstance(error, kind):
            body: dict[str, Any] = {"error": cause, "message": _OPTION.sub(r"\1", str(error))}
            if option := _OPTION.search(str(error)):
                body["field"] = option[1]
            if isinstance(error, LeadNeededError):
                body["choices"] = error.choices
            return status, body
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return 507, {"error": "cannot_write", "message": "the server's disk is full"}
    if isinstance(error, MemoryError):
        return 503, {"error": "out_of_memory", "message": "the server is out of memory: try later"}
    # An error's message may quote the upload, and the address may hold a token.
    frames = "".join(traceback.format_tb(error.__traceback__))
    current_app.logger.error("%s in %s\n%s", type(error).__name__, request.endpoint, frames)
    return 500, {"error": "internal", "message": "qbiokernel failed: the server's log says where"}


def _invalid_field(detail: Any) -> dict[str, Any]:
    """Name the first fault of webargs' ``{location: {field: [message]}}``."""
    field, fault = next(iter(next(iter(detail.values())).items()))
    while not isinstance(fault, str):  # a list of files has its faults by index
        fault = next(iter(fault.values() if isinstance(fault, dict) else fault))
    return {"error": "invalid_field", "message": f"{field}: {fault}", "field": field}
