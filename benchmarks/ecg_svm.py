"""Fitting all of DS1 and predicting DS2, beside scikit-learn's RBF SVC on the same features."""

import sys
import tempfile
from pathlib import Path

import harness

# isort: split
import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from qbiokernel import KernelSVC
from qbiokernel.ecg.datasets import DS1, DS2
from qbiokernel.ecg.examples import find_records, read_examples
from qbiokernel.ecg.training import CLASSIFIER_FEATURES, CLASSIFIER_KERNEL, COST

FIT_ALONE = """
import sys, numpy as np
from qbiokernel import KernelSVC
from qbiokernel.ecg.training import CLASSIFIER_KERNEL, COST
KernelSVC(CLASSIFIER_KERNEL, COST).fit(*np.load(sys.argv[1]).values())
"""


def beats(names):
    records = find_records(harness.data_folder() / "mitdb" / name for name in names)
    examples = [read_examples(record)[0] for record in records]
    rows = np.vstack([each.features.rows(CLASSIFIER_FEATURES) for each in examples])
    return rows, np.concatenate([each.labels for each in examples])


(X, y), (X_test, _) = beats(DS1), beats(DS2)
scaler = StandardScaler().fit(X)
X, X_test = scaler.transform(X), scaler.transform(X_test)
ours, peer = KernelSVC(CLASSIFIER_KERNEL, COST), SVC(kernel="rbf")

ours_s, peer_s = (harness.seconds(lambda m=m: m.fit(X, y), repeats=3) for m in (ours, peer))
harness.report_ratio(f"fit {len(X):,} beats", ours_s, "SVC", peer_s, floor=2, target=4)
ours_s, peer_s = (harness.seconds(lambda m=m: m.predict(X_test), repeats=3) for m in (ours, peer))
harness.report_ratio(f"predict {len(X_test):,} beats", ours_s, "SVC", peer_s, floor=4, target=10)
print(f"support vectors: {len(ours.support_):,}; SVC {len(peer.support_):,}")

with tempfile.TemporaryDirectory() as folder:
    np.savez(path := Path(folder, "ds1.npz"), X, y)
    _, peak_mb = harness.process(sys.executable, "-c", FIT_ALONE, path)
harness.report_limit("peak memory of a process that fits", peak_mb, "MB", 1000)
harness.finish()
