import json
import shutil
from datetime import datetime

import numpy as np
import pytest
import wfdb

from qbiokernel import ecg
from qbiokernel.ecg.formats import distinct_recordings
from qbiokernel.errors import InputError, LimitError


@pytest.fixture
def record(tmp_path, example):
    """A header, in a folder of its own, beside 20 s of signal."""
    (folder := tmp_path / "upload").mkdir()
    np.rint(200 * example[:7200]).astype("<i2").tofile(folder / "r.dat")
    (folder / "r.hea").write_text("r 1 360 7200\nr.dat 16 200 16 0 0 0 0 II\n")
    return folder / "r.hea"


@pytest.mark.parametrize(
    ("name", "lead", "fs", "beats"),
    [
        ("a103l", "II", 250, (640, 700)),
        ("s0010_re", "ii", 1000, (52, 52)),
        ("test01_00s", "ECG 1", 500, (12, 12)),
        ("multi-segment/041s/041s", "III", 500, (25, 25)),
        ("multi-segment/s25047/s25047-2704-05-04-10-44", "II", 125, (2500, 4000)),
    ],
)
def test_every_form_of_record_is_analysed(data, name, lead, fs, beats):
    result = ecg.analyze(data / "ecg-files/wfdb" / name)
    assert (result.lead.name, result.lead.fs) == (lead, fs)
    assert beats[0] <= len(result.beats) <= beats[1]


@pytest.mark.parametrize("read_whole", [0, 2**20])
def test_a_stretch_across_segments_and_within_frames_equals_the_whole(
    data, monkeypatch, read_whole
):
    monkeypatch.setattr("qbiokernel.ecg.formats.wfdb_record._READ_WHOLE", read_whole)
    path = data / "ecg-files/wfdb/multi-segment/041s/041s"
    whole = wfdb.read_record(path, layout="expanded").signals.values[2]
    recording = ecg.read_recording(path)
    np.testing.assert_allclose(recording.leads[2].read(3993, 4006), whole[3993:4006], rtol=1e-6)
    assert recording.start == datetime(1994, 10, 26, 8, 26, 4)


def test_a_record_of_heart_rates_is_refused(data):
    with pytest.raises(ecg.NotAnEcgError, match="not a series of heart rates"):
        ecg.analyze(data / "ecg-files/wfdb/multi-segment/s25047/s25047-2704-05-04-10-44n")


def test_the_files_of_one_record_count_once(data):
    files = sorted(map(str, (data / "ecg-files/wfdb/multi-segment/041s").iterdir()))
    ((name, parts),) = distinct_recordings(files).items()
    assert name.endswith("041s.hea")
    assert sorted(map(str, parts)) == files


@pytest.mark.parametrize("suffix", ["", ".hea", ".dat"])
def test_a_record_goes_by_its_name_or_any_of_its_files(record, example, suffix):
    lead = ecg.read_recording(record.with_suffix(suffix)).leads[0]
    np.testing.assert_allclose(lead.read(0, lead.length), example[:7200], atol=1e-6)


def test_a_header_may_leave_out_the_length(record):
    record.write_text("r 1 360\nr.dat 16\n")
    assert ecg.read_recording(record).leads[0].length == 7200


@pytest.mark.parametrize(
    "name", ["../r.dat", "{parent}/r.dat", "..\\r.dat", "file://{parent}/r.dat"]
)
@pytest.mark.parametrize("form", ["classic", "json", "segment"])
def test_a_header_cannot_name_a_file_outside_its_folder(record, tmp_path, name, form):
    shutil.copy(record, tmp_path)
    shutil.copy(record.with_suffix(".dat"), tmp_path)

    def header(file):
        files = [{"name": file, "format": 16, "signals": [{}]}]
        fields = {"record_name": "r", "sampling_frequency": 360, "number_of_frames": 7200}
        return {
            "classic": f"r 1 360 7200\n{file} 16\n",
            "json": json.dumps({"wfdb_version": "2.0", **fields, "files": files}),
            "segment": f"m/1 1 360 7200\n{file.removesuffix('.dat')} 7200\n",
        }[form]

    other = record.with_name("m.hea")
    other.write_text(header("r.dat"))
    assert len(ecg.analyze(other).beats) > 30
    other.write_text(header(name.format(parent=tmp_path)))
    with pytest.raises(InputError):
        ecg.analyze(other)


def test_a_signal_file_without_its_header_is_refused(record):
    record.unlink()
    with pytest.raises(InputError, match=r"needs its WFDB header r\.hea"):
        ecg.analyze(record.with_suffix(".dat"))


def test_an_address_is_not_fetched(service):
    with pytest.raises(InputError, match="no such file"):
        ecg.analyze(f"{service.url}/100.hea")
    assert not service.requests


@pytest.mark.parametrize(
    ("header", "error", "message"),
    [
        ("r 1 360 9000\nr.dat 16\n", InputError, "not a whole, valid WFDB record"),
        ("r 1 360 7200\nlost.dat 16\n", InputError, "needs the file lost.dat"),
        ("r 1 360 7200\nr.dat 99\n", InputError, "not a whole, valid WFDB record"),
        ("", InputError, "empty WFDB header"),
        ("r 0 360 7200\n", InputError, "holds no samples"),
        ("r 1 360 99999999999999\nr.dat 16\n", LimitError, "the limit is 31"),
    ],
)
def test_a_damaged_record_is_refused(record, header, error, message):
    record.write_text(header)
    with pytest.raises(error, match=message):
        ecg.analyze(record)


def test_a_rate_that_contradicts_the_header_is_refused(record):
    assert ecg.analyze(record, fs=360).lead.fs == 360
    with pytest.raises(InputError, match="360 Hz by its own account, not 250"):
        ecg.analyze(record, fs=250)
