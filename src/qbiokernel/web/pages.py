"""The pages. Each is a shell that its script fills from the API."""

from typing import Any, cast

from apiflask import APIBlueprint, APIFlask
from flask import Response, current_app, render_template

from qbiokernel import plotting
from qbiokernel.ecg.beats import LABELS
from qbiokernel.ecg.plots import COLOURS
from qbiokernel.ecg.result import NOTICE
from qbiokernel.torsion.dssp import STATES
from qbiokernel.torsion.residues import CATEGORIES
from qbiokernel.web import state
from qbiokernel.web.api.examples import EXAMPLES
from qbiokernel.web.api.maps import MAX_POINTS

routes = APIBlueprint("pages", __name__, enable_openapi=False)

_PALETTE = ("blue", "sky", "green", "yellow", "orange", "vermilion", "purple", "grey")


@routes.app_context_processor
def _for_every_page() -> dict[str, Any]:
    return {"settings": state.settings(), "version": cast(APIFlask, current_app).version}


@routes.get("/")
def structure() -> str:
    return render_template("structure.html", categories=CATEGORIES, states=STATES)


@routes.get("/sampler")
def sampler() -> str:
    return render_template("sampler.html", max_points=MAX_POINTS)


@routes.get("/ecg")
def ecg() -> str:
    return render_template("ecg.html", labels=LABELS, notice=NOTICE)


@routes.get("/kernel")
def kernel() -> str:
    return render_template("kernel.html")


@routes.get("/api")
def api() -> str:
    spec = cast(APIFlask, current_app).spec
    return render_template("api.html", examples=EXAMPLES, spec=spec, fields_of=_fields_of)


@routes.get("/palette.css")
def palette() -> Response:
    """The colours of the library's plots, so that the pages and the downloads agree."""
    colours = {name: getattr(plotting, name.upper()) for name in _PALETTE}
    colours |= {f"beat-{label}": colour for label, colour in COLOURS.items()}
    variables = "".join(f"--{name}:{colour};" for name, colour in colours.items())
    return Response(f":root{{{variables}}}", mimetype="text/css")


def _fields_of(operation: dict[str, Any], spec: dict[str, Any]) -> dict[str, Any]:
    """Return the schema of each field that an operation takes, in its query or in its form."""
    fields = {each["name"]: each | each["schema"] for each in operation["parameters"]}
    for body in operation.get("requestBody", {}).get("content", {}).values():
        name = body["schema"]["$ref"].rpartition("/")[2]
        fields |= spec["components"]["schemas"][name]["properties"]
    return fields
