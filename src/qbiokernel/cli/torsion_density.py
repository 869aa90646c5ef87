"""``qbiokernel torsion density``."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qbiokernel.arrays import Bools
from qbiokernel.batch import Outcome
from qbiokernel.cli.batch import Batch, JobsOption, ListOption, SchedulerOption, SummaryOption
from qbiokernel.cli.batch_output import summary_sink
from qbiokernel.cli.options import FormatOption, PlotOption
from qbiokernel.cli.present import present, tell, text_table
from qbiokernel.outputs import refuse_overwrite
from qbiokernel.plotting import save_figure
from qbiokernel.torsion.density import Density

if TYPE_CHECKING:
    from rich.console import RenderableType


def density(
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="The density file to write.")
    ],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="INPUT",
            help="Structures, ids, folders, .dssp files, tables with phi and psi, or densities.",
        ),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Count only such rows of a table."),
    ] = None,
    well_ordered: Annotated[
        Path | None,
        typer.Option(
            metavar="DENSITY",
            help="Count only residues whose three neighbours on each side this density favors.",
        ),
    ] = None,
    credit: Annotated[str, typer.Option(help="Where the residues come from.")] = "",
    format: FormatOption = None,
    plot: PlotOption = None,
    listing: ListOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    summary: SummaryOption = None,
) -> None:
    """Count residues into a 1° Ramachandran density, or merge densities."""
    from qbiokernel.torsion.corpus import SUFFIXES, count_job, merge

    batch = Batch.gather(inputs, listing, SUFFIXES, jobs, scheduler)
    refuse_overwrite([output, plot, summary], [*batch.inputs, listing, well_ordered])
    job = partial(count_job, _conditions(where or ()), _favored(well_ordered))
    with batch.run(job, output) as outcomes:
        with summary_sink(summary, {"residues": int}) as record:

            def recorded(outcome: Outcome) -> Outcome:
                record(outcome)
                return outcome

            result = merge(map(recorded, outcomes))
        result = replace(result, credit=credit or result.credit)
        if any_counted := batch.failed < len(batch.inputs):
            result.save(output)
    if not any_counted:
        batch.finish()
    tell(f"Wrote {output}.")
    if plot is not None:
        from qbiokernel.torsion.maps import density_figure

        save_figure(density_figure(result.total), plot)
    present(result, _summary, format, None)
    batch.finish()


def _favored(path: Path | None) -> Bools | None:
    if path is None:
        return None
    from qbiokernel.torsion.residue_regions import favored_cells

    return favored_cells(Density.load(path))


def _conditions(texts: Sequence[str]) -> dict[str, str]:
    conditions = dict(text.split("=", 1) for text in texts if "=" in text)
    if len(conditions) < len(texts):
        raise typer.BadParameter("--where takes COLUMN=VALUE, once for each column")
    return conditions


def _summary(result: Density) -> Iterator[RenderableType]:
    totals = result.to_dict()
    yield f"{totals['residues']:,} residues in {totals['occupied_pixels']:,} pixels of 1°\n"
    rows = [(name, f"{count:,}") for name, count in totals["categories"].items() if count]
    yield text_table(["Category", "Residues"], rows)
