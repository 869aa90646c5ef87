"""The readable report of ``ecg analyze``, and its row in the summary of a batch."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from math import isnan
from typing import TYPE_CHECKING, Any

from qbiokernel.cli.batch import Report
from qbiokernel.cli.present import text_table
from qbiokernel.ecg.beats import LABELS
from qbiokernel.ecg.detection.noise import PAUSE_S
from qbiokernel.ecg.result import NOTICE, Analysis
from qbiokernel.ecg.summary import Ectopy, clock_time

if TYPE_CHECKING:
    from rich.console import RenderableType

_UNUSUAL_SHOWN = 5


def _report(result: Analysis) -> Iterator[RenderableType]:
    summary, lead, beats = result.summary, result.lead, result.beats
    yield f"{result.source}: lead {lead.name}, {lead.fs:.6g} Hz, {_span(lead.duration_s)}{_began(result)}"
    yield ""
    for name, text in _findings(result).items():
        yield f"{name:<18}{text}"
    yield ""
    yield text_table(
        [
            "Hour" if result.start is None else "Clock",
            "Beats",
            *LABELS,
            "Lowest",
            "Mean",
            "Highest",
            "Pauses",
            "Unreadable",
        ],
        (
            [
                hour.clock,
                *(f"{count:,}" for count in (sum(hour.counts.values()), *hour.counts.values())),
                *map(_rate, (hour.rates.lowest_bpm, hour.rates.mean_bpm, hour.rates.highest_bpm)),
                hour.pauses,
                _span(hour.unreadable_s),
            ]
            for hour in summary.hours
        ),
    )
    yield ""
    if summary.flagged:
        yield f"The most unusual of {_count(summary.flagged, 'flagged beat')}:"
        yield text_table(
            ["Time", "Label", "Set apart by", "Sample", "Anomaly"],
            (
                [
                    clock_time(result.start, beats.time_s[index]),
                    beats.label[index],
                    result.reasons[index],
                    beats.sample[index],
                    f"{beats.anomaly[index]:.2f}",
                ]
                for index in result.most_unusual(_UNUSUAL_SHOWN)
            ),
            left=3,
        )
    else:
        yield "No beat is flagged as unusual."
    yield ""
    yield "N normal, S supraventricular, V ventricular, F fusion, Q paced or unclassifiable."
    yield NOTICE


def _findings(result: Analysis) -> dict[str, str]:
    summary, rates = result.summary, result.summary.rates

    def at(time_s: float) -> str:
        return f"at {clock_time(result.start, time_s)}"

    def share(seconds: float, stretches: int) -> str:
        percent = 100 * seconds / result.lead.duration_s
        return (
            f"{_span(seconds)} ({percent:.1f}%) in {_count(stretches, 'stretch')}"
            if stretches
            else "none"
        )

    def ectopy(found: Ectopy) -> str:
        if not found.beats:
            return "none"
        text = f"{found.beats:,} ({found.burden:.1%}): {found.singles:,} single, "
        text += f"{_count(found.couplets, 'couplet')}, {_count(len(found.runs), 'run')}"
        if run := max(found.runs, key=lambda run: run.beats, default=None):
            text += f"\n{'':<18}longest run {run.beats:,} beats, {run.rate_bpm:.0f}/min, {at(run.start_s)}"
        return text

    pauses = "none"
    if pause := max(summary.pauses, key=lambda pause: pause.duration_s, default=None):
        pauses = (
            f"{len(summary.pauses):,}, the longest {pause.duration_s:.1f} s {at(pause.start_s)}"
        )
    rate = "unknown"
    if not isnan(rates.mean_bpm):
        rate = (
            f"mean {rates.mean_bpm:.0f}/min, lowest {rates.lowest_bpm:.0f} {at(rates.lowest_at_s)}, "
            f"highest {rates.highest_bpm:.0f} {at(rates.highest_at_s)}"
        )
    counts = ", ".join(f"{count:,} {label}" for label, count in summary.counts.items() if count)
    return {
        "Beats": f"{summary.beats:,}: {counts}",
        "Heart rate": rate,
        f"Pauses over {PAUSE_S:g} s": pauses,
        "Ventricular": ectopy(summary.ventricular),
        "Supraventricular": ectopy(summary.supraventricular),
        "Irregular rhythm": share(summary.irregular_s, len(result.irregular_s)),
        "Unreadable": share(summary.unreadable_s, len(result.unreadable_s)),
    }


def _began(result: Analysis) -> str:
    if isinstance(result.start, datetime):
        return f" from {result.start:%Y-%m-%d %H:%M:%S %Z}".rstrip()
    return "" if result.start is None else f" from {clock_time(result.start, 0)}"


def _span(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, whole = divmod(round(seconds), 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes} min {whole} s"


def _rate(bpm: float) -> str:
    return "" if isnan(bpm) else f"{bpm:.0f}"


def _count(number: int, noun: str) -> str:
    plural = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def _row(result: Analysis) -> dict[str, Any]:
    summary = result.summary
    return {
        "lead": result.lead.name,
        "fs": result.lead.fs,
        "duration_s": result.lead.duration_s,
        "beats": summary.beats,
        **summary.counts,
        "flagged": summary.flagged,
        "lowest_bpm": summary.rates.lowest_bpm,
        "mean_bpm": summary.rates.mean_bpm,
        "highest_bpm": summary.rates.highest_bpm,
        "pauses": len(summary.pauses),
        "v_couplets": summary.ventricular.couplets,
        "v_runs": len(summary.ventricular.runs),
        "s_couplets": summary.supraventricular.couplets,
        "s_runs": len(summary.supraventricular.runs),
        "irregular_s": summary.irregular_s,
        "unreadable_s": summary.unreadable_s,
    }


REPORT = Report(
    _report,
    _row,
    columns={"lead": str, "fs": float, "duration_s": float}
    | dict.fromkeys(["beats", *LABELS, "flagged"], int)
    | dict.fromkeys(["lowest_bpm", "mean_bpm", "highest_bpm"], float)
    | dict.fromkeys(["pauses", "v_couplets", "v_runs", "s_couplets", "s_runs"], int)
    | dict.fromkeys(["irregular_s", "unreadable_s"], float),
    headings={"lead": "    lead", "beats": "  beats"}
    | {label: f"{label:>6}" for label in LABELS}
    | {"mean_bpm": "mean/min", "pauses": "pauses", "unreadable_s": "unreadable s"},
)
