"""``qbiokernel torsion train``, ``benchmark``, ``sample`` and ``map``: the paper's pipeline."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qbiokernel.cli.options import (
    FormatOption,
    OutputOption,
    PlotOption,
    SeedOption,
    checked_output,
)
from qbiokernel.cli.present import present, progress, tell, text_table
from qbiokernel.outputs import refuse_overwrite
from qbiokernel.plotting import FORMATS, save_figure
from qbiokernel.torsion.density import MIN_PIXELS, SHIPPED_DENSITY, THRESHOLD, Density
from qbiokernel.torsion.models import SHIPPED_MODELS, TorsionModels
from qbiokernel.torsion.sampler import ScoredPoints, score_grid
from qbiokernel.torsion.sampler import sample as draw

if TYPE_CHECKING:
    from rich.console import RenderableType

    from qbiokernel.torsion.benchmark import Benchmark

_DEFAULT_MAP = Path("torsion-map.png")
_LISTED_POINTS = 10

DensityArgument = Annotated[
    Path,
    typer.Argument(
        show_default="the shipped density",
        help="A file from 'torsion density', or one input that it takes.",
    ),
]
ModelOption = Annotated[
    Path, typer.Option(show_default="the shipped models", help="A file from 'torsion train'.")
]
ThresholdOption = Annotated[
    float, typer.Option(min=0, max=1, help="The least share of residues in an allowed pixel.")
]
MinPixelsOption = Annotated[
    int, typer.Option(min=1, help="Islands and holes of fewer pixels are removed.")
]


def train(
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="The model file to write.")
    ],
    density: DensityArgument = SHIPPED_DENSITY,
    residue_density: Annotated[
        Path | None,
        typer.Option(help="A density of good structures only, for the residue-aware models."),
    ] = None,
    threshold: ThresholdOption = THRESHOLD,
    min_pixels: MinPixelsOption = MIN_PIXELS,
    seed: SeedOption = 0,
    format: FormatOption = None,
    plot: PlotOption = None,
) -> None:
    """Train the RBF, quantum-inspired and residue-aware models on a density."""
    from qbiokernel.torsion import training

    refuse_overwrite([output, plot], [density, residue_density])
    models = training.train(
        _read(density),
        residue_density=_read(residue_density) if residue_density else None,
        threshold=threshold,
        min_pixels=min_pixels,
        seed=seed,
    )
    models.save(output)
    tell(f"Wrote {output}. Use it with --model.")
    if plot is not None:
        _draw_map(models, plot)
    present(models, _training_summary, format, None)


def benchmark(
    density: DensityArgument = SHIPPED_DENSITY,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="The number of splits.")] = 10,
    kernel: Annotated[
        list[str] | None,
        typer.Option(help="Run only this one: linear, rbf, poly2, quantum, fidelity or periodic."),
    ] = None,
    threshold: ThresholdOption = THRESHOLD,
    min_pixels: MinPixelsOption = MIN_PIXELS,
    format: FormatOption = None,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Reproduce the paper's Table 1, and add the normalised and periodic kernels."""
    from qbiokernel.torsion.benchmark import run_benchmark
    from qbiokernel.torsion.candidates import CANDIDATES
    from qbiokernel.torsion.maps import benchmark_figure

    refuse_overwrite([output, plot], [density])
    mask, kernels = _read(density).allowed(threshold, min_pixels), kernel or list(CANDIDATES)
    with progress("Tuning and testing") as advance:
        result = run_benchmark(mask, seeds=seeds, kernels=kernels, on_progress=advance)
    if plot is not None:
        save_figure(benchmark_figure(result), plot)
    present(result, _benchmark_summary, format, output)


def sample(
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many pairs.")] = 1000,
    seed: SeedOption = 0,
    model: ModelOption = SHIPPED_MODELS,
    format: FormatOption = None,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Draw torsion pairs from the cleaned density, and score them with both models."""
    refuse_overwrite([output, plot], [model])
    models = TorsionModels.load(model)
    points = draw(count, seed, models)
    if plot is not None:
        from qbiokernel.torsion.maps import sample_figure

        save_figure(sample_figure(points, models), plot)
    present(points, _sample_summary, format, output)


def map(
    model: ModelOption = SHIPPED_MODELS,
    format: FormatOption = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="The values, or a picture."),
    ] = None,
    plot: PlotOption = None,
) -> None:
    """Draw the density, the mask and both probability maps, or write their values."""
    if output is not None and plot is None and output.suffix.lower()[1:] in FORMATS:
        output, plot = None, output
    if not (output or plot or format):
        if _DEFAULT_MAP.exists():
            raise typer.BadParameter(f"{_DEFAULT_MAP} exists: name the picture with --plot")
        plot = _DEFAULT_MAP
    refuse_overwrite([checked_output(output), plot], [model])
    models = TorsionModels.load(model)
    if plot is not None:
        _draw_map(models, plot)
    present(score_grid(models), _totals, format, output)


def _read(path: Path) -> Density:
    from qbiokernel.torsion.corpus import read_density

    if path.is_dir():
        raise typer.BadParameter(f"count the folder first: torsion density {path} -o FILE")
    return read_density(path)


def _draw_map(models: TorsionModels, plot: Path) -> None:
    from qbiokernel.torsion.maps import map_figure

    save_figure(map_figure(models), plot)
    tell(f"Drew {plot}.")


def _training_summary(models: TorsionModels) -> Iterator[RenderableType]:
    notes = models.to_dict()
    yield (
        f"{notes['density']['residues']:,} residues; {models.mask.mean():.1%} of the plane is "
        f"allowed; {notes['points']:,} training points\n"
    )
    rows = [
        (row["model"], row["kernel"], f"{row['C']:g}", f"{row['cv_accuracy']:.2%}")
        for row in notes["tuning"]
    ]
    yield text_table(["Model", "Kernel", "C", "Accuracy in tuning"], rows, left=2)
    yield f"\nResidue-aware models: {', '.join(models.favored) or 'none'}."
    if len(models.favored) < len(notes["density"]["categories"]) - 1:
        yield "Other categories have too few known residues, and get no kernel verdict."


def _benchmark_summary(result: Benchmark) -> Iterator[RenderableType]:
    from qbiokernel.torsion.candidates import CANDIDATES

    def spread(row: dict[str, float], name: str) -> str:
        scale, digits = (100, 2) if "accuracy" in name else (1, 3)
        figures = [row[key] * scale for key in (name, f"{name}_sd") if not math.isnan(row[key])]
        return " ± ".join(f"{figure:.{digits}f}" for figure in figures)

    rows, titles = result.rows(), {name: each.title for name, each in CANDIDATES.items()}
    splits = len(result.accuracies(rows[0]["kernel"]))
    yield f"Mean ± SD over {splits} stratified 80/20 splits of {result.points:,} points\n"
    names = ("accuracy", "paper_accuracy", "mcc", "paper_mcc")
    yield text_table(
        ["Kernel", "Accuracy (%)", "Paper", "MCC", "Paper"],
        [(titles[row["kernel"]], *(spread(row, name) for name in names)) for row in rows],
    )
    pairs = [(name, "rbf") for name in result.trials if name != "rbf"] + [("quantum", "poly2")]
    tests = []
    for first, second in pairs:
        if splits > 1 and {first, second} <= result.trials.keys():
            gain = result.compare(first, second)
            winner = "neither" if gain.p_value >= 0.05 else first if gain.mean > 0 else second
            interval = f"{100 * gain.low:+.2f} to {100 * gain.high:+.2f}"
            cells = f"{100 * gain.mean:+.2f}", interval, f"{gain.p_value:.2g}", winner
            tests.append((f"{first} − {second}", *cells))
    if tests:
        yield "\nPaired t-tests of accuracy, corrected for overlapping splits (Nadeau and Bengio)\n"
        yield text_table(["Difference", "Points", "95% interval", "p", "Better"], tests)
    yield "\nEvery kernel here is computed classically: none shows a quantum advantage."


def _sample_summary(points: ScoredPoints) -> Iterator[RenderableType]:
    yield from _totals(points)
    first = points.to_frame().head(_LISTED_POINTS).iter_rows(named=True)
    rows = [
        (
            f"{row['phi']:.2f}",
            f"{row['psi']:.2f}",
            *(f"{row[name]} ({row[f'p_{name}']:.3f})" for name in ("rbf", "quantum")),
        )
        for row in first
    ]
    yield ""
    yield text_table(["φ", "ψ", "RBF (p)", "Quantum-inspired (p)"], rows, left=0)
    if len(points.phi_deg) > _LISTED_POINTS:
        yield "… and more: --format csv lists every pair."


def _totals(points: ScoredPoints) -> Iterator[RenderableType]:
    totals = points.totals()
    yield f"{totals['points']:,} points; the models disagree on {totals['models_disagree']:,}\n"
    judges = {"empirical": "Empirical mask", "rbf": "RBF", "quantum": "Quantum-inspired"}
    rows = [
        (title, f"{totals[name]:,}", f"{totals[name] / totals['points']:.2%}")
        for name, title in judges.items()
    ]
    yield text_table(["", "Allowed", "Share"], rows)
