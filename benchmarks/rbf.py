"""KernelSVC with RBF beside scikit-learn-intelex and libsvm, and two threads beside one."""

import harness  # isort: skip

import os
import sys
from functools import partial

import numpy as np
import sklearn.svm
import sklearnex.svm
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale

from qbiokernel import KernelSVC
from qbiokernel.kernels import AngleDistanceKernel, FidelityKernel, QubitEncoding, RBFKernel
from qbiokernel.torsion import balanced_points


def blobs(rows, columns, classes=2):
    X, y = make_classification(rows, columns, n_informative=8, n_classes=classes, random_state=0)
    return scale(X), y


def beside_peers(job, X, y, gamma, C=1):
    ours = KernelSVC(RBFKernel(gamma), C)
    fit_s, predict_s = fit_and_predict(ours, X, y)
    for name, peer, repeats, target in [
        ("intelex", sklearnex.svm.SVC(C=C, gamma=gamma, n_jobs=int(harness.THREADS)), 3, 2),
        ("libsvm", sklearn.svm.SVC(C=C, gamma=gamma), 1, None),
    ]:
        peer_fit_s, peer_predict_s = fit_and_predict(peer, X, y, repeats)
        assert np.mean(ours.predict(X[:2000]) == peer.predict(X[:2000])) > 0.995
        harness.report_ratio(f"Fit {job}", fit_s, name, peer_fit_s, target=target)
        harness.report_ratio(f"Predict {job}", predict_s, name, peer_predict_s, target=target)


def fit_and_predict(model, X, y, repeats=3):
    jobs = partial(model.fit, X, y), partial(model.predict, X)
    return [harness.seconds(job, repeats) for job in jobs]


def two_threads(job, model, X, y):
    """BLAS keeps its one thread: we share the work out ourselves."""
    times = []
    for threads in "12":
        os.environ["OMP_NUM_THREADS"] = threads
        times.append(fit_and_predict(model, X, y))
    os.environ["OMP_NUM_THREADS"] = harness.THREADS
    for step, one_s, two_s in zip(("Fit", "Predict"), *times, strict=True):
        harness.report_ratio(f"{step} {job}, two threads", two_s, "one", one_s, target=1.7)


def main():
    radians, allowed = balanced_points()
    beside_peers("8,000 torsions", radians[:8000], allowed[:8000], gamma=2, C=100)
    for shape in [(300, 20), (3000, 20), (30_000, 20), (3000, 200), (3000, 20, 5)]:
        job = "{:,} × {}".format(*shape) + ", 5 classes" * (len(shape) == 3)
        beside_peers(job, *blobs(*shape), gamma=1 / shape[1])
    _, peak_mb = harness.process(sys.executable, __file__, "memory")
    print(f"Fit 30,000 × 20: {peak_mb:.0f} MB, the peers' modules included")

    two_threads("RBF, 60,000 × 20", KernelSVC(), *blobs(60_000, 20))
    beats = KernelSVC(AngleDistanceKernel(QubitEncoding(), 0.3))
    two_threads("angle-distance, 60,000 × 11", beats, *blobs(60_000, 11))
    many = np.random.default_rng(0).uniform(-np.pi, np.pi, (10**6, 2))
    paper = KernelSVC(FidelityKernel())
    two_threads("a million torsions", paper, many, paper.fit(radians, allowed).predict(many))
    harness.finish()


if __name__ == "__main__":
    if sys.argv[1:] == ["memory"]:
        KernelSVC().fit(*blobs(30_000, 20))
    else:
        main()
