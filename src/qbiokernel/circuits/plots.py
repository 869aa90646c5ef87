"""The picture of a noise study."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from qbiokernel.circuits.results import NoiseStudy
from qbiokernel.circuits.sweeps import describe_sweep
from qbiokernel.plotting import BLUE, GREEN, GREY, INK, VERMILION, literal, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ARMS = {
    "raw": (GREY, "x", "Raw"),
    "repaired": (BLUE, "s", "Repaired"),
    "mitigated": (VERMILION, "o", "Mitigated and repaired"),
    "custom": (GREEN, "D", "Your mitigation, repaired"),
}
_DODGE = 0.09  # of the step between levels, so that one arm does not hide another


def noise_figure(study: NoiseStudy) -> Figure:
    """Draw accuracy, with its standard error, above the kernel's error, for each sweep."""
    sweeps = study.sweeps()
    figure = new_figure(max(7.5, 3.2 * len(sweeps) + 0.5), 6.0)
    panels = figure.subplots(2, len(sweeps), sharex="col", sharey="row", squeeze=False)
    for name, top, bottom in zip(sweeps, *panels, strict=True):
        _draw_sweep(study, name, top, bottom)
    panels[0, 0].set_ylabel("Test accuracy (%)")
    panels[1, 0].set_ylabel("Kernel error (RMS / exact SD)")
    sizes = f"{study.training_rows:,} training and {study.test_rows:,} test rows"
    heading = f"{literal(study.title)}\n{sizes}; C retuned in every arm; bars are standard errors"
    figure.suptitle(heading.strip(), fontsize=10)
    handles, labels = panels[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    return figure


def _draw_sweep(study: NoiseStudy, name: str, top: Axes, bottom: Axes) -> None:
    arms = study.sweeps()[name]
    levels = arms["raw"]
    places, splits = np.arange(len(levels)), len(levels[0].accuracy)
    exact = 100 * levels[0].exact_accuracy.mean()
    top.axhline(exact, color=INK, linestyle="--", linewidth=1, label="No noise")
    for number, (arm, outcomes) in enumerate(arms.items()):
        color, marker, label = _ARMS[arm]
        x = places + _DODGE * (number - (len(arms) - 1) / 2)
        accuracy = [100 * each.accuracy.mean() for each in outcomes]
        error = [100 * study.standard_error(each) for each in outcomes]
        top.errorbar(x, accuracy, error, color=color, marker=marker, markersize=5, label=label)
        wrong = [each.kernel_error.mean() for each in outcomes]
        bottom.semilogy(x, wrong, color=color, marker=marker, markersize=5)
    top.set_title(f"{splits} split{'s' * (splits > 1)}", fontsize=9)
    bottom.set_xticks(places, [each.level for each in levels], fontsize=8)
    bottom.set_xlim(-0.5, len(levels) - 0.5)
    bottom.set_xlabel(literal(describe_sweep(name, levels[0].shots)), fontsize=9)
    for axes in (top, bottom):
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
