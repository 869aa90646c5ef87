"""Files of every released format version still open, and answer as they did when written.

Run this file to write the folder of a new version. It refuses to touch one that exists.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from qiskit.circuit.library import z_feature_map
from sklearn.datasets import load_iris

from qbiokernel import KernelOneClassSVM, KernelSVC, ecg, load, save, storage, table, torsion
from qbiokernel import kernels as k
from qbiokernel.circuits import CircuitEncoding
from qbiokernel.ecg.model import SHIPPED
from qbiokernel.torsion.models import SHIPPED_MODELS

HERE = Path(__file__).parent
X, Y = (values[::5] for values in load_iris(return_X_y=True))
FRAME = pl.DataFrame(X, schema=list("abcd")).with_columns(site=np.resize(["n", "s"], 30), y=Y)
ANGLES = [[-63, -43], [-120, 130], [60, 40], [80, -170], [0, 0], [-150, -70]]


def beat_scores(path):
    minute = ecg.read_recording(ecg.EXAMPLE).leads[0].read(0, 60 * 360)
    beats = ecg.analyze(minute, 360, model=path).beats
    return [np.mean(beats.label == "V"), beats.confidence.mean(), np.median(beats.anomaly)]


def torsion_scores(path):
    residues = torsion.classify(ANGLES, models=torsion.TorsionModels.load(path)).residues
    return [*residues.p_rbf, *residues.p_quantum, *(residues.kernel_verdict == "outlier") * 1.0]


# For each file: what to ask it, and how near its answer must be. A beat model is asked through
# the detector and the features, which may improve as long as its answers keep their meaning.
QUESTIONS = {
    "classifier.model": (lambda path: load(path).predict_proba(X[::6, :2]).ravel(), 1e-8),
    "detector.model": (lambda path: load(path).decision_function(X[::6]), 1e-8),
    "table.model": (lambda path: table.predict(FRAME[::6], path).rows["confidence"], 1e-4),
    "torsion.density": (lambda path: np.flatnonzero(torsion.Density.load(path).counts), 0),
    "torsion.model": (torsion_scores, 1e-8),
    "beats.model": (beat_scores, 0.03),
}


@pytest.mark.parametrize("version", range(1, storage.FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", QUESTIONS)
def test_a_released_file_gives_its_recorded_answer(version, name):
    folder, (ask, tolerance) = HERE / f"v{version}", QUESTIONS[name]
    recorded = json.loads((folder / "answers.json").read_bytes())[name]
    np.testing.assert_allclose(ask(folder / name), recorded, rtol=0, atol=tolerance)


def write(folder):
    folder.mkdir()
    every_kernel = (
        k.FidelityKernel(k.TorsionEncoding(), normalize=False) * 0.1
        + k.FidelityKernel(k.PeriodicEncoding(2)) * k.RBFKernel()
        + k.AlignedKernel(k.FidelityKernel(k.QubitEncoding()))
        + k.FidelityKernel(CircuitEncoding(z_feature_map(2)))
        + k.ProjectedKernel(k.ZZEncoding(scale=0.1))
        + k.PolynomialKernel(encoding=k.AmplitudeEncoding())
        + k.LinearKernel()
    )
    save(KernelSVC(every_kernel, probability=True).fit(X[:, :2], Y), folder / "classifier.model")
    save(KernelOneClassSVM(k.AngleDistanceKernel(), 0.2).fit(X), folder / "detector.model")
    table.fit(FRAME, "y", kernel="zz", qubits=3).save(folder / "table.model")
    torsion.Density.of(*np.transpose(ANGLES), torsion.CATEGORIES).save(folder / "torsion.density")
    shutil.copy(SHIPPED_MODELS, folder / "torsion.model")
    shutil.copy(SHIPPED, folder / "beats.model")
    answers = {name: np.array(ask(folder / name)).tolist() for name, (ask, _) in QUESTIONS.items()}
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    write(HERE / f"v{storage.FORMAT_VERSION}")
