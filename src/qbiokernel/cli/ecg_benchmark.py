"""``qbiokernel ecg benchmark``."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qbiokernel.cli.ecg_train import AnnotatorOption, LeadOption
from qbiokernel.cli.options import FormatOption, OutputOption, SeedOption
from qbiokernel.cli.present import present, progress, text_table
from qbiokernel.outputs import refuse_overwrite

if TYPE_CHECKING:
    from rich.console import RenderableType

    from qbiokernel.ecg.benchmark.report import Report

RUNS = {"mitdb": 5, "svdb": 3, "ecg5000": 5, "ptb": 100}
FOLDER_RUNS = 3

_WORDS = {"se": "Se", "pp": "+P", "f1": "F1", "auc": "AUC", "ec57": "(EC57)"}


def benchmark(
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA", help="mitdb, svdb, ecg5000, ptb, or a folder of annotated WFDB records."
        ),
    ],
    runs: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="By default 100 for ptb, and otherwise 3 or 5."),
    ] = None,
    seed: SeedOption = 0,
    lead: LeadOption = None,
    annotator: AnnotatorOption = "atr",
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Compare the angle-distance kernel with its ablations, RBF and linear, on unseen data."""
    if data not in RUNS and not Path(data).is_dir():
        raise typer.BadParameter(f"{data} is no folder, and none of {', '.join(RUNS)}")
    if data in RUNS and (lead is not None or annotator != "atr"):
        raise typer.BadParameter(f"--lead and --annotator are for a folder, not for {data}")
    refuse_overwrite([output], [])
    report = _run(data, runs or RUNS.get(data, FOLDER_RUNS), seed, lead, annotator, output)
    present(report, _summary, format, output)


def _run(
    data: str, runs: int, seed: int, lead: str | None, annotator: str, output: Path | None
) -> Report:
    from qbiokernel.ecg.benchmark import beats, waveforms
    from qbiokernel.ecg.datasets import physionet_records
    from qbiokernel.ecg.examples import Record, find_records

    if data == "ecg5000":
        with progress("Comparing") as advance:
            return waveforms.ecg5000(runs, seed, advance)
    with progress("Downloading") as advance:
        if data == "ptb":
            records = [
                Record(path, path.parent.name) for path in physionet_records("ptbdb", advance)
            ]
        else:
            records = find_records([data], annotator, advance)
    refuse_overwrite([output], (file for record in records for file in record.files(annotator)))
    with progress("Comparing") as advance:
        if data == "ptb":
            return waveforms.ptb([record.path for record in records], runs, seed, advance)
        if data == "mitdb":
            return beats.ds1_against_ds2(records, runs, seed, advance)
        return beats.patients_in_turn(records, runs, seed, advance, lead=lead, annotator=annotator)


def _summary(report: Report) -> Iterator[RenderableType]:
    yield report.title
    for protocol, models in report.summary().items():
        first = next(iter(models))
        rows = [
            [
                _heading(name),
                *(_cell(*figures.get(name, (math.nan, 0))) for figures in models.values()),
            ]
            for name in models[first]
        ]
        yield f"\n{protocol.capitalize()}: mean ± SD; runs: {len(report.runs[protocol, first])}"
        yield text_table(["", *models], [row for row in rows if any(row[1:])])
    yield ""
    yield from report.notes


def _heading(name: str) -> str:
    return " ".join(_WORDS.get(word, word) for word in name.split("_"))


def _cell(mean: float, sd: float) -> str:
    if math.isnan(mean):
        return ""
    return f"{mean:.3f}" if math.isnan(sd) else f"{mean:.3f} ± {sd:.3f}"
