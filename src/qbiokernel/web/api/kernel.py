"""The angle–distance kernel on two features, where it can be seen."""

from copy import copy
from typing import Any

import numpy as np
from apiflask import APIBlueprint
from flask import Response

from qbiokernel.arrays import Floats
from qbiokernel.kernels import AngleDistanceKernel, QubitEncoding
from qbiokernel.web.api import shapes
from qbiokernel.web.api.answers import as_json, documented
from qbiokernel.web.api.fields import Fields, choice, number, whole

routes = APIBlueprint("kernel", __name__, tag="Kernel")

REACH = 3.0  # standard deviations either side of the reference
SCALE = 0.25  # small, so that the states' geometry stays near that of the flat picture


class FixedPoint(Fields):
    y1 = number(2, -REACH, REACH, "The first feature of the point y.")
    y2 = number(0, -REACH, REACH, "Its second feature.")
    gamma = number(3, 0, 100, "γ.")
    angle = choice(("reference", "origin", "fidelity"), "Where, or how, θ is measured.")


class PairQuery(FixedPoint):
    x1 = number(0, -REACH, REACH, "The first feature of the point x.")
    x2 = number(1, -REACH, REACH, "Its second feature.")


class FieldQuery(FixedPoint):
    side = whole(60, 2, 200, "The number of cells along each axis.")


@routes.get("/kernel")
@routes.input(PairQuery, location="query", arg_name="query")
@routes.doc(responses=documented("The kernel and its parts", shapes.COMPARISON))
def pair(query: dict[str, Any]) -> Response:
    """Compare two points.

    Each has two standardised features, on one qubit each. The reference is (0, 0).
    """
    x, y = (np.array([[query[f"{name}1"], query[f"{name}2"]]]) for name in "xy")
    return as_json(compare(_kernel(query), x, y))


@routes.get("/kernel/field")
@routes.input(FieldQuery, location="query", arg_name="query")
@routes.doc(responses=documented("A row of cells for each x2, from −3 to 3", shapes.FIELD))
def field(query: dict[str, Any]) -> Response:
    """Compare every point of the plane with one."""
    side = query["side"]
    centres = REACH * ((2 * np.arange(side) + 1) / side - 1)
    x = np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2)
    factors = _factors(_kernel(query), x, np.array([[query["y1"], query["y2"]]]))
    return as_json({name: each.reshape(side, side).round(3) for name, each in factors.items()})


def compare(kernel: AngleDistanceKernel, x: Floats, y: Floats) -> dict[str, float]:
    """Return the kernel of two single rows, with the angle and the radii that make it."""
    radius_x, radius_y = kernel.radius(x).item(), kernel.radius(y).item()
    return {
        "theta_deg": np.degrees(np.arccos(kernel.cosine(x, y).clip(-1, 1))).item(),
        "radius_x": radius_x,
        "radius_y": radius_y,
        "gap": abs(radius_x - radius_y),
        **{name: value.item() for name, value in _factors(kernel, x, y).items()},
    }


def _factors(kernel: AngleDistanceKernel, x: Floats, y: Floats) -> dict[str, Floats]:
    return {
        "angle_factor": copy(kernel).set_params(gamma=0)(x, y),
        "gap_factor": copy(kernel).set_params(angle=None)(x, y),
        "kernel": kernel(x, y),
    }


def _kernel(query: dict[str, Any]) -> AngleDistanceKernel:
    kernel = AngleDistanceKernel(QubitEncoding(SCALE), query["gamma"], query["angle"])
    return kernel.fit([[-1, -1], [1, 1]])  # a mean and a median of 0, and a deviation of 1
