"""``qbiokernel torsion classify``."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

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
from qbiokernel.cli.options import FormatOption, OutputOption, PlotOption, output_kind
from qbiokernel.cli.present import complain, destination, tell
from qbiokernel.outputs import refuse_overwrite

if TYPE_CHECKING:
    from qbiokernel.torsion.comparison import Comparison
    from qbiokernel.torsion.models import TorsionModels
    from qbiokernel.torsion.result import Classification


def _script(flag: str, what: str) -> Any:
    return typer.Option(flag, dir_okay=False, rich_help_panel="Viewers", help=f"Write {what}.")


def classify(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="INPUT",
            help="PDB, mmCIF or BinaryCIF files, folders, or ids: 1hv4, 1hv4_A, AF-P69905.",
        ),
    ] = None,
    example: Annotated[bool, typer.Option("--example", help="Use the shipped entry 1TII.")] = False,
    format: FormatOption = None,
    output: OutputOption = None,
    plot: PlotOption = None,
    chain: Annotated[str | None, typer.Option(help="Report this chain only.")] = None,
    all_models: Annotated[
        bool, typer.Option("--all-models", help="Classify every model of an ensemble.")
    ] = False,
    conformer: Annotated[
        Literal["highest", "last"],
        typer.Option(help="Show the conformer of highest occupancy, or the last as mkdssp does."),
    ] = "highest",
    max_outliers: Annotated[
        float | None,
        typer.Option(
            min=0, max=100, metavar="PERCENT", help="Exit with status 1 if an input has more."
        ),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="EARLIER", help="Say which outliers are fixed or new since this file."
        ),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Kernel models from 'torsion train'.")
    ] = None,
    max_size: Annotated[
        int | None, typer.Option(min=1, metavar="MB", help="Raise the limit of 512 MB, unpacked.")
    ] = None,
    coot: Annotated[Path | None, _script("--coot", "a clickable list for Coot (.py)")] = None,
    pymol: Annotated[Path | None, _script("--pymol", "a selection for PyMOL (.pml)")] = None,
    chimerax: Annotated[Path | None, _script("--chimerax", "one for ChimeraX (.cxc)")] = None,
    listing: ListOption = None,
    summary: SummaryOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Give each residue its angles, secondary structure and Ramachandran verdict."""
    from qbiokernel.cli.torsion_summary import REPORT
    from qbiokernel.torsion.structure import EXAMPLE, SUFFIXES

    given = [str(EXAMPLE)] * example + (inputs or [])
    batch = Batch.gather(given, listing, SUFFIXES, jobs, scheduler)
    extras = [plot, coot, pymol, chimerax]
    if not batch.single and (any(extras) or against):
        raise typer.BadParameter("--plot, --against and the viewers' scripts take one structure")
    refuse_overwrite([output, summary, *extras], [*batch.inputs, listing, against, model])
    analyze = _Analysis(chain, all_models, conformer, max_size, model and model.absolute(), against)
    if model is not None:
        analyze.models()  # a wrong file is one error, not one for each input
    gate = _Gate(max_outliers)

    if batch.single:
        source = Source("1tii", EXAMPLE) if example else Source.of(batch.inputs[0])
        result = analyze(source)
        found = _classification(result)
        _write_extras(found, *extras)
        present_one(result, source.name, REPORT, format, output, summary)
        for note in found.notes if output_kind(format, output) != "table" else ():
            tell(note)
        gate.check(source.name, REPORT.row(result))
    else:
        present_many(
            batch, analyze, REPORT, format, output, summary, depends_on=[model], on_row=gate.check
        )
        batch.finish()
    if gate.closed:
        raise typer.Exit(1)


@dataclass(frozen=True)
class _Analysis:
    """The command's settings, as a function of one input that can be sent to a worker."""

    chain: str | None
    all_models: bool
    conformer: Literal["highest", "last"]
    max_size_mb: int | None
    model: Path | None
    against: str | None

    def __call__(self, source: Source) -> Classification | Comparison:
        from qbiokernel.torsion.comparison import compare

        result = self._classify(source)
        return compare(result, self._classify(Source.of(self.against))) if self.against else result

    def models(self) -> TorsionModels | None:
        return None if self.model is None else _load(self.model, self.model.stat().st_mtime_ns)

    def _classify(self, source: Source) -> Classification:
        from qbiokernel.torsion import analysis
        from qbiokernel.torsion.formats import MAX_BYTES
        from qbiokernel.torsion.structure import open_structure

        max_bytes = self.max_size_mb << 20 if self.max_size_mb else MAX_BYTES
        return analysis.classify(
            open_structure(source.location, name=source.name, max_bytes=max_bytes),
            all_models=self.all_models,
            chain=self.chain,
            conformer=self.conformer,
            models=self.models(),
        )


@dataclass
class _Gate:
    """``--max-outliers``. A structure with nothing to judge does not pass."""

    max_percent: float | None
    closed: bool = False

    def check(self, source: str, row: Mapping[str, Any]) -> None:
        if self.max_percent is None:
            return
        outliers, judged = row["outliers"], row["judged"]
        if not (judged and 100 * outliers / judged <= self.max_percent):
            self.closed = True
            complain(
                f"{source} fails --max-outliers {self.max_percent:g}: {outliers:,} of its "
                f"{judged:,} judged residues are outliers ({100 * outliers / (judged or 1):.3g}%)"
            )


@cache
def _load(path: Path, modified_ns: int) -> TorsionModels:
    """Load once in each process; a cluster's workers outlive a run, so the time is in the key."""
    from qbiokernel.torsion.models import TorsionModels

    return TorsionModels.load(path)


def _classification(result: Classification | Comparison) -> Classification:
    from qbiokernel.torsion.comparison import Comparison

    return result.later if isinstance(result, Comparison) else result


def _write_extras(result: Classification, plot: Path | None, *scripts: Path | None) -> None:
    from qbiokernel.plotting import save_figure
    from qbiokernel.torsion.plots import ramachandran_figure
    from qbiokernel.torsion.viewers import chimerax_script, coot_script, pymol_script

    for path, script in zip(scripts, (coot_script, pymol_script, chimerax_script), strict=True):
        if path is not None:
            with destination(path) as stream:
                stream.write(script(result))
    if plot is not None:
        save_figure(ramachandran_figure(result), plot)
