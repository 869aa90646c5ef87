"""Pictures of the paper's pipeline: the density, the mask, the models' maps and the benchmark."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from qbiokernel.arrays import Array, Ints
from qbiokernel.plotting import BLUE, GREY, INK, ORANGE, VERMILION, new_figure
from qbiokernel.torsion.density import SIDE
from qbiokernel.torsion.models import TorsionModels
from qbiokernel.torsion.plots import MAX_VECTOR_POINTS, REGION_COLOURS, ramachandran_axes
from qbiokernel.torsion.sampler import ScoredPoints, score_grid

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap
    from matplotlib.figure import Figure
    from matplotlib.image import AxesImage

    from qbiokernel.torsion.benchmark import Benchmark

MODEL_TITLES = {"rbf": "RBF", "quantum": "Quantum-inspired"}
_CENTRES_DEG = np.arange(SIDE) - 179.5
_MAX_DRAWN_POINTS = 100_000  # more only cover each other


def density_figure(counts: Ints) -> Figure:
    """Draw counts of shape (φ, ψ)."""
    figure = new_figure(5.6, 4.6)
    _draw_density(figure.subplots(), counts)
    return figure


def map_figure(models: TorsionModels) -> Figure:
    """Draw the density, the allowed mask, and each model's probability over the mask's outline."""
    from matplotlib.colors import ListedColormap

    figure = new_figure(9.6, 8.2)
    (density, mask), lower = figure.subplots(2, 2)
    _draw_density(density, models.counts)
    image = _image(mask, models.mask, ListedColormap(["white", REGION_COLOURS[1]]), vmin=0, vmax=1)
    _outline(mask, models.mask)
    mask.set_title(f"Allowed mask ({models.mask.mean():.1%} of the plane)")
    bar = figure.colorbar(image, ax=mask, shrink=0.8)
    bar.set_ticks([0.25, 0.75], labels=["disallowed", "allowed"], rotation=90, va="center")
    for axes, image in zip(lower, _draw_probabilities(lower, models), strict=True):
        _outline(axes, models.mask)
        figure.colorbar(image, ax=axes, shrink=0.8, label="Probability of allowed")
    return figure


def sample_figure(points: ScoredPoints, models: TorsionModels) -> Figure:
    """Draw sampled pairs, as each model labels them, over that model's probability."""
    figure = new_figure(9.8, 5.0)
    panels = figure.subplots(1, 2, sharey=True)
    images = _draw_probabilities(panels, models)
    angles = np.array([points.phi_deg, points.psi_deg])[:, :_MAX_DRAWN_POINTS]
    many = angles.shape[1] > MAX_VECTOR_POINTS
    for axes, name in zip(panels, MODEL_TITLES, strict=True):
        allowed = getattr(points.scores, name)[:_MAX_DRAWN_POINTS]
        style = {"linewidths": 0, "rasterized": many}
        axes.scatter(*angles[:, allowed], s=1 if many else 5, c=INK, label="allowed", **style)
        axes.scatter(
            *angles[:, ~allowed], s=14, c=VERMILION, marker="D", label="disallowed", **style
        )
        axes.label_outer()
    figure.colorbar(images[0], ax=panels, shrink=0.8, label="Probability of allowed")
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=2, frameon=False)
    return figure


def benchmark_figure(result: Benchmark) -> Figure:
    """Draw each kernel's error on every split, with its mean and the paper's figure."""
    from qbiokernel.torsion.candidates import CANDIDATES

    figure = new_figure(7.0, 1.4 + 0.42 * len(result.trials))
    axes, rows = figure.subplots(), result.rows()
    place = np.arange(len(rows))
    errors = 100 * (1 - np.array([result.accuracies(kernel) for kernel in result.trials]))
    published = [100 * (1 - row["paper_accuracy"]) for row in rows]
    axes.scatter(
        errors, place.repeat(errors.shape[1]), 14, GREY, alpha=0.6, lw=0, label="one split"
    )
    axes.scatter(errors.mean(axis=1), place, 260, BLUE, marker="|", lw=2.2, label="mean")
    axes.scatter(published, place + 0.27, 30, ORANGE, marker="^", label="published")
    axes.set_yticks(place, [CANDIDATES[kernel].title for kernel in result.trials])
    axes.set(xscale="log", xlabel="Test error (%); lower is better", ylim=(len(rows) - 0.4, -0.6))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:e}"[0] in "235" else "")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    return figure


def _draw_density(axes: Axes, counts: Ints) -> None:
    image = _image(axes, np.where(counts, counts / counts.sum(), np.nan), "viridis", norm="log")
    axes.set_title(f"Density of {counts.sum():,} residues")
    axes.figure.colorbar(image, ax=axes, shrink=0.8, label="Share of residues in a 1° pixel")


def _draw_probabilities(panels: Array, models: TorsionModels) -> list[AxesImage]:
    from matplotlib.colors import LinearSegmentedColormap

    shades = LinearSegmentedColormap.from_list("probability", ["white", "#5FA8D8"])
    scores, images = score_grid(models).scores, []
    for axes, (name, title) in zip(panels, MODEL_TITLES.items(), strict=True):
        probability = getattr(scores, f"p_{name}").reshape(SIDE, SIDE)
        images.append(_image(axes, probability, shades, vmin=0, vmax=1))
        axes.set_title(title)
    return images


def _image(axes: Axes, grid: Array, colours: str | Colormap, **scale: Any) -> AxesImage:
    extent = (-180, 180, -180, 180)
    image = axes.imshow(
        grid.T, colours, origin="lower", extent=extent, interpolation="none", **scale
    )
    ramachandran_axes(axes)
    return image


def _outline(axes: Axes, mask: Array) -> None:
    axes.contour(_CENTRES_DEG, _CENTRES_DEG, mask.T, [0.5], colors=INK, linewidths=0.4)
