import json

import numpy as np
import pytest
import wfdb

from qbiokernel.ecg.benchmark import waveforms
from qbiokernel.ecg.benchmark.waveforms import PTB_LEADS, ptb, ptb_beats, ptb_diagnosis
from qbiokernel.errors import InputError

REASONS = ["Healthy control"] * 6 + ["Myocardial infarction"] * 5 + ["Cardiomyopathy", "n/a"]


@pytest.fixture(scope="module")
def real(data):
    return data / "ecg-files/wfdb/s0010_re"


@pytest.fixture(scope="module")
def database(real, tmp_path_factory):
    """Two records each of 13 made-up patients, whose chest leads are inverted if "healthy"."""
    folder, generator = tmp_path_factory.mktemp("ptbdb"), np.random.default_rng(0)
    signals = wfdb.read_record(real, layout="uniform", channels=list(range(12))).signals.values
    records = []
    for patient, reason in enumerate(REASONS):
        gains = generator.uniform(0.8, 1.2, 12) * np.repeat([1, -1 if patient < 6 else 1], 6)
        (folder / f"patient{patient:03}").mkdir()
        for visit in range(2):
            records.append(folder / f"patient{patient:03}/s{patient:03}{visit}_re")
            wfdb.write_signals(
                records[-1],
                signals[generator.integers(30_000) :][:6000] * gains,
                fs=1000,
                kind="physical",
                formats=["16"] * 12,
                channel_names=list(PTB_LEADS),
                units=["mV"] * 12,
                comments=["age: 50", f"Reason for admission: {reason}"],
            )
    return records


def test_the_real_record_is_read_in_millivolts(real):
    assert ptb_diagnosis(real) == "abnormal"
    beats = ptb_beats(real)
    assert beats.shape == (5, 12, 58)
    np.testing.assert_allclose(beats[:, 0] + beats[:, 2], beats[:, 1], atol=0.01)  # Einthoven
    raw = wfdb.read_record(real, layout="uniform", channels=[8], stop=2000).signals.values
    assert np.ptp(beats[0, 8]) == pytest.approx(np.ptp(raw), rel=0.3)


def test_the_command_downloads_ptb_and_runs_the_protocol(
    database, cli, service, publish, tmp_path, monkeypatch
):
    monkeypatch.setenv("QBIOKERNEL_DATA", str(tmp_path))
    monkeypatch.setenv("QBIOKERNEL_PHYSIONET_URL", service.url)
    names = {f"{path.parent.name}/{path.name}": path for path in database}
    files = {"RECORDS": "\n".join(names).encode()}
    for name, path in names.items():
        files |= {name + end: path.with_suffix(end).read_bytes() for end in (".hea", ".dat")}
        files[f"{name}.xyz"] = b""
    publish("ptbdb", files)
    report = json.loads(cli("ecg", "benchmark", "ptb", "--runs", 2, "--format", "json").out)
    assert report["notes"][0].startswith("6 healthy and 6 abnormal patients")
    assert report["notes"][1].endswith(": 2.")
    ours = report["results"][0]
    assert (ours["model"], ours["runs"]) == ("angle-distance", 2)
    assert min(ours["auc"], ours["macro_f1"], ours["one_class_auc"]) > 0.95


def test_no_patient_is_on_both_sides(database, monkeypatch):
    splits = []
    monkeypatch.setattr(waveforms, "_compare", lambda _, __, *rest: splits.append(rest[:2]))
    ptb(database, runs=5, seed=0)
    assert len({frozenset(test.patients) for _, test in splits}) > 1
    for train, test in splits:
        assert not set(train.patients) & set(test.patients)
        assert set(test.labels) == {"N", "abnormal"}
        assert train.classifier.shape[1] == 32


def test_too_few_patients_are_refused(real):
    with pytest.raises(InputError, match="has 0 and 1"):
        ptb([real], runs=1, seed=0)
