import numpy as np
import pytest

from qbiokernel import ecg
from qbiokernel.ecg.positions import beat_positions
from qbiokernel.errors import InputError

SAMPLES = [125, 342, 551, 748]


@pytest.fixture(scope="module")
def lead():
    return ecg.read_recording(ecg.EXAMPLE).leads[0]


@pytest.mark.parametrize(
    "text",
    [
        "125\n342\n551\n748\n",
        "748\n125\n551\n342\n342\n",
        "0.3472\n0.95\n1.5306\n2.0778\n",
        "Time (ms);note\n347;a\n950;b\n1531;c\n2078;d\n",
        "source,sample,time_s\nx,125,9\nx,342,9\nx,551,9\nx,748,9\n",
    ],
)
def test_positions_are_samples_or_times(tmp_path, lead, text):
    (path := tmp_path / "beats.csv").write_text(text)
    assert beat_positions(path, lead).tolist() == SAMPLES


@pytest.mark.parametrize(
    ("beats", "message"),
    [
        ([], "shape"),
        ([SAMPLES], "shape"),
        ([125, 108_000], "outside the recording"),
        ([125, np.nan], "outside the recording"),
        ([812, 820, 798, 805, 830], "not their intervals"),
        ("nowhere.atr", "no such file"),
    ],
)
def test_wrong_positions_are_refused(lead, beats, message):
    with pytest.raises(InputError, match=message):
        beat_positions(beats, lead)


def test_a_thousands_point_is_not_taken_for_a_fraction(tmp_path, lead):
    (path := tmp_path / "beats.csv").write_text("sample\n125\n342\n748\n1.130\n")
    with pytest.raises(InputError, match="no whole number"):
        beat_positions(path, lead)


def test_only_the_beats_of_an_annotation_file_are_taken(data):
    result = ecg.analyze(data / "mitdb/100", beats=data / "mitdb/100.atr")
    assert len(result.beats) == 2273  # as PhysioNet's directory of the database counts them
    assert result.beats.sample[:3].tolist() == [77, 370, 662]


def test_a_beat_without_its_position_is_refused_unless_the_column_has_ended(tmp_path, lead):
    (path := tmp_path / "beats.csv").write_text("sample,label\n125,N\n342,N\nn/a,V\n748,N\n")
    with pytest.raises(InputError, match="line 4 has no value for sample"):
        beat_positions(path, lead)
    path.write_text("sample,other\n125,1\n\n342,2\n,3\n")
    assert beat_positions(path, lead).tolist() == SAMPLES[:2]
