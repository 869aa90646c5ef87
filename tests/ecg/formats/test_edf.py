import gzip
from datetime import date, datetime, time

import edfio
import numpy as np
import pytest

from qbiokernel import ecg
from qbiokernel.errors import InputError


@pytest.fixture
def content(example):
    """The bytes of a minute of EDF+: breathing at 10 Hz, then ECG."""
    signals = [
        edfio.EdfSignal(np.sin(np.arange(600) / 6), 10, label="Resp"),
        edfio.EdfSignal(example[:21600], 360, label="ECG", physical_dimension="uV"),
    ]
    recording = edfio.Recording(startdate=date(2021, 3, 4))
    edf = edfio.Edf(signals, recording=recording, starttime=time(22, 5, 6), annotations=())
    return edf.to_bytes()


def analyzed(tmp_path, content, name="night.edf"):
    (tmp_path / name).write_bytes(content)
    return ecg.analyze(tmp_path / name)


def test_edf_gives_what_its_samples_give(tmp_path, content, example):
    result = analyzed(tmp_path, content.replace(b"uV", "µV".encode("latin-1"), 1), "night.rec")
    assert (result.lead.name, result.lead.unit) == ("ECG", "µV")
    assert result.start == datetime(2021, 3, 4, 22, 5, 6)
    expected = ecg.analyze(example[:21600], 360).beats
    np.testing.assert_allclose(result.beats.sample, expected.sample, atol=1)


def test_an_interrupted_file_keeps_its_times(tmp_path, content):
    whole = analyzed(tmp_path, content).beats.time_s
    content = content.replace(b"EDF+C", b"EDF+D")
    for second in reversed(range(30, 60)):
        content = content.replace(b"+%d\x14\x14" % second, b"+%d\x14\x14" % (second + 20))
    result = analyzed(tmp_path, content)
    np.testing.assert_allclose(result.unreadable_s, [[30, 50]], atol=0.7)
    np.testing.assert_allclose(result.beats.time_s[-20:], whole[-20:] + 20, atol=0.01)
    assert not result.summary.pauses


def test_a_file_still_being_written_is_read_as_far_as_it_goes(tmp_path, content):
    growing = content[:236] + b"-1      " + content[244:-1000]
    assert analyzed(tmp_path, growing).lead.duration_s == 58


@pytest.mark.parametrize("size", [1, 100, 300, 1024, 20_000])
def test_a_file_cut_short_is_refused(tmp_path, content, size):
    with pytest.raises(InputError, match="not a whole, valid EDF file"):
        analyzed(tmp_path, content[:size])


def test_an_empty_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="is empty"):
        analyzed(tmp_path, b"")


def test_of_an_eeg_with_two_ecg_signals_the_readable_one_is_taken(data):
    result = ecg.analyze(data / "ecg-files/nihon_kohden_eeg_with_ecg.edf")
    assert (result.lead.name, len(result.beats)) == ("ECG ECG2", 9)


def test_a_compressed_file_is_named_as_such(tmp_path, content):
    with pytest.raises(InputError, match="unpack it first"):
        analyzed(tmp_path, gzip.compress(content), "night.edf.gz")
