"""Nested cross-validation of the quantum kernels against the classical ones."""

from collections.abc import Callable, Sequence

import numpy as np

from qbiokernel.errors import InputError
from qbiokernel.evaluation.metrics import METRICS
from qbiokernel.table.candidates import CLASSICAL, DEFAULT_QUBITS, QUANTUM
from qbiokernel.table.comparison import Comparison
from qbiokernel.table.dataset import MIN_PER_CLASS, Source, read_dataset
from qbiokernel.table.folds import sample, split
from qbiokernel.table.search import Search

INNER_FOLDS = 3
TUNING_ROWS = 1000
MAX_ROWS = 10_000


def compare(
    source: Source,
    label: str,
    *,
    group: str | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    categorical: Sequence[str] = (),
    metric: str = "auc",
    qubits: int = DEFAULT_QUBITS,
    folds: int = 5,
    repeats: int = 2,
    max_rows: int = MAX_ROWS,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Find out whether a quantum kernel predicts a column better than classical ones do.

    Inside each training fold, the table is prepared, every kernel is tuned, and the best quantum
    and the best classical kernel are chosen. The test fold only scores them.

    Parameters
    ----------
    source : path, Table or data frame
    label : str
        The column of classes. Rows that lack one are left out.
    group : str, optional
        A column, such as the patient, whose rows are never divided between training and test.
        A column that is named like a patient's id and has repeats is used unasked.
    ignore, keep, categorical : sequence of str
        Columns to leave out, to use though they look like ids, and to read as categories.
    metric : {"auc", "accuracy", "mcc", "macro_f1"}
        What tuning maximises and the paired test compares.
    qubits : int
        The most principal components that an entangled kernel sees.
    folds, repeats : int
        Of the outer cross-validation.
    max_rows : int
        A larger table is sampled.
    seed : int
    progress : callable, optional
        Called with the folds done and their total.
    """
    if folds < 3 or repeats < 1:
        raise InputError(
            f"a comparison needs 3 folds or more and 1 repeat or more, not {folds} and {repeats}"
        )
    search = Search(metric, qubits, INNER_FOLDS, TUNING_ROWS, seed)
    whole = read_dataset(source, label, group, ignore, keep, categorical, max(folds, MIN_PER_CLASS))
    data = sample(whole, max_rows, seed)
    notes = list(data.notes)
    if len(data) < len(whole):
        notes.append(f"A sample of {len(data):,} of the {len(whole):,} rows was used (--max-rows).")

    splits = [
        (repeat, number, fold)
        for repeat in range(repeats)
        for number, fold in enumerate(split(data, folds, seed + repeat))
    ]
    rows = []
    for done, (repeat, number, (train, test)) in enumerate(splits):
        if progress:
            progress(done, len(splits))
        winners = search.tune(data[train], CLASSICAL + QUANTUM)
        trials = [(tuned.candidate, [tuned.C]) for tuned in winners]
        classes, paths = search.held_out_scores(data, (train, test), trials)
        for tuned, (scores,) in zip(winners, paths, strict=True):
            rows.append(
                {"kernel": tuned.candidate.name, "repeat": repeat + 1, "fold": number + 1}
                | {name: f(data.labels[test], classes, scores) for name, f in METRICS.items()}
                | {"inner_score": tuned.score, "C": tuned.C, "settings": tuned.candidate.settings}
            )
    classes, counts = np.unique(data.labels, return_counts=True)
    sizes = dict(zip(classes.tolist(), counts.tolist(), strict=True))
    return Comparison.of(rows, data.name, data.columns, sizes, metric, folds, notes)
