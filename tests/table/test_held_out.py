import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.svm import SVC

from qbiokernel.kernels import LinearKernel, RBFKernel
from qbiokernel.svm.decision import evidence
from qbiokernel.table import held_out

COSTS = (0.1, 1, 10, 100)


@pytest.mark.parametrize("whole_rows", [2048, 0], ids=["whole matrix", "too large for it"])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", [LinearKernel(), RBFKernel(0.05), RBFKernel(2.0)], ids=str)
def test_scores_are_libsvms_for_every_cost(kernel, classes, whole_rows, monkeypatch):
    monkeypatch.setattr(held_out, "MAX_BLOCK", whole_rows)
    X, y = make_classification(200, 6, n_informative=4, n_classes=classes, random_state=0)
    weights = 1 + y[:150] / 2
    path = held_out.held_out_scores(kernel.embed(X), y[:150], weights, COSTS)
    for C, scores in zip(COSTS, path, strict=True):
        svc = SVC(C=C, kernel=kernel, tol=1e-5, decision_function_shape="ovo")
        margins = svc.fit(X[:150], y[:150], weights).decision_function(X[150:])
        np.testing.assert_allclose(scores, evidence(margins.reshape(50, -1)), atol=0.03)
