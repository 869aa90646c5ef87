"""What the commands that take many inputs share: their options, outputs and exit status."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Generic

import typer

from qbiokernel.batch import (
    Job,
    Journal,
    Outcome,
    Source,
    find_sources,
    read_list,
    run_batch,
)
from qbiokernel.cli.batch_output import Row, render, result_sink, summary_sink
from qbiokernel.cli.options import Format, checked_output, output_kind
from qbiokernel.cli.present import R, complain, present, progress, tell
from qbiokernel.errors import InputError
from qbiokernel.outputs import refuse_overwrite

if TYPE_CHECKING:
    from rich.console import RenderableType

_PANEL = "Many inputs"
ListOption = Annotated[
    Path | None,
    typer.Option(
        "--list",
        dir_okay=False,
        allow_dash=True,
        rich_help_panel=_PANEL,
        help="A file that names one input on each line; - for standard input.",
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", min=1, rich_help_panel=_PANEL, help="Processes; by default, every core."
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", rich_help_panel=_PANEL, help="Run on this Dask cluster."
    ),
]
SummaryOption = Annotated[
    Path | None,
    typer.Option(
        "--summary",
        dir_okay=False,
        callback=checked_output,
        rich_help_panel=_PANEL,
        help="Write a row for each input, or the cause of its failure, as CSV or Parquet.",
    ),
]


@dataclass(frozen=True)
class Report(Generic[R]):
    """How a command presents its results. The functions are a module's, as workers get them.

    Attributes
    ----------
    summary : function
        The readable summary of one result.
    row : function
        A result's summary row: plain values, for the keys of `columns`.
    columns : mapping
        The type of each value of a row: int, float, str or bool.
    headings : mapping
        The columns to show in the readable table of a batch, with their headings.
    """

    summary: Callable[[R], Iterable[RenderableType]]
    row: Callable[[R], Row]
    columns: Mapping[str, type]
    headings: Mapping[str, str]


@dataclass
class Batch:
    """The inputs of a command, and where to run them. `failed` counts as outcomes arrive."""

    inputs: list[str]
    single: bool  # one input, named by itself, and not a folder or a list that happens to hold one
    jobs: int | None = None
    scheduler: str | None = None
    failed: int = 0

    @classmethod
    def gather(
        cls,
        given: Sequence[str | Path] | None,
        listing: Path | None,
        suffixes: Sequence[str],
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Batch:
        """Expand a command's arguments and its ``--list``."""
        names = list(map(str, given or ()))
        if not names and listing is None:
            raise typer.BadParameter("give an input, or --list FILE")
        if jobs is not None and scheduler is not None:
            raise typer.BadParameter("give --jobs or --scheduler, not both")
        single = len(names) == 1 and listing is None and not Path(names[0]).is_dir()
        if listing is not None:
            names += read_list(
                sys.stdin.buffer.read() if listing == Path("-") else listing.read_bytes()
            )
        if not names:
            raise InputError(f"{listing} lists no input")
        return cls(find_sources(names, suffixes), single, jobs, scheduler)

    @contextmanager
    def run(
        self, job: Job, output: Path | None, depends_on: Iterable[Path | None] = ()
    ) -> Iterator[Iterator[Outcome]]:
        """Yield every outcome in order, with a progress bar, and list the failures.

        Write `output` inside the block. Until that succeeds, progress is kept beside it.
        """
        with ExitStack() as stack:
            journal = None
            if output is not None and (output.is_file() or not output.exists()):
                path = output.with_name(output.name + ".resume")
                journal = stack.enter_context(Journal(path, job, depends_on))
            yield stack.enter_context(closing(self._outcomes(job, journal)))

    def finish(self) -> None:
        """End the command with status 1 if an input failed."""
        if self.failed and not self.single:
            tell(f"{self.failed:,} of {len(self.inputs):,} inputs failed.")
        if self.failed:
            raise typer.Exit(1)

    def _outcomes(self, job: Job, journal: Journal | None) -> Generator[Outcome, None, None]:
        started = False

        def on_progress(done: int, total: int) -> None:
            nonlocal started
            if done and not started:
                tell(f"Resuming: {done:,} of {total:,} inputs are done already.")
            started = True
            advance(done, total)

        # Rows that stream to a terminal show the progress themselves, and would tear a bar.
        quiet = journal is None and sys.stdout.isatty()
        with nullcontext(lambda done, total: None) if quiet else progress("Inputs") as advance:
            outcomes = run_batch(
                job,
                self.inputs,
                jobs=self.jobs,
                scheduler=self.scheduler,
                journal=journal,
                on_progress=on_progress,
            )
            with closing(outcomes):
                for outcome in outcomes:
                    if outcome.error is not None:
                        self.failed += 1
                        complain(outcome.error)
                    yield outcome


def present_one(
    result: R,
    source: str,
    report: Report[R],
    format: Format | None,
    output: Path | None,
    summary: Path | None,
) -> None:
    """Write the result of a single input, and its summary row."""
    present(result, report.summary, format, output)
    with summary_sink(summary, report.columns) as record:
        record(Outcome(source, report.row(result)))


def present_many(
    batch: Batch,
    analyze: Callable[[Source], R],
    report: Report[R],
    format: Format | None,
    output: Path | None,
    summary: Path | None,
    *,
    depends_on: Iterable[Path | None] = (),
    on_row: Callable[[str, Row], None] = lambda source, row: None,
) -> None:
    """Analyse every input, and stream the results.

    CSV and Parquet get all the rows, JSON gets a list with an object for each input, and the
    readable table gets a line for each. `on_row` sees the summary row of each success.
    """
    refuse_overwrite([output, summary], batch.inputs)
    kind = output_kind(format, output)
    job = partial(render, analyze, report.row, kind)
    with batch.run(job, output or summary, depends_on) as outcomes:
        # With a journal all the work comes before the first outcome. Files are opened after it,
        # so that a run that is killed leaves nothing else behind.
        first = next(outcomes)
        with (
            summary_sink(summary, report.columns) as record,
            result_sink(kind, output, batch.inputs, report.headings) as write,
        ):
            for outcome in chain([first], outcomes):
                write(outcome)
                record(outcome)
                if outcome.error is None:
                    on_row(outcome.source, outcome.summary)
