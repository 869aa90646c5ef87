from collections import Counter

import numpy as np
import pytest
import wfdb

from qbiokernel.ecg.datasets import DS2
from qbiokernel.ecg.references import read_reference
from qbiokernel.errors import InputError


def written(folder, samples, symbols, notes=None):
    marks = wfdb.Annotation(
        "r", "atr", sample_indices=np.array(samples), symbols=list(symbols), notes=notes, fs=100
    )
    wfdb.write_annotations(folder / "r.atr", marks)
    return folder / "r"


def test_ds2_has_its_well_known_counts(data):
    counts = Counter(np.concatenate([read_reference(data / "mitdb" / n).labels for n in DS2]))
    assert counts == {"N": 44259, "S": 1837, "V": 3221, "F": 388, "Q": 7}


def test_rhythm_notes_flutter_and_doubled_marks(tmp_path):
    samples = [10, 20, 100, 100, 150, 160, 200, 300, 400]
    notes = ["", "(AFIB", "", "", "", "(N", "", "", ""]
    reference = read_reference(written(tmp_path, samples, "N+VV~+A[N", notes))
    assert reference.time_s.tolist() == [0.1, 1, 2]
    assert reference.labels.tolist() == ["N", "V", "S"]
    assert reference.in_fibrillation.tolist() == [False, True, False]
    assert reference.flutter_s.tolist() == [[3, np.inf]]


def test_a_file_that_is_absent_or_labels_no_beats_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no annotation file r\.atr"):
        read_reference(tmp_path / "r")
    with pytest.raises(InputError, match="labels no beats"):
        read_reference(written(tmp_path, [10], "~"))
