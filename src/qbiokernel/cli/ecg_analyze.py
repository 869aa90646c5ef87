"""``qbiokernel ecg analyze``."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from qbiokernel.batch import Source
from qbiokernel.cli.batch import (
    Batch,
    JobsOption,
    ListOption,
    SchedulerOption,
    SummaryOption,
    present_many,
    present_one,
)
from qbiokernel.cli.options import FormatOption, OutputOption, PlotOption
from qbiokernel.outputs import refuse_overwrite

if TYPE_CHECKING:
    from qbiokernel.ecg.result import Analysis

_TEXT_PANEL = "Text and spreadsheets"


def analyze(
    records: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="RECORD", help="WFDB records, EDF files, text exports, or folders of them."
        ),
    ] = None,
    example: Annotated[
        bool, typer.Option("--example", help="Use the shipped five-minute recording.")
    ] = False,
    fs: Annotated[
        float | None,
        typer.Option(metavar="HZ", help="The sampling rate, if the file does not state it."),
    ] = None,
    lead: Annotated[
        str | None,
        typer.Option(metavar="NAME|INDEX", help="The signal to analyse; indices count from 0."),
    ] = None,
    beats: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Your own beat positions: WFDB annotations or a table."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(dir_okay=False, help="A model from 'ecg train'.")
    ] = None,
    format: FormatOption = None,
    output: OutputOption = None,
    plot: PlotOption = None,
    annotations: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Write a WFDB annotation file, such as 100.qbk."),
    ] = None,
    decimal: Annotated[
        Literal[".", ","] | None,
        typer.Option(rich_help_panel=_TEXT_PANEL, help="The decimal mark, if no value shows it."),
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(rich_help_panel=_TEXT_PANEL, help="The sheet of a workbook.")
    ] = None,
    listing: ListOption = None,
    summary: SummaryOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Find every beat, label it N, S, V, F or Q, and score how unusual it is."""
    from qbiokernel import ecg
    from qbiokernel.cli.ecg_summary import REPORT
    from qbiokernel.ecg.annotation_file import annotator_of, spare_records
    from qbiokernel.ecg.formats import SUFFIXES, distinct_recordings
    from qbiokernel.plotting import save_figure

    given = [str(ecg.EXAMPLE)] * example + (records or [])
    batch = Batch.gather(given, listing, SUFFIXES, jobs, scheduler)
    if not batch.single and (plot or annotations or beats):
        raise typer.BadParameter("--plot, --annotations and --beats take one recording")
    if annotations is not None:
        annotator_of(annotations)
    recordings = distinct_recordings(batch.inputs)
    batch.inputs = list(recordings)
    inputs = [*recordings, *chain.from_iterable(recordings.values()), listing, beats, model]
    refuse_overwrite([output, summary, plot, annotations], inputs)
    spare_records(output, summary, plot, annotations)
    job = _Job(fs, lead, beats, model and model.absolute(), decimal, sheet)

    if batch.single:
        source = Source("example", ecg.EXAMPLE) if example else Source.of(batch.inputs[0])
        result = job(source)
        if annotations is not None:
            ecg.write_annotations(result, annotations)
        if plot is not None:
            save_figure(ecg.report_figure(result), plot)
        present_one(result, source.name, REPORT, format, output, summary)
    else:
        if model is not None:
            ecg.load_model(model)  # a wrong file is one error, not one for each input
        present_many(batch, job, REPORT, format, output, summary, depends_on=[model])
        batch.finish()


@dataclass(frozen=True)
class _Job:
    """The command's settings, as a function of one input that can be sent to a worker."""

    fs: float | None
    lead: str | None
    beats: Path | None
    model: Path | None
    decimal: str | None
    sheet: str | None

    def __call__(self, source: Source) -> Analysis:
        from qbiokernel import ecg

        return ecg.analyze(source.path, name=source.name, **vars(self))
