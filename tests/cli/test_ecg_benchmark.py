import pytest
import wfdb

from qbiokernel.ecg.benchmark import beats


@pytest.fixture
def folder(data, tmp_path):
    """Two minutes each of three patients with ventricular beats."""
    for name in ("106", "116", "119"):
        source, stop = data / "mitdb" / name, 120 * 360
        marks = {"atr": wfdb.read_annotations(source, annotator="atr", stop=stop)}
        record = wfdb.read_record(source, layout="uniform", channels=[0], stop=stop, kind="digital")
        wfdb.write_record(tmp_path / name, record, annotations=marks)
    return tmp_path


def test_a_folder_is_scored_with_each_patient_left_out(cli, folder, monkeypatch):
    def patients(examples):
        return {each.record.patient for each in examples}

    def tuned(train, *rest):
        tuned_on[:] = train
        return tune(train, *rest)

    def predicted(chosen, train, tests, seed):
        assert not patients(tests) & (patients(train) | patients(tuned_on))
        tested.extend(tests)
        return predict(chosen, train, tests, seed)

    tune, predict, tuned_on, tested = beats._tuned, beats.predict_records, [], []
    monkeypatch.setattr(beats, "_tuned", tuned)
    monkeypatch.setattr(beats, "predict_records", predicted)
    run = cli("ecg", "benchmark", folder, "--runs", 2)
    assert len(patients(tested)) == 3
    assert run.out.startswith("3 records: 3 patients left out in turn")
    for model in ("angle-distance", "angle only", "gap only", "rbf", "linear", "distance"):
        assert model in run.out
    (line,) = (line.split() for line in run.out.splitlines() if line.startswith("V Se"))
    assert (float(line[2]) > 0.8, line[3]) == (True, "±")


def test_two_patients_are_too_few(cli, folder):
    (folder / "106.atr").unlink()
    run = cli("ecg", "benchmark", folder)
    assert (run.status, "at least 3" in run.err) == (1, True)


@pytest.mark.parametrize(
    "arguments", [["nothing"], ["mitdb", "--lead", "V1"], ["ptb", "--runs", 0]]
)
def test_wrong_usage_has_status_2(cli, arguments):
    assert cli("ecg", "benchmark", *arguments).status == 2
