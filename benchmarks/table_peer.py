"""The protocol of `qbiokernel table`, in plain scikit-learn and NumPy, for a table of numbers.

``python table_peer.py compare|fit|predict TABLE.csv MODEL`` writes the seconds of its work, without
the imports, and its AUC to ``MODEL.json``. Each Gram matrix is made once for all values of C.
"""

import json
import pickle
import sys
import time
from functools import partial, reduce
from itertools import combinations, pairwise, product
from pathlib import Path

import numpy as np
from scipy.linalg import hadamard
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

COSTS = (0.1, 1, 10, 100)
QUBITS = 8
FOLDS = 3


def qubit_overlaps(X, Y, scale):
    def states(rows):
        t = (scale * rows.T).clip(-np.pi / 2, np.pi / 2)
        half, phase = np.pi / 4 + t / 2, np.exp(0.5j * t)
        return np.stack([np.cos(half) / phase, np.sin(half) * phase], axis=-1)

    pairs = zip(states(X), states(Y), strict=True)
    return reduce(np.multiply, (x.conj() @ y.T for x, y in pairs))


def fidelity(X, Y, gamma):
    return np.abs(qubit_overlaps(X, Y, np.sqrt(2 * gamma))) ** 2


def angle_distance(X, Y, gamma):
    overlaps = partial(qubit_overlaps, scale=np.sqrt(2 * gamma))
    median = np.median(Y, axis=0)[None]
    x, y = (np.sqrt(np.abs(2 - 2 * overlaps(rows, median).real)) for rows in (X, Y))
    return (1 + overlaps(X, Y).real) / 2 * np.exp(-0.3 * np.abs(x - y.T))


def zz_states(X, gamma, pairs):
    j, k = np.array(pairs).T
    x = X * np.sqrt(gamma / (2 + 4 * np.pi**2 * len(pairs) / QUBITS))
    z = np.arange(2**QUBITS) >> np.arange(QUBITS)[:, None] & 1
    phases = np.exp(2j * (x @ z + (np.pi - x[:, j]) * (np.pi - x[:, k]) @ (z[j] ^ z[k])))
    return phases @ hadamard(2**QUBITS) * phases / 2**QUBITS


def zz(X, Y, **settings):
    return np.abs(zz_states(X, **settings).conj() @ zz_states(Y, **settings).T) ** 2


def projected(X, Y, width, **settings):
    def bloch(rows):
        states, parts = zz_states(rows, **settings), []
        for k in range(QUBITS):
            zero, one = np.moveaxis(states.reshape(len(rows), -1, 2, 2**k), 2, 0)
            coherence = 2 * (zero.conj() * one).sum(axis=(1, 2))
            parts += [coherence.real, coherence.imag, 2 * (np.abs(zero) ** 2).sum(axis=(1, 2))]
        return np.column_stack(parts)

    return rbf_kernel(bloch(X), bloch(Y), gamma=width / 2)


def grid(features):
    """Yield each candidate's name, number of features and function."""
    for d in (features, QUBITS):
        yield "linear", d, linear_kernel
        for degree, gamma in product((2, 3), (0.1, 1)):
            yield "polynomial", d, partial(polynomial_kernel, degree=degree, gamma=gamma / d)
        for kernel, w in product((rbf_kernel, fidelity, angle_distance), np.geomspace(0.04, 5, 4)):
            yield kernel.__name__, d, partial(kernel, gamma=w / d)
    line, full = list(pairwise(range(QUBITS))), list(combinations(range(QUBITS), 2))
    for pairs, w in product((line, full), np.geomspace(0.04, 5, 4)):
        yield "zz", QUBITS, partial(zz, gamma=w / QUBITS, pairs=pairs)
    for w, width in product((0.05, 0.5), np.geomspace(1, 100, 4)):
        yield "projected", QUBITS, partial(projected, width=width, gamma=w / QUBITS, pairs=full)


def preparation(X, d):
    steps = make_pipeline(StandardScaler(), PCA(d) if d < X.shape[1] else "passthrough").fit(X)
    return partial(prepare, steps, np.sqrt(steps.transform(X).var(axis=0).mean()))


def prepare(steps, spread, X):
    return steps.transform(X) / spread


def held_out(X, y, train, test, trials):
    views = {d: preparation(X[train], d)(X) for d in (X.shape[1], QUBITS)}
    for (_, d, kernel), costs in trials:
        gram = kernel(views[d], views[d][train])
        own, other = gram[train], gram[test]
        for C in costs:
            svc = SVC(C=C, kernel="precomputed", class_weight="balanced").fit(own, y[train])
            yield roc_auc_score(y[test], svc.decision_function(other))


def tune(X, y, folds, rows):
    """Return each kernel's best candidate and C, the best kernel first."""
    drawn, candidates = np.random.default_rng(0).permutation(len(X))[:rows], list(grid(X.shape[1]))
    X, y, trials = X[drawn], y[drawn], [(candidate, COSTS) for candidate in candidates]
    scores = [list(held_out(X, y, *fold, trials)) for fold in StratifiedKFold(folds).split(X, y)]
    tried, best = list(product(candidates, COSTS)), {}
    for place in np.argsort(-np.mean(scores, axis=0)):
        best.setdefault(tried[place][0][0], tried[place])
    return list(best.values())


def compare(X, y, model):
    scores = []
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(X, y):
        trials = [(candidate, [C]) for candidate, C in tune(X[train], y[train], 3, 1000)]
        scores.append(list(held_out(X, y, train, test, trials)))
    return np.mean(scores, axis=0)[0]


def fit(X, y, model):
    (_, d, kernel), C = tune(X, y, 5, 2000)[0]
    prepared = preparation(X, d)
    rows, svc = prepared(X), SVC(C=C, kernel="precomputed", class_weight="balanced")
    calibrated = CalibratedClassifierCV(svc, ensemble=False).fit(kernel(rows, rows), y)
    model.write_bytes(pickle.dumps((prepared, kernel, rows, calibrated)))


def predict(X, y, model):
    prepared, kernel, rows, calibrated = pickle.loads(model.read_bytes())
    chances = calibrated.predict_proba(kernel(prepared(X), rows))
    np.savetxt(model.with_suffix(".out"), chances)
    return roc_auc_score(y, chances[:, 1])


if __name__ == "__main__":
    job, file, model = sys.argv[1:]
    start = time.perf_counter()
    cells = np.loadtxt(file, delimiter=",", skiprows=1)
    auc = globals()[job](cells[:, :-1], cells[:, -1], Path(model))
    result = {"seconds": time.perf_counter() - start, "auc": auc}
    Path(f"{model}.json").write_text(json.dumps(result), encoding="utf-8")
