"""Analysing recordings, and looking into the results."""

import tempfile
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from apiflask import APIBlueprint
from flask import Response
from marshmallow import fields, validate
from werkzeug.exceptions import NotFound

from qbiokernel import ecg
from qbiokernel.arrays import Floats
from qbiokernel.ecg.features import FEATURES
from qbiokernel.errors import InputError
from qbiokernel.web import state
from qbiokernel.web.api import shapes
from qbiokernel.web.api.answers import FORMATS, as_file, as_json, documented, in_format, kept
from qbiokernel.web.api.fields import (
    EXAMPLE,
    Fields,
    about,
    choice,
    flag,
    keep,
    number,
    upload,
    whole,
)
from qbiokernel.web.api.qubits import beat_qubits
from qbiokernel.web.api.recordings import READING_FIELDS, analyze_uploads

routes = APIBlueprint("ecg", __name__, tag="ECG")

_FORMATS = (*FORMATS, "wfdb")
_LATEST_S = 10**7
_BYTES_PER_BEAT = 300  # its features, its labels and its reason
_TIMELINE = ("time_s", "rr_s", "label", "anomaly", "flagged", "reason")


class RecordingView(Fields):
    brief = flag("Leave the long list of beats out of the JSON.")
    format = choice(_FORMATS, "The rows, a one-page report, or a WFDB annotation file.")


class RecordingUpload(RecordingView):
    file = fields.List(
        upload("One file."),
        metadata=about("An EDF file, a text export, or each file of a WFDB record."),
    )
    id = fields.String(validate=validate.OneOf([EXAMPLE]), metadata=about("Instead of a file."))
    fs = fields.Float(metadata=about("The sampling rate in Hz, if the file does not state it."))
    lead = fields.String(metadata=about("A signal's name, or its number from 0."))
    decimal = fields.String(
        validate=validate.OneOf([".", ","]), metadata=about("A table's decimal mark.")
    )
    sheet = fields.String(metadata=about("The sheet of a workbook."))
    keep = keep()


class TraceQuery(Fields):
    start_s = number(0, 0, _LATEST_S, "From the start of the recording.")
    stop_s = number(_LATEST_S, 0, _LATEST_S, "By default, the end.")
    points = whole(4000, 2, 50_000, "At most this many: the extremes of each bin, if need be.")


@routes.post("/ecg")
@routes.input(RecordingUpload, location="files", arg_name="form")
@routes.doc(responses=documented("Labelled beats", shapes.RECORDING, _FORMATS, 400, 413))
def analyze(form: dict[str, Any]) -> Response:
    """Find, label and score a recording's beats.

    The answer is what `qbiokernel ecg analyze --format json` prints. For research only.
    """
    uploads = form.get("file")
    if bool(uploads) == ("id" in form):
        raise InputError(f"send a multipart form with either files or the id {EXAMPLE}")
    if not uploads and (unused := sorted(form.keys() & {"lead", *READING_FIELDS})):
        raise InputError(f"{unused[0]} is for an uploaded file: leave it out")
    analysis = analyze_uploads(uploads, form, state.settings()) if uploads else _example()
    response = _answer(analysis, form)
    if not form["keep"]:
        return response
    samples = analysis.lead.read(0, analysis.lead.length)
    return kept(response, analysis, samples.nbytes + len(analysis.beats) * _BYTES_PER_BEAT)


@routes.get("/ecg/results/<token>")
@routes.input(RecordingView, location="query", arg_name="view")
@routes.doc(responses=documented("Labelled beats", shapes.RECORDING, _FORMATS))
def result(token: str, view: dict[str, Any]) -> Response:
    """Get another format of a kept recording.

    The token `example` always names the shipped recording.
    """
    return _answer(_find(token), view)


@routes.delete("/ecg/results/<token>")
@routes.doc(responses={204: "It is no longer held"})
def forget(token: str) -> Response:
    """Forget a kept recording at once."""
    state.store().drop(token)
    return Response(status=204)


@routes.get("/ecg/results/<token>/trace")
@routes.input(TraceQuery, location="query", arg_name="query")
@routes.doc(responses=documented("A line to draw", shapes.TRACE))
def trace(token: str, query: dict[str, Any]) -> Response:
    """Get a stretch of the analysed lead, at any zoom."""
    line = _find(token).trace(query["start_s"], query["stop_s"], query["points"])
    return as_json(vars(line) | {"time_s": line.time_s.round(5), "values": _short(line.values)})


@routes.get("/ecg/results/<token>/beats")
@routes.doc(responses=documented("A list for each column", shapes.TIMELINE))
def beats(token: str) -> Response:
    """Get every beat in brief, for a timeline."""
    return as_json(_find(token).to_frame().select(_TIMELINE).to_dict(as_series=False))


@routes.get("/ecg/results/<token>/beats/<int:index>")
@routes.doc(responses=documented("One beat", shapes.BEAT_DETAIL))
def beat(token: str, index: int) -> Response:
    """Get one beat: its waveform beside the normal one, what sets it apart, and its qubits."""
    analysis = _find(token)
    if index >= len(analysis.beats):
        raise NotFound(f"there is no beat {index}: they run from 0 to {len(analysis.beats) - 1}")
    reasons = [
        asdict(reason) | {"meaning": FEATURES[reason.feature].meaning}
        for reason in analysis.explain(index)
    ]
    record = {name: column[index] for name, column in vars(analysis.beats).items()}
    return as_json(
        {
            "beat": {"index": index, **record, "reason": analysis.reasons[index]},
            "overlay": vars(analysis.overlay(index)),
            "reasons": reasons,
            **beat_qubits(analysis, index),
        }
    )


@cache
def _example() -> ecg.Analysis:
    return ecg.analyze(ecg.EXAMPLE, name=EXAMPLE).in_memory()


def _find(token: str) -> ecg.Analysis:
    return _example() if token == EXAMPLE else state.store().get(token, ecg.Analysis)


def _answer(analysis: ecg.Analysis, view: dict[str, Any]) -> Response:
    format, stem = view["format"], analysis.source.partition(".")[0]
    if format == "json":
        return as_json(analysis.to_dict(beats=not view["brief"]))
    if format != "wfdb":
        return in_format(analysis, format, f"{stem}-beats", ecg.report_figure)
    with tempfile.TemporaryDirectory(prefix="qbiokernel-") as folder:
        path = Path(folder, "record.qbk")
        ecg.write_annotations(analysis, path)
        return as_file(path.read_bytes(), format, stem)


def _short(values: Floats) -> Floats:
    """Keep six digits of the largest value: float32 would print as seventeen."""
    largest = np.fmax.reduce(np.abs(values), initial=1e-30)
    return values.astype(float).round(5 - int(np.log10(largest))) if largest < np.inf else values
