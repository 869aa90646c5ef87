import io
import json
import shutil

import numpy as np
import polars as pl
import pytest

from qbiokernel import ecg
from qbiokernel.outputs import json_text


@pytest.fixture
def strip(tmp_path):
    """Ten seconds of samples, with no sampling rate."""
    path = tmp_path / "strip.csv"
    np.savetxt(path, ecg.read_recording(ecg.EXAMPLE).leads[0].read(0, 3600), "%.3f")
    return path


def test_the_report_has_what_a_holter_report_has(cli):
    run = cli("ecg", "analyze", "--example")
    assert (run.status, run.err) == (0, "")
    for part in ("lead ECG MLII", "lowest", "Pauses", "couplets", "Unreadable", "For research"):
        assert part in run.out
    result = ecg.analyze(ecg.EXAMPLE)
    assert result.reasons[result.most_unusual()[0]] in run.out


def test_csv_and_json_are_what_python_gives(cli):
    result = ecg.analyze(ecg.EXAMPLE)
    assert cli("ecg", "analyze", ecg.EXAMPLE, "--format", "json").out.strip() == json_text(
        result.to_dict()
    )
    frame = pl.read_csv(io.StringIO(cli("ecg", "analyze", ecg.EXAMPLE, "--format", "csv").out))
    assert frame.equals(result.to_frame())


def test_our_own_outputs_serve_as_beats(cli, tmp_path, strip):
    table, marks, plot = (tmp_path / name for name in ("beats.csv", "strip.qbk", "$strip$.png"))
    command = ("ecg", "analyze", strip, "--fs", 360)
    assert cli(*command, "-o", table, "--annotations", marks, "--plot", plot).status == 0
    assert plot.read_bytes().startswith(b"\x89PNG")
    for beats in (table, marks):
        again = json.loads(cli(*command, "--beats", beats, "--format", "json").out)
        assert [beat["sample"] for beat in again["beats"]] == pl.read_csv(table)["sample"].to_list()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "has no sampling rate or time column: pass --fs"),
        (("--fs", 360, "--lead", "V9"), "pass --lead with one of 0"),
        (("--fs", 360, "--model", ecg.EXAMPLE), "not a qbiokernel"),
        (("--fs", 360, "--annotations", "strip.atr"), "such as .qbk"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(cli, tmp_path, strip, options, message):
    run = cli("ecg", "analyze", strip, "-o", tmp_path / "beats.csv", *options)
    assert (run.status, run.out, run.err.count("\n")) == (1, "", 1)
    assert message in run.err
    assert list(tmp_path.iterdir()) == [strip]


def test_no_output_overwrites_a_file_of_the_record(cli, data, tmp_path):
    folder = shutil.copytree(data / "ecg-files/wfdb/multi-segment/041s", tmp_path / "041s")
    run = cli("ecg", "analyze", folder / "041s", "-o", folder / "041s02.dat")
    assert (run.status, "is also an input" in run.err) == (1, True)


def test_a_folder_gives_a_row_for_each_recording(cli, data, tmp_path):
    rows, beats = tmp_path / "rows.csv", tmp_path / "beats.csv"
    run = cli("ecg", "analyze", data / "ecg-files", "-j", 1, "--summary", rows, "-o", beats)
    summary = pl.read_csv(rows)
    assert (run.status, summary.height) == (1, 14)
    assert summary.drop_nulls("error")["source"].str.ends_with("44n.hea").to_list() == [True]
    assert pl.read_csv(beats).height == summary["beats"].sum()


def test_options_for_one_recording_are_wrong_usage_with_two(cli, strip):
    assert cli("ecg", "analyze", "--example", strip, "--beats", strip).status == 2


@pytest.mark.parametrize(
    ("option", "name"), [("-o", "r.atr"), ("--summary", "r.xws"), ("--annotations", "r.qrs")]
)
def test_no_output_overwrites_the_annotations_of_a_record(cli, tmp_path, option, name):
    (tmp_path / "r.hea").touch()
    (tmp_path / name).write_text("labels")
    run = cli("ecg", "analyze", "--example", option, tmp_path / name)
    assert (run.status, "belongs to the WFDB record r" in run.err) == (1, True)
    assert (tmp_path / name).read_text() == "labels"


def test_our_own_outputs_beside_a_record_can_be_written_again(cli, tmp_path):
    (tmp_path / "r.hea").touch()
    outputs = ("-o", tmp_path / "r.csv", "--annotations", tmp_path / "r.qbk")
    assert [cli("ecg", "analyze", "--example", *outputs).status for _ in range(2)] == [0, 0]
