"""The readable report of ``ecg analyze``, and its row in the summary of a batch."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from math import isnan
from typing import TYPE_CHECKING, Any

from rich.table import Table

from qbiokernel.arrays import Floats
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
    summary, lead = result.summary, result.lead
    length = f"{_span(lead.duration_s)}{_began(result)}"
    yield f"{result.source}: lead {lead.name}, {lead.fs:.6g} Hz, {length}\n"
    counts = ", ".join(f"{count:,} {label}" for label, count in summary.counts.items() if count)
    findings = Table.grid(padding=(0, 2))
    findings.add_row("Beats", f"{summary.beats:,}: {counts}")
    findings.add_row("Heart rate", _rates(result))
    findings.add_row(f"Pauses over {PAUSE_S:g} s", _pauses(result))
    findings.add_row("Ventricular", _ectopy(result, summary.ventricular))
    findings.add_row("Supraventricular", _ectopy(result, summary.supraventricular))
    findings.add_row("Irregular rhythm", _stretches(result, result.irregular_s))
    findings.add_row("Unreadable", _stretches(result, result.unreadable_s))
    yield from (findings, "", _hours(result), "")
    if summary.flagged:
        yield f"The most unusual of {_count(summary.flagged, 'flagged beat')}:"
        yield _unusual(result)
    else:
        yield "No beat is flagged as unusual."
    yield "\nN normal, S supraventricular, V ventricular, F fusion, Q paced or unclassifiable."
    yield NOTICE


def _rates(result: Analysis) -> str:
    rates = result.summary.rates
    if isnan(rates.mean_bpm):
        return "unknown"
    lowest = f"lowest {rates.lowest_bpm:.0f} {_at(result, rates.lowest_at_s)}"
    highest = f"highest {rates.highest_bpm:.0f} {_at(result, rates.highest_at_s)}"
    return f"mean {rates.mean_bpm:.0f}/min, {lowest}, {highest}"


def _pauses(result: Analysis) -> str:
    if not (pauses := result.summary.pauses):
        return "none"
    longest = max(pauses, key=lambda pause: pause.duration_s)
    return f"{len(pauses):,}, the longest {longest.duration_s:.1f} s {_at(result, longest.start_s)}"


def _ectopy(result: Analysis, found: Ectopy) -> str:
    if not found.beats:
        return "none"
    groups = f"{_count(found.couplets, 'couplet')}, {_count(len(found.runs), 'run')}"
    text = f"{found.beats:,} ({found.burden:.1%}): {found.singles:,} single, {groups}"
    if run := max(found.runs, key=lambda run: run.beats, default=None):
        text += f"\nlongest run {run.beats:,} beats, {run.rate_bpm:.0f}/min, "
        text += _at(result, run.start_s)
    return text


def _stretches(result: Analysis, spans_s: Floats) -> str:
    if not len(spans_s):
        return "none"
    seconds = float((spans_s[:, 1] - spans_s[:, 0]).sum())
    share = seconds / result.lead.duration_s
    return f"{_span(seconds)} ({share:.1%}) in {_count(len(spans_s), 'stretch')}"


def _hours(result: Analysis) -> Table:
    rows = []
    for hour in result.summary.hours:
        counts = [f"{count:,}" for count in hour.counts.values()]
        rates = hour.rates.lowest_bpm, hour.rates.mean_bpm, hour.rates.highest_bpm
        rate = "" if isnan(hour.rates.mean_bpm) else " ".join(f"{bpm:3.0f}" for bpm in rates)
        rows.append([hour.clock, *counts, rate, hour.pauses, f"{hour.unreadable_s:,.0f} s"])
    first = "Hour" if result.start is None else "Clock"
    return text_table([first, *LABELS, "Min Avg Max", "Pauses", "Unread"], rows)


def _unusual(result: Analysis) -> Table:
    beats = result.beats
    rows = (
        [
            clock_time(result.start, beats.time_s[index]),
            beats.label[index],
            result.reasons[index],
            beats.sample[index],
            f"{beats.anomaly[index]:.2f}",
        ]
        for index in result.most_unusual(_UNUSUAL_SHOWN)
    )
    return text_table(["Time", "Label", "Set apart by", "Sample", "Anomaly"], rows, left=3)


def _began(result: Analysis) -> str:
    if isinstance(result.start, datetime):
        return f" from {result.start:%Y-%m-%d %H:%M:%S %Z}".rstrip()
    return "" if result.start is None else f" from {clock_time(result.start, 0)}"


def _at(result: Analysis, time_s: float) -> str:
    return f"at {clock_time(result.start, time_s)}"


def _span(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, whole = divmod(round(seconds), 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes} min {whole} s"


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
