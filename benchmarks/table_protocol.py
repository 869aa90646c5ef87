"""`table compare`, `fit` and `predict`, beside the same protocol and grids in plain scikit-learn.

Run as ``python benchmarks/table_protocol.py [small] [usual] [large]``; by default the first two,
as scikit-learn takes minutes on the third. The tables are breast cancers: 57, all 569, and 5,690
drawn from those with noise added.
"""

import harness  # isort: skip

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_breast_cancer

from qbiokernel import table

SIZES = {"small": 57, "usual": 569, "large": 5690}
PEER = Path(__file__).with_name("table_peer.py")


def write_table(file, rows):
    X, y = load_breast_cancer(return_X_y=True)
    rng = np.random.default_rng(0)
    drawn = rng.permutation(max(rows, len(X)))[:rows] % len(X)
    noise = (rows > len(X)) * rng.normal(0, X.std(axis=0) / 2, (rows, X.shape[1]))
    pl.DataFrame(X[drawn] + noise).with_columns(y=y[drawn]).write_csv(file)


def measure(folder, rows):
    file, model, theirs = folder / "table.csv", folder / "ours.model", folder / "theirs"
    write_table(file, rows)
    jobs = {
        "compare": (
            lambda: table.compare(file, "y", folds=3, repeats=1),
            ("--label", "y", "--folds", 3, "--repeats", 1),
        ),
        "fit": (lambda: table.fit(file, "y").save(model), ("--label", "y", "-o", model)),
        "predict": (
            lambda: table.predict(file, model).rows.write_csv(folder / "out.csv"),
            ("--model", model, "-o", folder / "out.csv"),
        ),
    }
    for job, (call, options) in jobs.items():
        name = f"table {job}, {rows:,} rows"
        peer_s, peer_mb = harness.process(sys.executable, PEER, job, file, theirs)
        work_s = json.loads(Path(f"{theirs}.json").read_text(encoding="utf-8"))["seconds"]
        ours_s = harness.seconds(call, repeats=3 if job == "predict" else 1)
        harness.report_ratio(f"{name}, Python", ours_s, "scikit-learn", work_s, target=2)
        ours_s, ours_mb = harness.process(harness.COMMAND, "table", job, file, *options)
        peer = f"scikit-learn ({peer_mb:.0f} MB)"
        harness.report_ratio(f"{name}, command ({ours_mb:.0f} MB)", ours_s, peer, peer_s, target=2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_table(Path(scratch, "warm.csv"), 30)
        table.fit(Path(scratch, "warm.csv"), "y")  # imports, and loads the compiled loops
        for size in sys.argv[1:] or ("small", "usual"):
            measure(Path(scratch), SIZES[size])
    harness.finish()
