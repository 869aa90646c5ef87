"""What the shipped recipe must achieve on real patients whom it was not trained on."""

import json
from functools import cache

import numpy as np
import pytest
from scipy.signal import resample_poly

from qbiokernel import ecg
from qbiokernel.ecg.benchmark.beats import SHIPPED_SETTINGS, predict_records, score
from qbiokernel.ecg.datasets import DS1, DS2
from qbiokernel.ecg.examples import Record, find_records, read_examples
from qbiokernel.ecg.scoring import match_beats
from qbiokernel.ecg.training import fit_model

ECTOPIC = ["S", "V", "F"]


@pytest.fixture(scope="module")
def everyone(data):
    records = find_records(["mitdb", "svdb"])
    return [each for record in records for each in read_examples(record, second_lead=True)]


@pytest.fixture(scope="module")
def ds1_model(everyone):
    return fit_model([each for each in everyone if each.record.path.name in DS1])


@pytest.fixture(scope="module")
def left_out(everyone):
    """Label a record, end to end, by a model trained on all patients but that of `name`."""
    records = {each.record.path.name: each.record for each in everyone}

    @cache
    def label(name, path=None):
        record = records[name] if path is None else Record(path, records[name].patient)
        (examples,) = read_examples(record, detect=True)
        others = [each for each in everyone if each.record.patient != record.patient]
        (outcome,) = predict_records({"": SHIPPED_SETTINGS}, others, [examples], seed=0)[""]
        return examples, outcome.labels

    return label


def test_ds2_is_labelled_well_by_a_model_of_ds1(data, cli):
    run = cli("ecg", "benchmark", "mitdb", "--runs", 1, "--format", "json")
    rows = {(row["protocol"], row["model"]): row for row in json.loads(run.out)["results"]}
    for model in ("as shipped", "angle-distance"):
        figures = rows["annotated positions", model]
        assert figures["V_f1"] >= 0.92
        assert figures["accuracy"] >= 0.945
        assert figures["auc"] >= 0.96
        assert figures["abnormal_macro_f1"] >= 0.87
        assert figures["one_class_auc"] >= 0.89
        assert rows["end to end", model]["V_f1"] == pytest.approx(figures["V_f1"], abs=0.02)
        assert figures["S_f1"] != figures["S_f1_without_232"]


def test_svdb_patients_left_out_in_turn_are_labelled_well(everyone):
    svdb = [each for each in everyone if each.record.path.parent.name == "svdb"]
    pairs = []
    for record in dict.fromkeys(each.record for each in svdb):
        others = [each for each in svdb if each.record != record]
        tests = read_examples(record, detect=True)
        outcomes = predict_records({"": SHIPPED_SETTINGS}, others, tests, seed=0)[""]
        pairs += zip(tests, outcomes, strict=True)
    figures = score(pairs)
    assert figures["V_f1"] >= 0.78
    assert figures["S_f1"] >= 0.55


@pytest.mark.parametrize("name", ["102", "104", "107", "217"])
def test_paced_beats_are_not_called_ventricular(left_out, name):
    examples, labels = left_out(name)
    paced = labels[np.isin(examples.symbols, ["/", "f"])]
    print(f"{name}: {np.mean(paced == 'V'):.2%} V, {np.mean(paced == 'Q'):.2%} Q")
    assert np.mean(paced == "V") < 0.05
    assert np.mean(paced == "Q") > 0.8


@pytest.mark.parametrize("name", ["111", "214"])
def test_bundle_branch_block_is_normal(left_out, name):
    examples, labels = left_out(name)
    share = np.mean(labels[examples.symbols == "L"] == "N")
    print(f"{name}: {share:.2%} N")
    assert share >= 0.95


def test_normal_beats_in_fibrillation_are_not_called_ectopic(left_out):
    ectopic = []
    for name in ("201", "202", "203", "210", "217", "219", "221", "222"):
        examples, labels = left_out(name)
        normal = examples.in_fibrillation & (examples.labels == "N")
        ectopic.append(np.isin(labels[normal], ECTOPIC))
        print(f"{name}: {ectopic[-1].mean():.2%} of {normal.sum()} ectopic")
    print(f"all: {np.concatenate(ectopic).mean():.2%}")
    assert np.concatenate(ectopic).mean() < 0.05


def test_normal_beats_in_noise_are_not_called_ectopic(data, left_out):
    examples, labels = left_out("119", data / "nstdb" / "119e12")
    share = np.isin(labels[examples.labels == "N"], ECTOPIC).mean()
    print(f"119e12: {share:.2%} ectopic")
    assert share < 0.05


def test_irregular_rhythm_marks_fibrillation(everyone):
    ds2 = [e for e in everyone if e.record.path.name in DS2 and not e.is_second_lead]
    marked = np.concatenate([each.features.irregular for each in ds2])
    actual = np.concatenate([each.in_fibrillation for each in ds2])
    print(f"marked: {marked[actual].mean():.2%} in fibrillation, {marked[~actual].mean():.2%} else")
    assert marked[actual].mean() > 0.85
    assert marked[~actual].mean() < 0.05


@pytest.mark.parametrize("name", ["203", "208"])
@pytest.mark.parametrize(
    ("change", "fs", "least"),
    [
        pytest.param(lambda x: -x, 360, 0.99, id="inverted"),
        pytest.param(lambda x: 1000 * x + 300, 360, 0.99, id="rescaled"),
        pytest.param(lambda x: resample_poly(x, 16, 45), 128, 0.97, id="128 Hz"),
        pytest.param(lambda x: resample_poly(x, 25, 9), 1000, 0.97, id="1000 Hz"),
    ],
)
def test_labels_survive_a_change_of_recorder(annotated, model_without, name, change, fs, least):
    signal, _ = annotated(f"mitdb/{name}", 1800)
    before = ecg.analyze(signal, fs=360, model=model_without(name)).beats
    after = ecg.analyze(change(signal), fs=fs, model=model_without(name)).beats
    ours, theirs = match_beats(before.time_s, after.time_s, fs=1)
    same = np.sum(before.label[ours] == after.label[theirs]) / max(
        len(before.label), len(after.label)
    )
    print(f"{name}: {same:.2%} the same")
    assert same >= least


@pytest.fixture(scope="module")
def model_without(everyone):
    return cache(lambda name: fit_model([e for e in everyone if e.record.path.name != name]))


def test_the_beats_nearest_the_reference_are_not_flagged(everyone, ds1_model):
    ds2 = [e for e in everyone if e.record.path.name in DS2 and not e.is_second_lead]
    features = type(ds2[0].features).concatenate([each.features for each in ds2])
    for model in (ds1_model, ecg.load_model()):
        labels = model.label(features)
        own_gap = model.detector.kernel_.radius(features.rows(model.detector_features))
        for gap in (labels.gap, own_gap):
            share = labels.flagged[gap <= np.quantile(gap, 0.05)].mean()
            print(f"nearest twentieth: {share:.2%} flagged")
            assert share < 0.01
        assert labels.flagged.mean() > 0.05


def test_confidence_is_calibrated_on_new_patients(everyone, ds1_model):
    svdb = [e for e in everyone if e.record.path.parent.name == "svdb" and not e.is_second_lead]
    results = [ds1_model.label(each.features) for each in svdb]
    confidence = np.concatenate([result.confidence for result in results])
    right = np.concatenate([r.label == e.labels for r, e in zip(results, svdb, strict=True)])
    assert right[confidence > 0.95].mean() > 0.95
    assert right[confidence < 0.8].mean() < 0.8


@pytest.mark.parametrize("name", ["apple_watch_1.csv", "apple_watch_2.csv"])
def test_watch_strips_of_sinus_rhythm_are_all_normal(data, name):
    beats = ecg.analyze(data / "ecg-files" / name).beats
    assert set(beats.label) == {"N"}
    assert not beats.irregular.any()


def test_ecg5000_is_classified_and_its_anomalies_found(data, cli):
    run = cli("ecg", "benchmark", "ecg5000", "--runs", 1, "--format", "json")
    ours = json.loads(run.out)["results"][0]
    assert ours["model"] == "angle-distance"
    assert ours["accuracy"] >= 0.935
    assert ours["one_class_auc"] >= 0.975
