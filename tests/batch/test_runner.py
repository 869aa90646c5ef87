"""The runner: order, failures, dying workers and resumption."""

import os
import sqlite3
from functools import partial
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from qbiokernel.batch import Journal, find_sources, read_list, row_sink, run_batch, sinks
from qbiokernel.errors import InputError, OutputError


@pytest.fixture
def shout():
    """A job that logs its call, and fails or dies where the file says so."""

    def job(source):  # not a module's function: workers cannot import a test module
        with (source.path.parent / "log").open("a") as log:
            log.write(source.path.name + "\n")
        text = source.path.read_text()
        if text == "die":
            os._exit(1)
        if text == "bad":
            raise InputError("it is bad")
        return {"length": len(text)}, text.upper().encode()

    return job


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"{number:02}.txt" for number in range(40)]
    for path in paths:
        path.write_text("x" * int(path.stem))
    return paths


def test_processes_give_the_serial_outcomes_and_a_failure_stops_nothing(shout, files):
    files[3].write_text("bad")
    files[5].unlink()
    serial = list(run_batch(shout, files, jobs=1))
    assert list(run_batch(shout, files, jobs=2)) == serial
    assert [outcome.error for outcome in serial if outcome.error] == [
        f"{files[3]}: it is bad",
        f"{files[5]}: No such file or directory",
    ]
    assert (serial[4].summary, serial[4].payload) == ({"length": 4}, b"XXXX")


def test_an_input_that_kills_its_worker_is_the_only_one_to_fail(shout, files):
    files[7].write_text("die")
    outcomes = list(run_batch(shout, files, jobs=2))
    assert [outcome.source for outcome in outcomes] == list(map(str, files))
    assert [row for row, outcome in enumerate(outcomes) if outcome.error] == [7]
    assert "brought down its worker" in outcomes[7].error


def test_a_slow_reader_holds_the_workers_back(shout, files, tmp_path):
    outcomes = run_batch(shout, files * 50, jobs=2)
    next(outcomes)
    outcomes.close()
    assert len((tmp_path / "log").read_text().split()) <= 96


def run_until(stop, job, files, journal):
    def interrupt(done, total):
        if done == stop:
            raise KeyboardInterrupt

    with journal:
        return list(run_batch(job, files, jobs=1, journal=journal, on_progress=interrupt))


def test_a_resumed_run_does_only_what_is_missing_or_changed(shout, files, tmp_path):
    journal = Journal(tmp_path / "out.resume", print)
    with pytest.raises(KeyboardInterrupt):
        run_until(25, shout, files, journal)
    files[2].write_text("changed")
    outcomes = run_until(None, shout, files, journal)
    names = [path.name for path in files]
    assert (tmp_path / "log").read_text().split() == [*names[:25], "02.txt", *names[25:]]
    assert outcomes == list(run_batch(shout, files, jobs=1))
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize("change", ["settings", "model"])
def test_other_settings_start_afresh(shout, files, tmp_path, change):
    path, model = tmp_path / "out.resume", tmp_path / "model"
    model.write_text("one")
    with pytest.raises(KeyboardInterrupt):
        run_until(25, shout, files, Journal(path, partial(print, 1), [model]))
    if change == "model":
        model.write_text("another")
    job = partial(print, 2 if change == "settings" else 1)
    run_until(None, shout, files, Journal(path, job, [model]))
    assert len((tmp_path / "log").read_text().split()) == 25 + 40


def test_a_journal_has_one_writer_and_replaces_no_other_file(tmp_path):
    path = tmp_path / "out.resume"
    with Journal(path, print), pytest.raises(OutputError, match="another run"):
        Journal(path, print).__enter__()
    foreign = sqlite3.connect(path)
    foreign.execute("CREATE TABLE precious (x)")
    foreign.close()
    before = path.read_bytes()
    with pytest.raises(OutputError, match="another program"):
        Journal(path, print).__enter__()
    assert path.read_bytes() == before


def test_folders_are_searched_in_order_and_nothing_comes_twice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("in/b/2.CIF", "in/a.cif", "in/notes.txt", "in/._a.cif", "in/.git/x.cif"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    Path("in/b/loop").symlink_to("..")
    found = find_sources(["1hv4", "in", "./in/a.cif", "1hv4"], [".cif"])
    assert found == ["1hv4", "in/a.cif", "in/b/2.CIF"]
    with pytest.raises(InputError, match=r"no file that ends with \.pdb"):
        find_sources(["in"], [".pdb"])


def test_lists_are_read_as_people_save_them():
    text = '# round 2\r\n1hv4 \r\n\r\n"my model.cif"\r\n'
    assert read_list(text.encode("utf-8-sig")) == ["1hv4", "my model.cif"]
    with pytest.raises(InputError, match="UTF-8"):
        read_list(text.encode("utf-16"))


@pytest.mark.parametrize(("name", "read"), [("a.csv", pl.read_csv), ("a.parquet", pl.read_parquet)])
def test_rows_arrive_in_order_and_a_failure_leaves_nothing(tmp_path, monkeypatch, name, read):
    monkeypatch.setattr(sinks, "ROW_GROUP", 7)
    frame = pl.DataFrame({"n": range(100)})
    with row_sink(tmp_path / name) as append:
        for piece in frame.iter_slices(3):
            append(piece)
    with pytest.raises(AttributeError), row_sink(tmp_path / name) as append:
        append(frame.to_numpy().missing)
    assert_frame_equal(read(tmp_path / name), frame)
    assert [path.name for path in tmp_path.iterdir()] == [name]
