"""The beats of ``noise ecg``."""

import numpy as np
import pytest

from qbiokernel.ecg.examples import find_records, read_examples
from qbiokernel.ecg.noise import FEATURES, noise_splits


@pytest.mark.usefixtures("data")
def test_no_patient_is_on_both_sides_of_the_test_or_of_a_fold():
    patient_of = {
        row.tobytes(): record.patient
        for record in find_records(["mitdb"])
        for row in read_examples(record)[0].features.rows(FEATURES)
    }

    def patients(rows):
        return {patient_of[row.tobytes()] for row in rows}

    (split,) = noise_splits(400, 1000, repeats=1, features=len(FEATURES))
    assert not patients(split.X) & patients(split.X_test)
    assert len(split.folds) == 5
    assert not any(patients(split.X[a]) & patients(split.X[b]) for a, b in split.folds)
    assert np.mean(split.y == "N") == np.mean(split.y_test == "N") == 0.5
