"""Table 1 against the same splits and grids in plain scikit-learn.

python benchmarks/torsion_table.py [SEEDS]
"""

import harness  # isort: skip

import sys

import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.svm import SVC

from qbiokernel.kernels import TorsionEncoding
from qbiokernel.torsion.benchmark import PUBLISHED, TEST_SHARE, run_benchmark
from qbiokernel.torsion.candidates import CANDIDATES, COSTS, INNER_FOLDS
from qbiokernel.torsion.dataset import balanced_points


def peer_accuracy(name, radians, allowed, seed):
    X = radians if name == "rbf" else TorsionEncoding()(radians)
    X, X_test, y, y_test = train_test_split(
        X, allowed, test_size=TEST_SHARE, stratify=allowed, random_state=seed
    )
    kernels = CANDIDATES[name].kernels
    if name == "quantum":  # as in the paper
        X, X_test = (X @ X.T.copy()) ** 2, (X_test @ X.T) ** 2
    model = SVC(kernel={"poly2": "poly", "quantum": "precomputed"}.get(name, name), degree=2)
    grid = [
        {"C": COSTS} | {key: [getattr(k, key)] for key in ("gamma", "coef0") if hasattr(k, key)}
        for k in kernels
    ]
    folds = StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=seed)
    search = GridSearchCV(model, grid, cv=folds, n_jobs=int(harness.THREADS))
    return search.fit(X, y).score(X_test, y_test)


def main(seeds):
    names, points, results = list(PUBLISHED), balanced_points(), {}

    def ours():
        result = run_benchmark(seeds=seeds, kernels=names)
        results["ours"] = [result.accuracies(name).mean() for name in names]

    def peer():
        scores = [[peer_accuracy(name, *points, seed) for name in names] for seed in range(seeds)]
        results["scikit-learn"] = np.mean(scores, axis=0)

    ours_s, peer_s = harness.seconds(ours, repeats=2), harness.seconds(peer, repeats=1)
    for who, accuracies in results.items():
        print(who, *(f"{name} {score:.2%}" for name, score in zip(names, accuracies, strict=True)))
    job = f"The paper's four kernels on {seeds} splits"
    harness.report_ratio(job, ours_s, "scikit-learn", peer_s, floor=3, target=10)
    harness.finish()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
