import shutil

import numpy as np
import pytest

from qbiokernel import ecg
from qbiokernel.ecg.references import read_reference


@pytest.fixture
def folder(data, tmp_path):
    for path in (data / "mitdb").glob("119.*"):
        shutil.copy(path, tmp_path)
    return tmp_path


def test_a_model_of_one_patient_labels_another(cli, data, folder):
    run = cli("ecg", "train", folder, "-o", folder / "own.model")
    assert run.status == 0
    assert "labels N, V" in run.err
    assert "1,543 N, 0 S, 444 V" in run.err
    beats = ecg.analyze(data / "mitdb/116", model=folder / "own.model").beats
    expected = np.sum(read_reference(data / "mitdb/116").labels == "V")
    assert np.sum(beats.label == "V") == pytest.approx(expected, rel=0.1)


def test_a_lead_and_an_annotator_can_be_named(cli, folder):
    (folder / "119.atr").rename(folder / "119.own")
    arguments = ("ecg", "train", folder / "119", "-o", folder / "own.model")
    assert "no annotation file 119.atr" in cli(*arguments).err
    assert "no signal 'V9'" in cli(*arguments, "--annotator", "own", "--lead", "V9").err
    assert cli(*arguments, "--annotator", "own", "--lead", "V1").status == 0


def test_the_output_never_replaces_an_input(cli, folder):
    run = cli("ecg", "train", folder, "-o", folder / "119.dat")
    assert (run.status, "is also an input" in run.err) == (1, True)


def test_records_without_ectopic_beats_are_refused(cli, data, tmp_path):
    run = cli("ecg", "train", data / "mitdb/122", "-o", tmp_path / "own.model")
    assert (run.status, "abnormal beats" in run.err) == (1, True)
    assert not list(tmp_path.iterdir())


def test_an_empty_folder_is_refused(cli, tmp_path):
    assert "holds no WFDB record" in cli("ecg", "train", tmp_path, "-o", tmp_path / "m").err
