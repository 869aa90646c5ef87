"""``torsion classify``, for one structure and for many."""

import gzip
import json
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from qbiokernel.torsion import EXAMPLE, classify
from qbiokernel.torsion.models import SHIPPED_MODELS

COMMAND = [Path(sys.executable).with_name("qbiokernel"), "torsion", "classify"]
COLUMNS = (
    "source,model,chain,resseq,icode,resname,phi,psi,omega,ss,empirical,rbf,quantum,p_rbf,"
    "p_quantum,category,verdict,percentile,altloc,b_factor,"
)


def subunit(chain):
    """One chain of the example, renamed A. D has no outlier, E has two and G has one."""
    lines = gzip.decompress(EXAMPLE.read_bytes()).decode().splitlines(keepends=True)
    return "".join(f"{x[:21]}A{x[22:]}" for x in lines if x.startswith("ATOM") and x[21] == chain)


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Run the command beside the folder ``in``, which holds three subunits and a bad file."""
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for chain in "DEG":
        Path(f"in/{chain}.pdb").write_text(subunit(chain))
    Path("in/0.cif").write_text("nonsense")
    return lambda *arguments: cli("torsion", "classify", *arguments)


def test_the_summary_leads_with_the_verdicts_and_lists_the_worst_first(run):
    ran = run("--example", "--plot", "a.svg", "--coot", "a.py", "--pymol", "a.pml")
    assert (ran.status, ran.err) == (0, "")
    order = ["96.84%", "0.57%", "B-factor", "G 33 ASN", "E 35 ASP", "DSSP", "quantum", "A 46 THR"]
    assert sorted(order, key=ran.out.index) == order
    assert "<svg" in Path("a.svg").read_text()
    assert "G 33 ASN" in Path("a.py").read_text()
    assert "resi 33" in Path("a.pml").read_text()


def test_csv_json_and_parquet_hold_what_python_gives(run):
    expected = classify("in/E.pdb")
    assert run("in/E.pdb", "--format", "csv").out.startswith(COLUMNS)
    assert json.loads(run("in/E.pdb", "--format", "json").out) == expected.to_dict()
    run("in/E.pdb", "-o", "e.parquet", "--model", SHIPPED_MODELS)
    assert_frame_equal(pl.read_parquet("e.parquet"), expected.to_frame())


def test_what_was_not_judged_is_named_beside_csv_too(run):
    assert "A 46 THR" in run("--example", "--format", "csv").err


@pytest.mark.parametrize(("limit", "status"), [(2.1, 0), (2.0, 1)])
def test_max_outliers_sets_the_exit_status(run, limit, status):
    assert run("in/E.pdb", "--max-outliers", limit).status == status
    many = run("in/D.pdb", "in/E.pdb", "--max-outliers", limit)
    assert (many.status, "in/E.pdb fails" in many.err, "D.pdb" in many.err) == (status, status, 0)


def test_against_names_the_fixed_and_the_new(run):
    lines = run("in/G.pdb", "--against", "in/E.pdb").out.splitlines()
    assert " ".join(lines[-3].split()) == "fixed 2 A 32 ASN, A 35 ASP"
    assert " ".join(lines[-2].split()) == "new 1 A 33 ASN"
    run("in/G.pdb", "--against", "in/E.pdb", "-o", "g.csv")
    assert pl.read_csv("g.csv")["change"].drop_nulls().to_list() == ["fixed", "new", "fixed"]


def test_an_ensemble_lists_each_residue_once_with_its_share(run):
    Path("nmr.pdb").write_text("".join(subunit(chain) + "ENDMDL\n" for chain in "DEEG"))
    assert "first of 4 models" in run("nmr.pdb").out
    (line,) = (x for x in run("nmr.pdb", "--all-models").out.splitlines() if "A 32 ASN" in x)
    assert line.endswith("50%")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "give an input"),
        (["in", "--plot", "a.png"], 2, "one structure"),
        (["missing.cif"], 1, "no such file, and not an id"),
        (["in/D.pdb", "-o", "in/D.pdb"], 1, "also an input"),
        (["in", "-o", "in/D.pdb"], 1, "also an input"),
        (["in", "--model", "in/D.pdb"], 1, "in/D.pdb"),
    ],
)
def test_misuse_gets_a_message_and_harms_nothing(run, arguments, status, message):
    ran = run(*arguments)
    assert (ran.status, ran.out) == (status, "")
    assert message in ran.err
    assert Path("in/D.pdb").read_text() == subunit("D")


def test_a_bad_file_does_not_stop_a_batch(run):
    ran = run("in", "-o", "all.csv", "--summary", "files.csv")
    assert ran.status == 1
    assert "in/0.cif has no atoms" in ran.err
    assert pl.read_csv("all.csv")["source"].value_counts()["count"].to_list() == [98] * 3
    files = pl.read_csv("files.csv")
    assert files["outliers"].to_list() == [None, 0, 2, 1]
    assert files["error"].is_not_null().to_list() == [True, False, False, False]
    assert sorted(path.name for path in Path().iterdir()) == ["all.csv", "files.csv", "in"]


def test_a_batch_has_every_format(run):
    expected = [classify(f"in/{chain}.pdb") for chain in "DEG"]
    run("in", "-o", "all.parquet")
    assert_frame_equal(pl.read_parquet("all.parquet"), pl.concat(r.to_frame() for r in expected))
    failed, *rest = json.loads(run("in", "--format", "json").out)
    assert (list(failed), rest) == (["source", "error"], [r.to_dict() for r in expected])
    Path("list.txt").write_text("in/G.pdb\nin/0.cif\n")
    _, good, bad = (line.split() for line in run("--list", "list.txt").out.splitlines())
    assert (good[:2], bad) == (["in/G.pdb", "98"], ["in/0.cif", "failed"])


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """A folder that takes some seconds, and what a serial run makes of it."""
    folder = tmp_path_factory.mktemp("archive")
    texts = [subunit(chain) for chain in "DEFGH"]
    for number in range(400):
        (folder / f"{number:03}.pdb").write_text(texts[number % 5])
    serial = subprocess.check_output([*COMMAND, folder, "--format", "csv", "--jobs", "1"])
    assert serial.count(b"\n") == 1 + 400 * 98
    return folder, serial


@contextmanager
def started(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def midway(output):
    """Say whether some results, and not all, are in the journal."""
    log = output.with_name(output.name + ".resume-wal")
    return log.exists() and log.stat().st_size > 2_000_000


def test_two_processes_give_the_serial_result(archive):
    folder, serial = archive
    assert subprocess.check_output([*COMMAND, folder, "--format", "csv", "--jobs", "2"]) == serial


@pytest.mark.parametrize(("blow", "jobs"), [(signal.SIGKILL, 2), (signal.SIGINT, 1)])
def test_a_run_that_is_killed_midway_resumes_and_loses_nothing(archive, tmp_path, blow, jobs):
    (folder, serial), output = archive, tmp_path / "all.csv"
    command = [*COMMAND, folder, "-o", output, "--jobs", str(jobs)]
    with started(*command, stderr=subprocess.PIPE) as first:
        wait_for(lambda: midway(output))
        first.send_signal(blow)
        # This ends only when the workers, which share the pipe, have ended too.
        assert b"Traceback" not in first.communicate(timeout=60)[1]
    assert not output.exists()
    second = subprocess.run(command, capture_output=True, text=True, check=True)
    assert 0 < int(second.stderr.removeprefix("Resuming: ").split()[0]) < 400
    assert output.read_bytes() == serial
    assert list(tmp_path.iterdir()) == [output]


def test_a_dask_run_loses_nothing_when_a_worker_is_killed(archive, tmp_path):
    distributed = pytest.importorskip("distributed")
    (folder, serial), output, card = archive, tmp_path / "all.csv", tmp_path / "scheduler.json"
    dask = shutil.which("dask", path=Path(sys.executable).parent)
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*command):
            command = [dask, *command, *common, "--scheduler-file", card]
            return stack.enter_context(started(*command, cwd=tmp_path, stderr=subprocess.DEVNULL))

        start("scheduler", "--port", 0)
        options = ["--no-nanny", "--nthreads", 1, "--local-directory", tmp_path]
        victim, _ = start("worker", *options), start("worker", *options)
        with distributed.Client(scheduler_file=card, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
            with started(*COMMAND, folder, "-o", output, "--scheduler", address) as run:
                wait_for(lambda: midway(output))
                assert all(client.processing().values())
                victim.kill()
                assert run.wait(120) == 0
            assert len(client.nthreads()) == 1
    assert output.read_bytes() == serial
