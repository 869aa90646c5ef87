"""Batches: memory against the number of files, two cores against one, and MolProbity's ramalyze.

Needs QBIOKERNEL_DATA, and PyPI's cctbx-base, here or for the interpreter named by CCTBX_PYTHON.
"""

import harness  # isort: skip

import gzip
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import polars as pl

from qbiokernel import torsion

PDB_ENTRIES, RESIDUES_PER_ENTRY = 250_000, 1_500  # round assumptions, for the projection only

# One process for all files, on the first model as we do. It prints its time less its imports.
RAMALYZE = """
import sys, time
import iotbx.pdb
from mmtbx.validation.ramalyze import ramalyze
start = time.perf_counter()
for path in sys.argv[1:]:
    hierarchy = iotbx.pdb.input(path).construct_hierarchy()
    for model in hierarchy.models()[1:]:
        hierarchy.remove_model(model)
    ramalyze(hierarchy, outliers_only=False, quiet=True)
print(time.perf_counter() - start)
"""


def classify(inputs, output, jobs):
    command = [harness.COMMAND, "torsion", "classify", *inputs, "-o", output, "--jobs", jobs]
    return harness.process(*command, "--summary", output.with_name("summary.csv"))


def links(folder, paths, count):
    """Make a folder of `count` files, going round the real ones."""
    folder.mkdir()
    for number, path in enumerate(islice(cycle(paths), count)):
        (folder / f"{number:05}-{path.name}").symlink_to(path.resolve())
    return folder


def memory_and_cores(paths, scratch):
    few, many = links(scratch / "few", paths, 1000), links(scratch / "many", paths, 10_000)
    for name in ("rows.parquet", "rows.csv"):
        _, few_mb = classify([few], scratch / name, 1)
        one_s, many_mb = classify([many], scratch / name, 1)
        job = f"{name}: memory for 10,000 files ({many_mb:.0f} MB) over 1,000 ({few_mb:.0f} MB)"
        harness.report_limit(job, many_mb / few_mb, "×", 1.2)
    two_s, _ = classify([many], scratch / "rows.csv", 2)
    harness.report_ratio("10,000 files on two cores", two_s, "one core", one_s, floor=1.7)

    rate = pl.read_csv(scratch / "summary.csv")["residues"].sum() / one_s
    hours = PDB_ENTRIES * RESIDUES_PER_ENTRY / rate / 3600
    print(f"one core: {10_000 / one_s:.0f} files and {rate:,.0f} residues a second")
    print(f"projected, {PDB_ENTRIES:,} entries of {RESIDUES_PER_ENTRY:,} residues: {hours:.1f} h")


def beside_ramalyze(paths, scratch):
    unpacked = [scratch / path.stem for path in paths]
    for path, target in zip(paths, unpacked, strict=True):
        target.write_bytes(gzip.decompress(path.read_bytes()))
    python = os.environ.get("CCTBX_PYTHON", sys.executable)
    start = time.perf_counter()
    peer = float(subprocess.check_output([python, "-c", RAMALYZE, *unpacked]).split()[-1])
    peer_process = time.perf_counter() - start

    ours = harness.seconds(lambda: [torsion.classify(path).totals for path in unpacked], repeats=3)
    harness.report_ratio(f"{len(paths)} files in Python", ours, "ramalyze", peer, 5, 15)
    ours = min(classify(unpacked, scratch / "rows.csv", 1)[0] for _ in range(3))
    job = f"{len(paths)} files to CSV, whole process"
    harness.report_ratio(job, ours, "ramalyze, writing nothing", peer_process, 5, 15)


if __name__ == "__main__":
    data = harness.data_folder()
    judged = pl.read_parquet(data / "references" / "ramalyze.parquet")["entry"].unique().sort()
    files = [data / "structures" / name for name in judged]  # those that ramalyze can read
    with tempfile.TemporaryDirectory() as folder:
        beside_ramalyze(files, Path(folder))
        memory_and_cores(files, Path(folder))
    harness.finish()
