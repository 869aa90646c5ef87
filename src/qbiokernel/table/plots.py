"""The picture of a comparison."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from qbiokernel.plotting import BLUE, GREY, INK, VERMILION, literal, new_figure
from qbiokernel.table.candidates import CLASSICAL
from qbiokernel.table.comparison import BEST_CLASSICAL, METRIC_TITLES, Comparison

_CHANCE = {"mcc": 0.0, "auc": 0.5}


def plot_comparison(comparison: Comparison) -> Figure:
    """Draw each kernel's folds, mean and interval on every metric, under the answer."""
    figure = new_figure(10, 4.6)
    panels = figure.subplots(1, len(METRIC_TITLES), sharey=True)
    for axes, metric in zip(panels, METRIC_TITLES, strict=True):
        _draw_metric(axes, comparison, metric)
    panels[0].set_yticks(range(len(comparison.kernels)), comparison.kernels)
    panels[0].set_ylim(len(comparison.kernels) - 0.5, -0.5)
    for name in panels[0].get_yticklabels():
        name.set_fontweight("bold" if name.get_text().startswith("best") else "normal")
    figure.suptitle(literal(textwrap.fill(comparison.answer, 115)), fontsize=11, color=INK)
    keys = {
        "classical": Line2D([], [], color=BLUE, marker="s"),
        "quantum": Line2D([], [], color=VERMILION, marker="o"),
        "one test fold": Line2D([], [], color=GREY, marker="|", linestyle=""),
    }
    title = "Mean and 95% interval, corrected for shared training rows"
    figure.legend(
        keys.values(), keys, loc="outside lower center", ncols=3, frameon=False, title=title
    )
    return figure


def _draw_metric(axes: Axes, comparison: Comparison, metric: str) -> None:
    for y, kernel in enumerate(comparison.kernels):
        colour, marker = (BLUE, "s") if kernel in (*CLASSICAL, BEST_CLASSICAL) else (VERMILION, "o")
        folds, found = comparison.fold_scores(kernel, metric), comparison.estimate(kernel, metric)
        if kernel.startswith("best"):
            axes.axhspan(y - 0.5, y + 0.5, color=colour, alpha=0.1, linewidth=0)
        axes.plot(folds, np.full(len(folds), y + 0.25), "|", color=GREY, markersize=5)
        axes.plot([found.low, found.high], [y, y], color=colour, linewidth=2)
        axes.plot(found.mean, y, marker, color=colour)
    low, high = axes.get_xlim()
    if low < _CHANCE.get(metric, low) < high:
        axes.axvline(_CHANCE[metric], color=INK, linestyle=":", linewidth=1)
    tested = " (tuned and tested)" if metric == comparison.metric else ""
    axes.set_xlabel(METRIC_TITLES[metric] + tested)
    axes.locator_params(axis="x", nbins=4)
    axes.grid(axis="x", alpha=0.25)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
