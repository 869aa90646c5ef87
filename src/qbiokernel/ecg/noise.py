"""The beat problem, small enough to measure circuit by circuit."""

from collections.abc import Sequence

import numpy as np

from qbiokernel.arrays import Floats, Strings
from qbiokernel.circuits.study import Split
from qbiokernel.ecg.datasets import DS1, DS2, Progress, silent
from qbiokernel.ecg.examples import Examples, find_records, read_examples
from qbiokernel.ecg.training import (
    CLASSIFIER_FEATURES,
    draw_sample,
    patient_folds,
)
from qbiokernel.errors import InputError
from qbiokernel.kernels.angle_distance import AngleDistanceKernel
from qbiokernel.kernels.qubits import QubitEncoding

TITLE = "Normal against abnormal beats of unseen MIT-BIH patients, with the angle–distance kernel"
# Narrower than the shipped classifier's, whose values differ by less than shots can resolve.
KERNEL = AngleDistanceKernel(QubitEncoding(0.5), gamma=0.3, normal_label="N")
FOLDS = 5

# With few qubits, take one feature for each thing that marks an ectopic beat.
_FIRST = ("timing", "family_shape", "relative_width", "p_change")
FEATURES = [*_FIRST, *(name for name in CLASSIFIER_FEATURES if name not in _FIRST)]


def noise_splits(
    train: int = 60,
    test: int = 100,
    repeats: int = 10,
    seed: int = 0,
    *,
    features: int = len(_FIRST),
    progress: Progress = silent,
) -> list[Split]:
    """Draw training beats from DS1 and test beats from DS2, half of them normal.

    No patient is on both sides, in the test or in a fold. MIT-BIH is downloaded if it is missing.
    """
    if not 1 <= features <= len(FEATURES):
        raise InputError(f"a beat has from 1 to {len(FEATURES)} features here, not {features}")
    training, testing = read_patients(progress)
    splits = []
    for repeat in range(repeats):
        X, y, patients = _balanced(training, train, FEATURES[:features], seed + repeat)
        X_test, y_test, _ = _balanced(testing, test, FEATURES[:features], seed + repeat)
        splits.append(Split(X, y, X_test, y_test, patient_folds(y, patients, FOLDS, seed)))
    return splits


def read_patients(progress: Progress = silent) -> tuple[list[Examples], list[Examples]]:
    """Return DS1, and DS2 without record 202, which is of the same person as DS1's 201."""
    records = find_records(["mitdb"], progress=progress)
    training = [record for record in records if record.path.name in DS1]
    seen = {record.patient for record in training}
    testing = [each for each in records if each.path.name in DS2 and each.patient not in seen]
    if not (training and testing):
        raise InputError("mitdb/RECORDS lacks the records of DS1 or DS2: delete it and try again")
    examples = []
    for done, record in enumerate(training + testing):
        progress(done, len(training + testing))
        examples += read_examples(record)
    return examples[: len(training)], examples[len(training) :]


def _balanced(
    examples: Sequence[Examples], count: int, names: list[str], seed: int
) -> tuple[Floats, Strings, Strings]:
    """Return rows, labels and patients. The weighted draw keeps one patient from dominating."""
    sample = draw_sample(examples, seed, size=sum(len(each.labels) for each in examples))
    is_normal = sample.labels == "N"
    normal, abnormal = np.flatnonzero(is_normal), np.flatnonzero(~is_normal)
    drawn = np.sort(np.concatenate([normal[: count - count // 2], abnormal[: count // 2]]))
    labels = np.where(is_normal[drawn], "N", "abnormal")
    return sample.features.take(drawn).rows(names), labels, sample.patients[drawn]
