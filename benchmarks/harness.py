"""Timing, peak memory and reporting for the benchmark scripts.

Import this module first: it sets the number of threads, for us and for every peer alike.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

THREADS = os.environ.get("BENCHMARK_THREADS", "1")
for variable in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "POLARS_MAX"):
    os.environ[f"{variable}_THREADS"] = THREADS

COMMAND = str(Path(sys.executable).with_name("qbiokernel"))
missed_floors = []


def data_folder():
    """Return the folder of reference data."""
    if "QBIOKERNEL_DATA" not in os.environ:
        sys.exit("set QBIOKERNEL_DATA to the folder of reference data")
    return Path(os.environ["QBIOKERNEL_DATA"])


def seconds(job, repeats=5):
    """Return the shortest wall time of several calls, which leaves out compilation and noise.

    A quick job is repeated for a second, so that it meets a quiet moment as often as a slow one.
    """
    times = []
    while len(times) < repeats or (repeats > 1 and sum(times) < 1):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*command):
    """Run a command to its end. Return its wall time in seconds and its peak memory in MB."""
    # A child's peak starts at its parent's size, so a bare interpreter stands between.
    watcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    report = subprocess.check_output([sys.executable, "-S", "-c", watcher, *map(str, command)])
    elapsed_s, peak = map(float, report.split())
    return elapsed_s, peak / (2**20 if sys.platform == "darwin" else 2**10)


def report_ratio(job, ours_s, peer, peer_s, floor=None, target=None):
    """Print how many times as fast as a peer we are."""
    ratio = peer_s / ours_s
    goals = "".join(
        f"  {name} {goal:g}× {'met' if ratio >= goal else 'MISSED'}"
        for name, goal in (("floor", floor), ("target", target))
        if goal is not None
    )
    print(f"{job}: {ours_s:.4g} s; {peer} {peer_s:.4g} s; {ratio:.2f}×{goals}", flush=True)
    if floor is not None and ratio < floor:
        missed_floors.append(job)


def report_limit(job, value, unit, limit):
    """Print a figure that must stay under a limit."""
    verdict = "met" if value < limit else "MISSED"
    print(f"{job}: {value:.4g} {unit}  limit {limit:g} {unit} {verdict}", flush=True)
    if value >= limit:
        missed_floors.append(job)


def finish():
    """End the script, with status 1 if a floor was missed."""
    sys.exit(f"missed: {'; '.join(missed_floors)}" if missed_floors else 0)
