import pickle

import numpy as np
import pytest

from qbiokernel import ecg
from qbiokernel.ecg.leads import choose_lead
from qbiokernel.ecg.recording import Samples


@pytest.fixture
def recording(example):
    """Make a recording of named signals: the ECG, or noise where a name ends in "!"."""

    def make(*names):
        noise = np.random.default_rng(0).normal(size=10_800)
        signals = [noise if name.endswith("!") else example[:10_800] for name in names]
        leads = (
            ecg.Lead(name.rstrip("!"), "", 360, 10_800, Samples(signal))
            for name, signal in zip(names, signals, strict=True)
        )
        return ecg.Recording("night", tuple(leads))

    return make


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["V5", "MLII"], "MLII"),
        (["I", "III", "ECG II"], "ECG II"),
        (["II!", "V1"], "V1"),
        (["PLETH", "ABP", "V"], "V"),
        (["EEG Fp1", "EEG EKG1"], "EEG EKG1"),
        (["ECG_HR", "ECG_raw"], "ECG_raw"),
        (["A1", "ekg"], "ekg"),
        (["A1!", "A2", "A3!"], "A2"),
    ],
)
def test_the_lead_is_chosen_by_name_and_then_by_quality(recording, names, chosen):
    assert choose_lead(recording(*names)).name == chosen


@pytest.mark.parametrize("wanted", [1, "1", "ECG V1", "ecg_v1", "v1"], ids=repr)
def test_a_lead_is_named_or_numbered(recording, wanted):
    assert choose_lead(recording("ECG 1", "ECG V1", "ECG V10"), wanted).name == "ECG V1"


@pytest.mark.parametrize(
    ("names", "wanted", "problem"),
    [
        (("EEG C3", "EOG"), None, "no signal named as an ECG"),
        (("II", "V1"), "V6", "no signal 'V6'"),
        (("II", "V1"), 2, "no signal '2'"),
        (("II", "V1"), -1, "no signal '-1'"),
        (("ECG", "ECG"), "ecg", "several signals"),
    ],
)
def test_an_unsettled_lead_is_asked_for(recording, names, wanted, problem):
    with pytest.raises(ecg.LeadNeededError, match=problem) as refusal:
        choose_lead(recording(*names), wanted)
    assert pickle.loads(pickle.dumps(refusal.value)).choices == names
