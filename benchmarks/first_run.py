"""The very first run after installing: each job with no byte code or compiled loop, then again."""

import harness  # isort: skip

import os
import sys
import tempfile
from pathlib import Path

import polars as pl
from sklearn.datasets import load_iris

FIT = """
import numpy as np, qbiokernel, qbiokernel.kernels as kernels
X = np.random.default_rng(0).normal(size=(300, 11))
qbiokernel.KernelSVC(kernels.AngleDistanceKernel()).fit(X, X[:, 0] > 0).predict(X)
"""

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
with tempfile.TemporaryDirectory() as scratch:
    X, y = load_iris(return_X_y=True)
    pl.DataFrame(X).with_columns(y=y).write_csv(table := Path(scratch, "iris.csv"))
    jobs = {
        "torsion classify": [harness.COMMAND, "torsion", "classify", "--example"],
        "ecg analyze": [harness.COMMAND, "ecg", "analyze", "--example"],
        "table compare": [harness.COMMAND, "table", "compare", table, "--label", "y"],
        "KernelSVC": [sys.executable, "-c", FIT],
    }
    for job, command in jobs.items():
        os.environ["PYTHONPYCACHEPREFIX"] = os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, job))
        first_s, later_s = (harness.process(*command)[0] for _ in range(2))
        harness.report_limit(f"{job}, first run (later ones {later_s:.2g} s)", first_s, "s", 15)
harness.finish()
