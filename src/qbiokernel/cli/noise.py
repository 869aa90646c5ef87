"""``qbiokernel noise torsion`` and ``noise ecg``."""

from __future__ import annotations

import runpy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qbiokernel.cli.options import Format, FormatOption, OutputOption, PlotOption, SeedOption
from qbiokernel.cli.present import present, progress, tell, text_table
from qbiokernel.errors import InputError, MissingExtraError
from qbiokernel.outputs import refuse_overwrite

if TYPE_CHECKING:
    from rich.console import RenderableType

    from qbiokernel.arrays import Floats
    from qbiokernel.circuits import Condition, Measured, Split
    from qbiokernel.circuits.mitigation import Mitigation
    from qbiokernel.circuits.results import NoiseStudy, Outcome, StudyPlan
    from qbiokernel.circuits.study import PaperKernel

MAX_SIMULATED_FEATURES = 6  # noisy simulation takes four times as long for each qubit


class Sweep(StrEnum):
    SHOTS = "shots"
    DEPOLARIZING = "depolarizing"
    GATE = "gate"
    READOUT = "readout"


SweepOption = Annotated[
    list[Sweep] | None,
    typer.Option(
        "--sweep",
        case_sensitive=False,
        help="What to vary; may be repeated. By default all four, or none with --backend. "
        "gate and readout run every circuit on Aer.",
    ),
]
BackendOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Run on an offline IBM backend, such as fake_manila."),
]
ShotsOption = Annotated[int, typer.Option(min=1, max=10**6, help="Shots for each circuit.")]
TrainOption = Annotated[int, typer.Option(min=10, max=2000, help="Training rows.")]
TestOption = Annotated[int, typer.Option(min=2, max=2000, help="Test rows.")]
RepeatsOption = Annotated[
    int, typer.Option(min=1, max=100, help="Splits for the sweeps in closed form.")
]
AerRepeatsOption = Annotated[
    int, typer.Option(min=1, max=100, help="Splits for the sweeps on Aer, and for --backend.")
]
MitigationOption = Annotated[
    str | None,
    typer.Option(metavar="FILE.py:FUNCTION", help="Add an arm that runs your own mitigation."),
]
DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="Count the circuits, their qubits and depth; run none.")
]


def torsion(
    sweeps: SweepOption = None,
    backend: BackendOption = None,
    shots: ShotsOption = 1024,
    train: TrainOption = 60,
    test: TestOption = 100,
    repeats: RepeatsOption = 10,
    aer_repeats: AerRepeatsOption = 1,
    mitigation: MitigationOption = None,
    dry_run: DryRunOption = False,
    seed: SeedOption = 0,
    format: FormatOption = None,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Measure how noise, and its mitigation, change the torsion kernel's accuracy."""
    from qbiokernel.torsion.noise import KERNEL, TITLE, noise_splits

    conditions = _conditions(sweeps, backend, shots, repeats, aer_repeats)
    job = _Job.checked(conditions, mitigation, dry_run, seed, format, output, plot)
    job.run(TITLE, KERNEL, noise_splits(train, test, job.splits, seed))


def ecg(
    sweeps: SweepOption = None,
    backend: BackendOption = None,
    shots: ShotsOption = 1024,
    features: Annotated[
        int, typer.Option(min=1, max=11, help="Features of a beat, each on one qubit.")
    ] = 4,
    train: TrainOption = 60,
    test: TestOption = 100,
    repeats: RepeatsOption = 10,
    aer_repeats: AerRepeatsOption = 1,
    mitigation: MitigationOption = None,
    dry_run: DryRunOption = False,
    seed: SeedOption = 0,
    format: FormatOption = None,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Do the same for the angle–distance kernel on MIT-BIH beats, split by patient."""
    from qbiokernel.circuits.sweeps import CLOSED_FORM
    from qbiokernel.ecg.noise import KERNEL, TITLE, noise_splits

    conditions = _conditions(sweeps, backend, shots, repeats, aer_repeats)
    is_simulated = any(each.sweep not in CLOSED_FORM for each in conditions)
    if is_simulated and features > MAX_SIMULATED_FEATURES and not dry_run:
        raise typer.BadParameter(
            f"Aer would take hours past --features {MAX_SIMULATED_FEATURES}: "
            "use --sweep shots --sweep depolarizing, or --dry-run"
        )
    job = _Job.checked(conditions, mitigation, dry_run, seed, format, output, plot)
    with progress("Reading MIT-BIH") as advance:
        splits = noise_splits(train, test, job.splits, seed, features=features, progress=advance)
    job.run(TITLE, KERNEL, splits)


def _conditions(
    sweeps: list[Sweep] | None, backend: str | None, shots: int, repeats: int, aer_repeats: int
) -> list[Condition]:
    from qbiokernel.circuits.sweeps import CLOSED_FORM, backend_sweep, sweep

    conditions = []
    for name in dict.fromkeys(sweeps or ([] if backend else Sweep)):
        conditions += sweep(name.value, shots, repeats if name in CLOSED_FORM else aer_repeats)
    if backend:
        conditions += backend_sweep(backend, shots, aer_repeats)
    try:
        for condition in conditions:
            condition.device(seed=0)
    except MissingExtraError as error:
        hint = "--sweep shots and --sweep depolarizing work without it"
        raise MissingExtraError(f"{error}; {hint}") from error
    return conditions


@dataclass(frozen=True)
class _Job:
    """All that the two commands share, checked before any data is read."""

    conditions: list[Condition]
    mitigation: Mitigation | None
    dry_run: bool
    seed: int
    format: Format | None
    output: Path | None
    plot: Path | None

    @classmethod
    def checked(
        cls,
        conditions: list[Condition],
        mitigation: str | None,
        dry_run: bool,
        seed: int,
        format: Format | None,
        output: Path | None,
        plot: Path | None,
    ) -> _Job:
        if dry_run and plot:
            raise typer.BadParameter("--dry-run has nothing to --plot")
        script, _, name = (mitigation or "").rpartition(":")
        if mitigation is not None and not (script and name.isidentifier()):
            raise typer.BadParameter("--mitigation takes FILE.py:FUNCTION, such as mine.py:undo")
        refuse_overwrite([output, plot], [script])
        function = _load_function(script, name) if script else None
        return cls(conditions, function, dry_run, seed, format, output, plot)

    @property
    def splits(self) -> int:
        return max(condition.repeats or 1 for condition in self.conditions)

    def run(self, title: str, kernel: PaperKernel, splits: Sequence[Split]) -> None:
        from qbiokernel.circuits.study import noise_study, plan_study

        plan = plan_study(kernel, splits, self.conditions)
        if self.dry_run:
            present(plan, _plan_summary, self.format, self.output)
            return
        if plan.simulated:
            tell(f"Simulating {plan.simulated:,} circuits on Aer.")
        with progress("Measuring") as advance:
            study = noise_study(
                kernel,
                splits,
                self.conditions,
                mitigation=self.mitigation,
                title=title,
                seed=self.seed,
                progress=advance,
            )
        if self.plot is not None:
            from qbiokernel.circuits.plots import noise_figure
            from qbiokernel.plotting import save_figure

            save_figure(noise_figure(study), self.plot)
        present(study, _summary, self.format, self.output)


def _load_function(script: str, name: str) -> Mitigation:
    """Run the user's file. Whatever their code raises, then or later, becomes one line."""
    try:
        function = runpy.run_path(script).get(name)
    except Exception as error:
        raise InputError(f"cannot run {script}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(f"{script} defines no function {name}")

    def mitigate(measured: Measured) -> Floats:
        try:
            values: Floats = function(measured)
        except Exception as error:
            raise InputError(f"{name} in {script} raised {error!r}") from error
        return values

    return mitigate


def _summary(study: NoiseStudy) -> Iterator[RenderableType]:
    from qbiokernel.circuits.sweeps import describe_sweep

    yield f"{study.title}."
    yield f"{study.training_rows:,} training and {study.test_rows:,} test rows."
    for name, arms in study.sweeps().items():
        first = arms["raw"][0]
        splits = f"{len(first.accuracy)} split{'s' * (len(first.accuracy) > 1)}"
        exact = f"{first.exact_accuracy.mean():.1%} without noise"
        yield f"\n{describe_sweep(name, first.shots)} ({splits}; {exact})"
        rows = [
            [level[0].level, *(_accuracy(study, arm) for arm in level), _errors(level[1:])]
            for level in zip(*arms.values(), strict=True)
        ]
        yield text_table(["", *map(str.capitalize, arms), "Kernel error"], rows)
    yield "\nTest accuracy (%) ± its standard error. C is retuned in every arm."
    yield "Raw: as measured. Repaired: made positive semi-definite. Mitigated: rescaled"
    yield "by the measured diagonal, then repaired. Kernel error: RMS, over the exact"
    yield "values' SD, before → after mitigation."


def _accuracy(study: NoiseStudy, outcome: Outcome) -> str:
    return f"{100 * outcome.accuracy.mean():.1f} ± {100 * study.standard_error(outcome):.1f}"


def _errors(arms: Sequence[Outcome]) -> str:
    before, *after = (f"{arm.kernel_error.mean():.2f}" for arm in arms)
    return f"{before} → {', '.join(after)}"


def _plan_summary(plan: StudyPlan) -> Iterator[RenderableType]:
    headings = ["Sweep", "Test", "Runs", "Circuits a run", "Qubits", "Depth", "Entangling"]
    rows = [
        [f"{value:,}" if isinstance(value, int) else value or "–" for value in row.values()]
        for row in plan.to_dict()["rows"]
    ]
    yield text_table(headings, rows, left=2)
    yield f"{plan.simulated:,} circuits would run on Aer. Those with no depth are in closed form."
