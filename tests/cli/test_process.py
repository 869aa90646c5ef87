"""How the process behaves when its surroundings are unkind."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from qbiokernel import ecg, torsion

COMMAND = [sys.executable, "-m", "qbiokernel"]


def start(*arguments, stdout=subprocess.PIPE, **variables):
    command, environment = [*COMMAND, *map(str, arguments)], os.environ | variables
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, env=environment)


def test_output_is_utf_8_under_a_windows_code_page():
    out, _ = start("torsion", "classify", "--example", PYTHONIOENCODING="cp1252").communicate()
    assert "φ" in out.decode()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_gets_one_line():
    with Path("/dev/full").open("w") as full:
        process = start("torsion", "sample", "--format", "csv", stdout=full)
    assert process.communicate()[1] == b"error: No space left on device\n"
    assert process.returncode == 1


def test_a_closed_pipe_ends_it_quietly_and_keeps_the_picture(tmp_path):
    plot = tmp_path / "points.png"
    with start("torsion", "sample", "-n", 9000, "--format", "csv", "--plot", plot) as process:
        assert process.stdout.readline().startswith(b"phi,psi")
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 1
    assert plot.stat().st_size


def test_ctrl_c_ends_it_quietly_and_writes_nothing(tmp_path):
    os.mkfifo(source := tmp_path / "slow.pdb")
    process = start("torsion", "classify", source, "-o", tmp_path / "rows.csv")
    with source.open("wb"):  # opens once the command is reading
        process.send_signal(signal.SIGINT)
        assert process.communicate() == (b"", b"")
    assert process.returncode == 130
    assert list(tmp_path.iterdir()) == [source]


def test_first_runs_side_by_side_say_that_they_compile_and_agree_with_a_later_one(tmp_path):
    program = (
        "import numpy, qbiokernel; X = numpy.random.default_rng(0).normal(size=(99, 3));"
        "print(qbiokernel.KernelSVC().fit(X, X[:, 0] > 0).intercept_.round(6))"
    )

    def fit(_):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)

    with ThreadPoolExecutor() as pool:
        first = list(pool.map(fit, range(2)))
    later = fit(None)
    assert any(run.stderr.startswith(b"Compiling") for run in first)
    assert (later.stderr, later.returncode) == (b"", 0)
    assert {run.stdout for run in first} == {later.stdout}


@pytest.mark.parametrize(
    "job",
    [lambda: torsion.classify(torsion.EXAMPLE), lambda: ecg.analyze(ecg.EXAMPLE)],
    ids=["torsion", "ecg"],
)
def test_threads_get_the_result_of_a_lone_call(job):
    with ThreadPoolExecutor(4) as pool:
        results = [pool.submit(job) for _ in range(8)]
    expected = job().to_frame()
    assert all(result.result().to_frame().equals(expected) for result in results)
