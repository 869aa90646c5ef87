import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.svm import SVC

from qbiokernel.evaluation.tuning import held_out_scores
from qbiokernel.kernels import LinearKernel, RBFKernel
from qbiokernel.svm import smo, tabulated
from qbiokernel.svm.decision import evidence

COSTS = (0.1, 1, 10, 100)


@pytest.mark.parametrize("values", [2**22, 0], ids=["whole matrix", "too large for it"])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", [LinearKernel(), RBFKernel(0.05), RBFKernel(2.0)], ids=str)
def test_scores_are_libsvms_for_every_cost(kernel, classes, values, monkeypatch):
    monkeypatch.setattr(tabulated, "_MAX_TEST_VALUES", values)
    X, y = make_classification(200, 6, n_informative=4, n_classes=classes, random_state=0)
    weights = 1 + y[:150] / 2
    path = held_out_scores(kernel.embed(X[:150]), y[:150], weights, COSTS, kernel.embed(X[150:]))
    for C, scores in zip(COSTS, path, strict=True):
        svc = SVC(C=C, kernel=kernel, tol=1e-5, decision_function_shape="ovo")
        margins = svc.fit(X[:150], y[:150], weights).decision_function(X[150:])
        np.testing.assert_allclose(scores, evidence(margins.reshape(50, -1)), atol=0.03)


def test_the_compiled_loop_takes_the_largest_whole_matrix():
    assert tabulated.MAX_ROWS <= smo.MAX_BLOCK
