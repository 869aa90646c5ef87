"""The commands for any table: compare, fit and predict."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from qbiokernel.cli.options import FormatOption, OutputOption, PlotOption, SeedOption
from qbiokernel.cli.present import present, progress, tell, text_table
from qbiokernel.outputs import refuse_overwrite

if TYPE_CHECKING:
    from rich.console import RenderableType

    from qbiokernel.table import Columns, Comparison, Predictions, TableModel

SHOWN_ROWS = 15
LINE_WIDTH = 78

File = Annotated[
    Path, typer.Argument(metavar="FILE", help="CSV, TSV or other text, Excel, or Parquet.")
]
Group = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Keep rows together that share this, such as a patient."),
]
Ignore = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Leave out. May be repeated.")
]
Keep = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Use, though it looks like an id.")
]
Categorical = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Read as categories, not as numbers.")
]
Metric = Annotated[
    Literal["auc", "accuracy", "mcc", "macro_f1"],
    typer.Option(case_sensitive=False, help="What kernels are tuned and judged by."),
]
KernelName = Literal[
    "all",
    "classical",
    "quantum",
    "linear",
    "polynomial",
    "rbf",
    "fidelity",
    "angle-distance",
    "zz",
    "projected",
]
Qubits = Annotated[int, typer.Option(min=2, max=14, help="The size of the entangled kernels.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet, if a workbook has several tables.")]
Decimal = Annotated[
    Literal[".", ","] | None, typer.Option(help="The decimal mark, if no value shows it.")
]


def compare(
    file: File,
    label: Annotated[str, typer.Option(metavar="COLUMN", help="The classes to predict.")],
    group: Group = None,
    ignore: Ignore = None,
    keep: Keep = None,
    categorical: Categorical = None,
    metric: Metric = "auc",
    qubits: Qubits = 8,
    folds: Annotated[int, typer.Option(min=3, max=50, help="Of the outer cross-validation.")] = 5,
    repeats: Annotated[int, typer.Option(min=1, max=100, help="Each with new folds.")] = 2,
    max_rows: Annotated[int, typer.Option(min=100, help="Sample a larger table.")] = 10_000,
    seed: SeedOption = 0,
    sheet: Sheet = None,
    decimal: Decimal = None,
    format: FormatOption = None,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Does a quantum kernel help on this table? Compare it with equally tuned classical ones."""
    from qbiokernel import table
    from qbiokernel.plotting import save_figure
    from qbiokernel.tables import open_table

    refuse_overwrite([output, plot], [file])
    with progress("Cross-validating") as advance:
        comparison = table.compare(
            open_table(file, expect=[label], sheet=sheet, decimal=decimal),
            label,
            group=group,
            ignore=ignore or (),
            keep=keep or (),
            categorical=categorical or (),
            metric=metric,
            qubits=qubits,
            folds=folds,
            repeats=repeats,
            max_rows=max_rows,
            seed=seed,
            progress=advance,
        )
    for note in comparison.notes:
        tell(note)
    if plot:
        save_figure(table.plot_comparison(comparison), plot)
    present(comparison, _comparison_summary, format, output)


def fit(
    file: File,
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="Write the model to this file.")
    ],
    label: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The classes. Without it, train an anomaly detector."),
    ] = None,
    group: Group = None,
    ignore: Ignore = None,
    keep: Keep = None,
    categorical: Categorical = None,
    kernel: Annotated[
        KernelName, typer.Option(case_sensitive=False, help="One kernel, or the best of a family.")
    ] = "all",
    metric: Metric = "auc",
    qubits: Qubits = 8,
    nu: Annotated[
        float, typer.Option(min=1e-6, max=1, help="The share of rows that a detector may flag.")
    ] = 0.05,
    seed: SeedOption = 0,
    sheet: Sheet = None,
    decimal: Decimal = None,
    format: FormatOption = None,
) -> None:
    """Train a classifier, or an anomaly detector, and store it with all its preparation."""
    from qbiokernel import table
    from qbiokernel.tables import open_table

    refuse_overwrite([output], [file])
    with progress("Training"):
        model = table.fit(
            open_table(file, expect=[label] if label else [], sheet=sheet, decimal=decimal),
            label,
            group=group,
            ignore=ignore or (),
            keep=keep or (),
            categorical=categorical or (),
            kernel=kernel,
            metric=metric,
            qubits=qubits,
            nu=nu,
            seed=seed,
        )
    model.save(output)
    for note in model.notes:
        tell(note)
    present(model, _model_summary, format, None)


def predict(
    file: File,
    model: Annotated[Path, typer.Option(dir_okay=False, help="A file that `table fit` wrote.")],
    sheet: Sheet = None,
    decimal: Decimal = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Classify a table's rows, or score how unusual they are. Columns are matched by name."""
    from qbiokernel import table
    from qbiokernel.tables import open_table

    refuse_overwrite([output], [file, model])
    stored = table.load_model(model)
    source = open_table(file, expect=stored.columns.features[:1], sheet=sheet, decimal=decimal)
    predictions = table.predict(source, stored)
    for note in predictions.notes:
        tell(note)
    present(predictions, _prediction_summary, format, output)


def _features(columns: Columns) -> str:
    return f"columns used: {len(columns.numbers):,} of numbers, {len(columns.texts):,} of text"


def _comparison_summary(comparison: Comparison) -> Iterator[RenderableType]:
    from qbiokernel.table.comparison import BEST_CLASSICAL, BEST_QUANTUM, METRIC_TITLES

    def cell(kernel: str, metric: str) -> str:
        found = comparison.estimate(kernel, metric)
        return f"{found.mean:.3f} ± {max(found.mean - found.low, found.high - found.mean):.3f}"

    sizes, columns, gain = comparison.class_sizes, comparison.columns, comparison.difference
    classes = ", ".join(f"{count:,} {label}" for label, count in sizes.items())
    yield f"{comparison.source}: {sum(sizes.values()):,} rows ({classes}); {_features(columns)}."
    grouped = f", split by {columns.group}" if columns.group else ""
    count = len(comparison.fold_scores(BEST_QUANTUM, "auc"))
    yield f"Means of {count} test folds{grouped}, with corrected 95% intervals:\n"
    rows = [[k, *(cell(k, metric) for metric in METRIC_TITLES)] for k in comparison.kernels]
    yield text_table(["kernel", *METRIC_TITLES.values()], rows)
    yield ""
    for best in (BEST_CLASSICAL, BEST_QUANTUM):
        wins = ", ".join(f"{name} {times}" for name, times in comparison.choices(best).items())
        yield f"Folds that chose each as {best}: {wins}."
    yield (
        f"Quantum minus classical {METRIC_TITLES[comparison.metric]}: {gain.mean:+.4f} "
        f"({gain.low:+.4f} to {gain.high:+.4f}).\n"
    )
    yield textwrap.fill(comparison.answer, LINE_WIDTH)


def _model_summary(model: TableModel) -> Iterator[RenderableType]:
    from qbiokernel.table.comparison import METRIC_TITLES

    training, label = model.training, model.columns.label
    kind = f"A classifier of {label}" if label else "An anomaly detector"
    yield f"{kind}, from {training['rows']:,} rows; {_features(model.columns)}."
    cost = f"C={training['C']:g}" if label else f"nu={training['nu']:g}"
    settings = ", ".join(filter(None, [training["settings"], cost]))
    vectors = training["support_vectors"]
    yield f"Kernel: {training['kernel']} ({settings}), with {vectors:,} support vectors."
    if label:
        score = f"{METRIC_TITLES[training['metric']]} in tuning: {training['tuning_score']:.3f}"
        yield f"{score}. The best of many flatters itself: `table compare` gives a fair estimate."


def _prediction_summary(predictions: Predictions) -> Iterator[RenderableType]:
    rows = predictions.rows
    if rows.columns[-1] == "flagged":
        yield f"{predictions.source}: {rows['flagged'].sum():,} of {rows.height:,} rows flagged."
        rows, which = (
            rows.sort("anomaly", descending=True, nulls_last=True),
            f"{SHOWN_ROWS} most unusual",
        )
    else:
        counts = rows["prediction"].drop_nulls().value_counts().sort("prediction").rows()
        classes = ", ".join(f"{count:,} {label}" for label, count in counts)
        yield f"{predictions.source}: {rows.height:,} rows, predicted as {classes}."
        rows, which = rows[:, : rows.columns.index("confidence") + 1], f"first {SHOWN_ROWS}"
    cells = [
        [f"{v:.3f}" if isinstance(v, float) else "" if v is None else v for v in row]
        for row in rows.head(SHOWN_ROWS).rows()
    ]
    yield ""
    yield text_table(rows.columns, cells, left=rows.width - 1)
    if rows.height > SHOWN_ROWS:
        yield f"\nThese are the {which}. For all rows, pass -o FILE.csv."
