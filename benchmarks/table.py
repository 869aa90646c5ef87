"""The table commands as whole processes, and the table reader against pandas and polars.

Run as ``python benchmarks/table.py`` with the ``bench`` extra. It takes about a minute.
"""

import harness  # isort: skip

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.datasets import load_breast_cancer, make_classification

from qbiokernel.tables import open_table

ROWS = 100_000


def compare_breast_cancers(folder):
    X, y = load_breast_cancer(return_X_y=True)
    for job, labels in (("true", y), ("shuffled", np.random.default_rng(0).permutation(y))):
        file, result = folder / "cancer.csv", folder / "result.json"
        pl.DataFrame(X).with_columns(diagnosis=labels).write_csv(file)
        command = ("table", "compare", file, "--label", "diagnosis", "-o", result)
        elapsed_s, _ = harness.process(harness.COMMAND, *command)
        harness.report_limit(f"table compare, {job} labels", elapsed_s, "s", 60)
        print(" ", json.loads(result.read_text(encoding="utf-8"))["answer"])


def fit_many_rows(folder):
    X, y = make_classification(ROWS, 20, n_informative=8, n_clusters_per_class=3, random_state=0)
    file, model = folder / "many.parquet", folder / "many.model"
    pl.DataFrame(X).with_columns(y=y).write_parquet(file)
    for job, options in (("fit", ("--label", "y", "-o", model)), ("predict", ("--model", model))):
        elapsed_s, peak_mb = harness.process(harness.COMMAND, "table", job, file, *options)
        job = f"table {job}, {ROWS:,} rows in {elapsed_s:.3g} s, peak memory"
        harness.report_limit(job, peak_mb, "MB", 1000)  # a Gram matrix would take 80,000


def read_angles(folder):
    file, names = folder / "angles.csv", ["phi", "psi"]
    angles = np.random.default_rng(0).uniform(-180, 180, (4_000_000, 2)).round(1)
    pl.DataFrame(angles, schema=names).with_row_index().write_csv(file)
    ours_s = harness.seconds(lambda: open_table(file).numbers(*names), repeats=3)
    for peer, read in (("pandas", pd.read_csv), ("polars, told the layout", pl.read_csv)):
        peer_s = harness.seconds(lambda read=read: read(file)[names].to_numpy(), repeats=3)
        harness.report_ratio("Reading 4,000,000 rows of CSV", ours_s, peer, peer_s)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for measure in (compare_breast_cancers, fit_many_rows, read_angles):
            measure(Path(scratch))
    harness.finish()
