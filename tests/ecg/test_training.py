import numpy as np

from qbiokernel.ecg.examples import find_records, read_examples
from qbiokernel.ecg.training import draw_sample, patient_folds


def test_records_of_one_person_are_one_patient(data, tmp_path):
    patients = {record.path.name: record.patient for record in find_records([data / "mitdb"])}
    assert patients["201"] == patients["202"]
    assert len(set(patients.values())) == 47
    for name in ("ann/day1", "ann/day2", "bob", "cy"):
        for ending in ("hea", "atr"):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / f"{name}.{ending}").touch()
    records = find_records([tmp_path, tmp_path / "bob.hea"])
    assert (len(records), len({record.patient for record in records})) == (4, 3)


def test_folds_keep_patients_whole_unless_there_is_one():
    labels, patients = np.tile(["N", "V"], 30), np.repeat(list("abcdef"), 10)
    folds = patient_folds(labels, patients, 3, seed=0)
    assert len(folds) == 3
    assert not any(set(patients[train]) & set(patients[test]) for train, test in folds)
    assert len(patient_folds(labels, np.full(60, "a"), 3, seed=0)) == 3


def test_rare_ectopic_beats_reach_the_sample(data):
    (examples,) = read_examples(*find_records([data / "mitdb/109"]))
    assert np.mean(examples.labels != "N") < 0.02
    assert np.sum(draw_sample([examples], 0, 300).labels != "N") >= 12


def test_the_sample_favours_ectopic_beats_and_follows_its_seed(data):
    (record,) = find_records([data / "mitdb/119"])
    examples = read_examples(record, second_lead=True)
    assert [each.is_second_lead for each in examples] == [False, True]
    first, again, other = (draw_sample(examples, seed, 1000) for seed in (0, 0, 1))
    assert np.mean(first.labels == "V") > 1.1 * np.mean(examples[0].labels == "V")
    assert np.array_equal(first.features.values, again.features.values)
    assert not np.array_equal(first.features.values, other.features.values)
