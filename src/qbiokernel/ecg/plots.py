"""One page on a recording: its rate, strips about its oddest beats, and the kernel's view."""

from __future__ import annotations

import textwrap
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from qbiokernel import plotting
from qbiokernel.ecg.beats import LABELS
from qbiokernel.ecg.result import NOTICE, Analysis
from qbiokernel.ecg.summary import clock_time

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from qbiokernel.arrays import Floats

COLOURS = {
    "N": plotting.GREY,
    "S": plotting.BLUE,
    "V": plotting.VERMILION,
    "F": plotting.PURPLE,
    "Q": plotting.GREEN,
}
_MARKERS = {"N": ".", "S": "^", "V": "v", "F": "D", "Q": "s"}
_STRIPS, _STRIP_S = 3, 8.0


def report_figure(analysis: Analysis) -> Figure:
    """Draw the heart rate, the beats by angle and gap, and strips about the most unusual beats."""
    beats = _beats_to_show(analysis)
    figure = plotting.new_figure(11, 3.6 + 1.9 * len(beats))
    title = f"{analysis.source}, lead {analysis.lead.name}"
    figure.suptitle(plotting.literal(title), x=0.01, ha="left", fontweight="bold")
    figure.supxlabel(NOTICE, fontsize=8, color=plotting.GREY)
    rows = figure.subplots(
        1 + len(beats), 2, width_ratios=[3, 1.1], height_ratios=[1.9] + [1] * len(beats)
    )
    _draw_rate(rows[0, 0], analysis)
    _draw_angle_and_gap(rows[0, 1], analysis)
    for (strip, overlay), index in zip(rows[1:], beats, strict=True):
        _draw_strip(strip, analysis, index)
        _draw_overlay(overlay, analysis, index)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
    return figure


def _beats_to_show(analysis: Analysis) -> list[int]:
    """Return the oddest beat of each class but N, then the next oddest; no two in one strip."""
    beats = analysis.beats
    odd = np.flatnonzero((beats.flagged | (beats.label != "N")) & (beats.confidence > 0))
    odd = odd[np.argsort(-beats.anomaly[odd], kind="stable")]
    first_of_class = [index for label in "VSFQ" for index in odd[beats.label[odd] == label][:1]]
    shown: list[int] = []
    for index in map(int, chain(first_of_class, odd)):
        if len(shown) < _STRIPS and all(abs(beats.time_s[shown] - beats.time_s[index]) > _STRIP_S):
            shown.append(index)
    return shown or [len(beats) // 2]


def _scatter(axes: Axes, analysis: Analysis, x: Floats, y: Floats) -> None:
    size = float(np.clip(600 / np.sqrt(len(x)), 3, 25))
    for label, count in analysis.summary.counts.items():
        if count:
            chosen = analysis.beats.label == label
            style: dict[str, Any] = {
                "marker": _MARKERS[label],
                "color": COLOURS[label],
                "linewidths": 0,
            }
            name = f"{label} {LABELS[label]} ({count:,})"
            axes.scatter(x[chosen], y[chosen], size, label=name, rasterized=True, **style)


def _shade(axes: Axes, spans: Floats, colour: str, name: str) -> None:
    if len(spans):
        bars = np.column_stack([spans[:, 0], spans[:, 1] - spans[:, 0]]).tolist()
        axes.broken_barh(
            bars,
            (0, 1),
            transform=axes.get_xaxis_transform(),
            color=colour,
            alpha=0.2,
            linewidth=0,
            label=name,
            zorder=0,
        )


def _draw_rate(axes: Axes, analysis: Analysis) -> None:
    duration_s = analysis.lead.duration_s
    unit, unit_s = (
        ("h", 3600) if duration_s > 7200 else ("min", 60) if duration_s > 180 else ("s", 1)
    )
    _scatter(axes, analysis, analysis.beats.time_s / unit_s, 60 / analysis.beats.rr_s)
    _shade(axes, analysis.irregular_s / unit_s, plotting.SKY, "irregular rhythm")
    _shade(axes, analysis.unreadable_s / unit_s, plotting.ORANGE, "unreadable")
    origin = "" if analysis.start is None else f" from {clock_time(analysis.start, 0)}"
    axes.set(xlabel=f"Time{origin} ({unit})", ylabel="Rate of each beat (per min)")
    axes.set(xlim=(0, duration_s / unit_s), ylim=(0, max(120, axes.get_ylim()[1])))
    scale = 2 if len(analysis.beats) > 1000 else 1
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=3,
        fontsize=8,
        frameon=False,
        markerscale=scale,
    )


def _draw_angle_and_gap(axes: Axes, analysis: Analysis) -> None:
    _scatter(axes, analysis, analysis.beats.angle_deg, analysis.beats.gap)
    axes.set(xlabel="Angle from a typical V beat (°)", ylabel="Gap from the reference")
    axes.set(xlim=(0, None), ylim=(0, None))


def _draw_strip(axes: Axes, analysis: Analysis, index: int) -> None:
    beats, lead = analysis.beats, analysis.lead
    start_s = max(0, min(beats.time_s[index] - _STRIP_S / 2, lead.duration_s - _STRIP_S))
    trace = analysis.trace(start_s, start_s + _STRIP_S)
    colour = COLOURS[beats.label[index]]
    axes.plot(trace.time_s, trace.values, color=plotting.INK, linewidth=0.7)
    axes.axvspan(
        beats.time_s[index] - 0.12,
        beats.time_s[index] + 0.12,
        color=colour,
        alpha=0.15,
        linewidth=0,
    )
    _shade(axes, analysis.unreadable_s, plotting.ORANGE, "unreadable")
    for near in range(*np.searchsorted(beats.time_s, [start_s, start_s + _STRIP_S])):
        label = beats.label[near]
        axes.text(
            beats.time_s[near],
            0.99,
            label,
            color=COLOURS[label],
            transform=axes.get_xaxis_transform(),
            ha="center",
            va="top",
            fontsize=9,
            fontweight="normal" if label == "N" else "bold",
        )
    axes.margins(y=0.2)
    axes.set(xlim=(start_s, start_s + _STRIP_S), ylabel=plotting.literal(lead.unit))
    axes.set_xlabel("Time (s)", fontsize=8, labelpad=1)
    axes.ticklabel_format(axis="x", useOffset=False)
    when = clock_time(analysis.start, beats.time_s[index])
    title = f"{beats.label[index]} at {when}, anomaly {beats.anomaly[index]:.2f}"
    reason = analysis.reasons[index]
    axes.set_title(
        textwrap.shorten(f"{title}: {reason}" if reason else title, 120), loc="left", fontsize=9
    )


def _draw_overlay(axes: Axes, analysis: Analysis, index: int) -> None:
    overlay, label = analysis.overlay(index), analysis.beats.label[index]
    time_ms = 1000 * overlay.time_s
    if overlay.normal is not None:
        axes.plot(
            time_ms, overlay.normal, color=plotting.GREY, alpha=0.6, linewidth=2.5, label="normal"
        )
    colour = plotting.INK if label == "N" else COLOURS[label]
    axes.plot(time_ms, overlay.beat, color=colour, linewidth=1, label="this beat")
    axes.set_xlabel("Time from the beat (ms)", fontsize=8, labelpad=1)
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 0.97),
        ncols=2,
        fontsize=8,
        frameon=False,
        borderaxespad=0,
    )
