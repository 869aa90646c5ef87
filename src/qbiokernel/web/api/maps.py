"""The Ramachandran plane: sampling it, probing it, and the pictures that residues are drawn on."""

from __future__ import annotations

import io
from functools import cache
from typing import TYPE_CHECKING, Any

from apiflask import APIBlueprint
from flask import Response, send_file
from marshmallow import fields, validate
from werkzeug.http import generate_etag

from qbiokernel.plotting import BLUE, new_figure
from qbiokernel.torsion import maps, sampler
from qbiokernel.torsion.density import SIDE
from qbiokernel.torsion.models import TorsionModels
from qbiokernel.torsion.plots import draw_category
from qbiokernel.torsion.residues import CATEGORIES
from qbiokernel.web.api import shapes
from qbiokernel.web.api.answers import FORMATS, as_json, documented, in_format, picture
from qbiokernel.web.api.fields import Fields, about, choice, whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

routes = APIBlueprint("maps", __name__, tag="Sampler and maps")

MAX_POINTS = 100_000
_PAPER_MAPS = {"empirical": "empirical", "rbf": "p_rbf", "quantum": "p_quantum"}
_BACKDROP_INCHES = 3.2
_SHADES = ("white", "#A5CEEA")  # of a probability of 0 and of 1; points must show on both


def _angle(description: str) -> fields.Float:
    limits = validate.Range(-180, 180)
    return fields.Float(required=True, validate=limits, metadata=about(description))


class MapQuery(Fields):
    format = choice(FORMATS, "The rows, or a picture.")


class SampleQuery(MapQuery):
    n = whole(1000, 1, MAX_POINTS, "How many pairs.")
    seed = whole(0, 0, 2**31, "The same seed gives the same pairs.")


class ProbeQuery(Fields):
    phi = _angle("φ in degrees.")
    psi = _angle("ψ in degrees.")


class BackdropQuery(Fields):
    name = choice((*CATEGORIES, *_PAPER_MAPS), "A Top8000 category, the mask, or a model.")


@routes.get("/torsion/sample")
@routes.input(SampleQuery, location="query", arg_name="query")
@routes.doc(responses=documented("Scored pairs", shapes.POINTS, FORMATS))
def sample(query: dict[str, Any]) -> Response:
    """Draw torsion pairs from the cleaned density, and score them.

    The answer is what `qbiokernel torsion sample --format json` prints.
    """
    models = TorsionModels.shipped()
    points = sampler.sample(query["n"], query["seed"], models)
    stem = f"sample-{query['n']}-seed-{query['seed']}"
    return in_format(points, query["format"], stem, lambda each: maps.sample_figure(each, models))


@routes.get("/torsion/probe")
@routes.input(ProbeQuery, location="query", arg_name="query")
@routes.doc(responses=documented("One scored pair", shapes.POINTS))
def probe(query: dict[str, Any]) -> Response:
    """Score one pair of angles."""
    return as_json(sampler.probe(query["phi"], query["psi"]).to_dict())


@routes.get("/torsion/map")
@routes.input(MapQuery, location="query", arg_name="query")
@routes.doc(responses=documented("Every pixel", shapes.POINTS, FORMATS))
def whole_map(query: dict[str, Any]) -> Response:
    """Score every 1° pixel.

    The answer is what `qbiokernel torsion map --format json` prints.
    """
    models = TorsionModels.shipped()
    return in_format(_grid(), query["format"], "map", lambda _: maps.map_figure(models))


@routes.get("/torsion/backdrop")
@routes.input(BackdropQuery, location="query", arg_name="query")
@routes.doc(responses=documented("φ runs to the right and ψ upwards, over ±180°", None, ["png"]))
def backdrop(query: dict[str, Any]) -> Response:
    """Get a map as a bare picture, to draw points on."""
    png = _backdrop(query["name"])
    return send_file(io.BytesIO(png), "image/png", etag=generate_etag(png))


@cache
def _grid() -> sampler.ScoredPoints:
    return sampler.score_grid()


@cache
def _backdrop(name: str) -> bytes:
    return picture(lambda: _backdrop_figure(name), "png")


def _backdrop_figure(name: str) -> Figure:
    from matplotlib.colors import LinearSegmentedColormap

    figure = new_figure(_BACKDROP_INCHES, _BACKDROP_INCHES)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    if name in CATEGORIES:
        draw_category(axes, name)
        return figure
    scores, extent = _grid().scores, (-180, 180, -180, 180)
    shaded = getattr(scores, _PAPER_MAPS[name]).reshape(SIDE, SIDE).T
    shades = LinearSegmentedColormap.from_list("probability", _SHADES)
    axes.imshow(shaded, shades, vmin=0, vmax=1, origin="lower", extent=extent)
    axes.contour(shaded, [0.5], colors=BLUE, linewidths=0.5, origin="lower", extent=extent)
    return figure
