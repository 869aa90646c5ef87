"""The Ramachandran plot of a structure: a panel for each category, over the Top8000 contours."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.plotting import BLUE, INK, ORANGE, VERMILION, literal, new_figure
from qbiokernel.torsion.residues import CATEGORIES
from qbiokernel.torsion.result import Classification, Verdicts
from qbiokernel.torsion.top8000 import CUTOFFS, FAVORED, NODES_DEG, STEP_DEG, percentiles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

REGION_COLOURS = ("#E9F3FA", "#C3DFF1")  # allowed, favored
MAX_LABELS = 8  # in a panel; the worst come first
MAX_VECTOR_POINTS = 5000  # more are drawn as pixels, to keep a PDF light

# Shape as well as colour tells the verdicts apart.
_MARKERS = {
    "favored": {"marker": "o", "s": 7, "color": INK, "linewidths": 0, "alpha": 0.65},
    "allowed": {"marker": "s", "s": 15, "color": ORANGE, "edgecolors": INK, "linewidths": 0.3},
    "outlier": {"marker": "D", "s": 24, "color": VERMILION, "edgecolors": INK, "linewidths": 0.5},
}
_OTHER_CONFORMER = {"marker": "D", "s": 24, "facecolors": "white", "edgecolors": VERMILION}
_LABEL: dict[str, Any] = {
    "fontsize": 7.5,
    "va": "center",
    "zorder": 4,
    "bbox": {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.5},
}
_LABEL_SIZE_DEG = np.array([85.0, 16.0])


def ramachandran_figure(result: Classification) -> Figure:
    """Draw a structure's residues, with the worst outliers named. D-residues are mirrored."""
    figure = new_figure(10.0, 7.4)
    panels = figure.subplots(2, 3, sharex=True, sharey=True)
    for axes, category in zip(panels.flat, CATEGORIES, strict=True):
        draw_category(axes, category)
        _draw_residues(axes, result, category)
        axes.label_outer()

    totals = result.totals
    title = literal(PurePath(result.source).name)
    if totals.judged:
        title += (
            f": {totals.favored_percent:.2f}% favored, {totals.allowed_percent:.2f}% allowed, "
            f"{totals.outliers_percent:.2f}% outliers ({totals.outliers:,} of {totals.judged:,})"
        )
    figure.suptitle(title + (f" in {totals.models} models" if totals.models > 1 else ""))
    _draw_legend(figure, result)
    return figure


def draw_category(axes: Axes, category: str) -> None:
    """Set up a panel, with the favored and allowed regions of a category."""
    nodes = [NODES_DEG[0] - STEP_DEG, *NODES_DEG, NODES_DEG[-1] + STEP_DEG]  # round the torus
    grid = np.pad(percentiles()[CATEGORIES.index(category)], 1, mode="wrap").T
    levels = [CUTOFFS[category], FAVORED]
    axes.contourf(nodes, nodes, grid, [*levels, 101], colors=REGION_COLOURS)
    axes.contour(nodes, nodes, grid, levels, colors=BLUE, linewidths=[0.4, 0.7])
    ramachandran_axes(axes)


def ramachandran_axes(axes: Axes) -> None:
    """Give a panel the limits, ticks and labels of a Ramachandran plot."""
    ticks = range(-180, 181, 90)
    axes.set(xlim=(-180, 180), ylim=(-180, 180), xticks=ticks, yticks=ticks, aspect="equal")
    axes.set(xlabel="φ (°)", ylabel="ψ (°)")


def _draw_residues(axes: Axes, result: Classification, category: str) -> None:
    residues = result.residues.take(result.residues.category == category)
    for verdict, style in _MARKERS.items():
        _scatter(axes, residues.take(residues.verdict == verdict), style)
    hidden = result.alt_outliers
    hidden = hidden.take(hidden.category == category)
    _scatter(axes, hidden, _OTHER_CONFORMER)
    axes.set_title(f"{category} ({len(residues):,})", fontsize=10)
    _label(axes, [residues.worst_first(), hidden])


def _scatter(axes: Axes, residues: Verdicts, style: Mapping[str, Any]) -> None:
    many = len(residues) > MAX_VECTOR_POINTS
    style = {**style, "s": style["s"] / 3} if many else style
    axes.scatter(*residues.l_angles(), zorder=3, clip_on=False, rasterized=many, **style)


def _label(axes: Axes, groups: list[Verdicts]) -> None:
    """Name each outlier on the side towards the middle, unless another name is in the way."""
    placed: dict[str, Floats] = {}
    for outliers in groups:
        points = np.transpose(outliers.l_angles())
        for label, point in zip(outliers.labels(), points, strict=True):
            side = -1 if point[0] > 80 else 1
            centre = np.array(
                [point[0] + side * _LABEL_SIZE_DEG[0] / 2, np.clip(point[1], -172, 172)]
            )
            clear = all(
                (np.abs(centre - other) > _LABEL_SIZE_DEG).any() for other in placed.values()
            )
            if clear and label not in placed and len(placed) < MAX_LABELS:
                placed[label] = centre
                position = (point[0] + side * 8, centre[1])
                align = "left" if side > 0 else "right"
                axes.text(*position, literal(label), ha=align, **_LABEL)


def _draw_legend(figure: Figure, result: Classification) -> None:
    from matplotlib.patches import Patch

    styles: dict[str, Mapping[str, Any]] = dict(_MARKERS)
    if len(result.alt_outliers):
        styles["outlier, conformer not shown"] = _OTHER_CONFORMER
    points = [figure.axes[0].scatter([], [], label=name, **style) for name, style in styles.items()]
    regions = [
        Patch(facecolor=colour, edgecolor=BLUE, linewidth=0.5, label=f"Top8000 {name}")
        for name, colour in zip(("allowed", "favored"), REGION_COLOURS, strict=True)
    ]
    remarks = ["D-residues are drawn at (−φ, −ψ)."] if result.residues.mirrored.any() else []
    if result.totals.modified:
        remarks.append("Modified residues are drawn, but not counted in the percentages.")
    figure.legend(
        handles=[*points, *regions[::-1]],
        loc="outside lower center",
        ncols=len(points) + len(regions),
        frameon=False,
        fontsize=9,
        title=" ".join(remarks) or None,
    )
