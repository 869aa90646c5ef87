import numpy as np
import pytest
import wfdb
from hypothesis import given
from hypothesis import strategies as st

from qbiokernel import ecg
from qbiokernel.ecg.formats.wfdb_plain import plain_header
from qbiokernel.ecg.formats.wfdb_record import read_wfdb
from qbiokernel.errors import InputError

SIGNAL = "r.dat 16 200 16 0 0 0 0 II\n"


def assert_as_wfdb_reads(path, start, stop):
    ours, theirs = plain_header(path).recording("r"), read_wfdb(path, "r")
    assert ours.start == theirs.start
    for lead, other in zip(ours.leads, theirs.leads, strict=True):
        assert vars(lead) | {"read": None} == vars(other) | {"read": None}
        np.testing.assert_allclose(lead.read(start, stop), other.read(start, stop), rtol=1e-6)


@given(
    form=st.sampled_from([16, 212]),
    signals=st.integers(1, 4),
    bounds=st.lists(st.integers(0, 41), min_size=2, max_size=2, unique=True).map(sorted),
    gain=st.sampled_from(["200", "7.5(-12)", "1000(0)/uV"]),
    start=st.sampled_from(["", " 23:05:09", " 08:00:00 03/02/2001"]),
)
def test_any_stretch_of_any_bytes_is_what_wfdb_reads(
    tmp_path_factory, form, signals, bounds, gain, start
):
    folder = tmp_path_factory.mktemp("record")
    size = -(-41 * signals * (16 if form == 16 else 12) // 8)
    content = np.random.default_rng(0).choice([0, 8, 127, 128, 136, 255, 90], size)
    content.astype(np.uint8).tofile(folder / "r.dat")
    lines = "".join(f"r.dat {form} {gain} 12 5 0 0 0 ECG {i}\r\n" for i in range(signals))
    (folder / "r.hea").write_text(f"# A remark\nr {signals} 128.5 41{start}\n{lines}")
    assert_as_wfdb_reads(folder / "r.hea", *bounds)


@pytest.mark.parametrize("name", ["mitdb/100", "svdb/800", "ecg-files/wfdb/s0010_re"])
def test_real_records_are_what_wfdb_reads(data, name):
    assert_as_wfdb_reads(data / f"{name}.hea", 0, wfdb.read_header(data / name).n_frames)


@pytest.mark.parametrize(
    "header",
    [
        "r 1 360 10\nr.dat 16x2 200 16 0 0 0 0 II\n",
        "r 1 360 10\nr.dat 16:1 200 16 0 0 0 0 II\n",
        "r 1 360 10\nr.dat 16+24 200 16 0 0 0 0 II\n",
        "r 1 360 10\nr.dat 16 0 16 0 0 0 0 II\n",
        "r 1 360 10\n../r.dat 16 200 16 0 0 0 0 II\n",
        f"r 2 360 10\n{SIGNAL}",
        f"r 1 360 0\n{SIGNAL}",
        f"r 1 360 10 25:00:00\n{SIGNAL}",
    ],
)
def test_any_other_header_is_left_to_wfdb(tmp_path, header):
    (tmp_path / "r.dat").write_bytes(bytes(100))
    (tmp_path / "r.hea").write_text(header)
    assert plain_header(tmp_path / "r.hea") is None


def test_a_signal_file_shorter_than_its_header_says_is_refused(tmp_path):
    (tmp_path / "r.dat").write_bytes(bytes(2001))
    (tmp_path / "r.hea").write_text(f"r 1 360 7200\n{SIGNAL}")
    with pytest.raises(InputError, match=r"r\.dat holds 1,000 of the 7,200 samples"):
        ecg.analyze(tmp_path / "r")
