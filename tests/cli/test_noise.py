"""``qbiokernel noise``."""

import json
import sys

import polars as pl
import pytest

SMALL = ("--train", 16, "--test", 20, "--repeats", 1, "--shots", 200)


def rows_of(run):
    assert run.status == 0, run.err
    return json.loads(run.out)["rows"]


def test_every_sweep_is_tabulated_and_drawn(cli, tmp_path):
    files = "-o", tmp_path / "noise.csv", "--plot", tmp_path / "noise.svg"
    run = cli(
        "noise", "torsion", "--train", 10, "--test", 6, "--repeats", 2, "--shots", 200, *files
    )
    assert (run.status, run.out, run.err) == (0, "", "Simulating 726 circuits on Aer.\n")
    table = pl.read_csv(tmp_path / "noise.csv")
    repeats = {"shots": 2, "depolarizing": 2, "gate": 1, "readout": 1}
    assert dict(table.select("sweep", "repeats").rows()) == repeats
    for name in ("gate", "readout"):
        assert table.filter(sweep=name, arm="raw")["kernel_error"].diff().min() > 0
    assert "Readout error on Aer" in (tmp_path / "noise.svg").read_text()


def test_torsions_run_on_an_offline_ibm_backend_before_and_after_mitigation(cli):
    size = "--train", 24, "--test", 30, "--shots", 400
    run = cli("noise", "torsion", "--backend", "fake_manila", *size, "--format", "json")
    raw, _, mitigated = rows_of(run)
    assert (raw["sweep"], raw["arm"], mitigated["arm"]) == ("fake_manila", "raw", "mitigated")
    assert mitigated["kernel_error"] < raw["kernel_error"] / 2
    assert min(raw["accuracy"], mitigated["accuracy"]) >= raw["exact_accuracy"] - 0.1 > 0.5


def test_a_seed_repeats_a_run(cli):
    first, again, other = (
        cli("noise", "torsion", "--sweep", "shots", *SMALL, "--seed", seed).out
        for seed in (1, 1, 2)
    )
    assert "Mitigated" in first
    assert first == again != other


def test_a_dry_run_states_circuits_qubits_and_depth(cli):
    arguments = "noise", "torsion", "--sweep", "gate", *SMALL, "--dry-run"
    (row,) = rows_of(cli(*arguments, "--format", "json"))
    assert (row["circuits"], row["qubits"]) == (16 * 17 // 2 + 20 * 17, 4)
    assert row["depth"] > row["two_qubit_gates"] == 22
    assert "1,428 circuits would run" in cli(*arguments).out


def test_a_users_mitigation_adds_an_arm(cli, tmp_path):
    script = tmp_path / "mine.py"
    script.write_text("def same(m): return m.values\ndef broken(m): return m.nothing")

    def run(name, *more):
        return cli("noise", "torsion", "--sweep", "shots", *SMALL, "--mitigation", name, *more)

    rows = rows_of(run(f"{script}:same", "--format", "json"))
    assert [row | {"arm": "repaired"} for row in rows[3::4]] == rows[1::4]
    for failed, status, words in [
        (run(f"{script}:broken"), 1, "AttributeError"),
        (run(f"{script}:absent"), 1, "no function absent"),
        (run(f"{tmp_path}/absent.py:same"), 1, "cannot run"),
        (run(f"{script}:same", "-o", script), 1, "also an input"),
        (run("same"), 2, "FILE.py:FUNCTION"),
    ]:
        assert failed.status == status
        assert words in failed.err


def test_without_aer_the_message_gives_the_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "qiskit_aer", None)
    run = cli("noise", "torsion")
    assert run.status == 1
    assert 'pip install ".[qiskit]"' in run.err


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["torsion", "--backend", "manila"], 1, "fake_manila"),
        (["torsion", "--dry-run", "--plot", "x.png"], 2, "--dry-run"),
        (["torsion", "--train", 3], 2, "--train"),
        (["ecg", "--features", 11], 2, "--features"),
    ],
)
def test_wrong_usage_is_refused_at_once(cli, arguments, status, words):
    run = cli("noise", *arguments)
    assert run.status == status
    assert words in run.err


@pytest.mark.usefixtures("data")
def test_ecg_beats_of_unseen_patients_are_told_apart_on_eleven_qubits(cli):
    arguments = "--sweep", "shots", "--features", 11, "--repeats", 2, "--format", "json"
    rows = rows_of(cli("noise", "ecg", *arguments))
    assert rows[-1]["accuracy"] > 0.75
    assert rows[0]["accuracy"] < rows[-1]["accuracy"]
