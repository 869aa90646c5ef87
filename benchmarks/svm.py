"""KernelSVC on the torsion problem against libsvm: python benchmarks/svm.py"""

import harness  # isort: skip

import sys
from functools import partial

import numpy as np
from sklearn.svm import SVC

from qbiokernel import KernelSVC
from qbiokernel.kernels import FidelityKernel, TorsionEncoding
from qbiokernel.torsion.dataset import balanced_points
from qbiokernel.torsion.density import Density, pixel_of

PAPER, ENCODE = FidelityKernel(TorsionEncoding(), normalize=False), TorsionEncoding()


def uniform_points(count):
    degrees = np.random.default_rng(0).uniform(-180, 180, (count, 2))
    return np.radians(degrees), Density.shipped().allowed().ravel()[pixel_of(*degrees.T)]


def ours(X, y, C):
    return KernelSVC(PAPER, C).fit(X, y)


def papers_recipe(X, y, C):
    features = ENCODE(X)
    gram = features @ features.T.copy()  # without the copy NumPy takes a slower, symmetric route
    return SVC(kernel="precomputed", C=C).fit(np.square(gram, out=gram), y)


def polynomial(X, y, C):
    return SVC(kernel="poly", degree=2, gamma=1, coef0=0, C=C).fit(ENCODE(X), y)


def main():
    X, y = (values[:8000] for values in balanced_points())
    for C, peer, name, floor in [
        (1, papers_recipe, "Gram matrix, then SVC", 20),
        (1, polynomial, 'SVC(kernel="poly")', 3),
        (100, polynomial, 'SVC(kernel="poly")', 10),
    ]:
        ours_s, peer_s = (harness.seconds(partial(fit, X, y, C)) for fit in (ours, peer))
        harness.report_ratio(f"Fit 8,000 points, C = {C}", ours_s, name, peer_s, floor)

    many, _ = uniform_points(10**6)
    model, peer = ours(X, y, 1), polynomial(X, y, 1)
    ours_s = harness.seconds(lambda: model.predict(many))
    peer_s = harness.seconds(lambda: peer.predict(ENCODE(many)), repeats=1)
    harness.report_ratio("Predict a million points", ours_s, 'SVC(kernel="poly")', peer_s, 30)

    elapsed_s, peak_mb = harness.process(sys.executable, __file__, "million")
    harness.report_limit(f"Fit a million points ({elapsed_s:.1f} s in all)", peak_mb, "MB", 2000)
    harness.finish()


if __name__ == "__main__":
    if sys.argv[1:] == ["million"]:
        ours(*uniform_points(10**6), C=1)
    else:
        main()
