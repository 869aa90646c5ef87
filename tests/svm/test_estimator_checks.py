import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import estimator_checks_generator

from qbiokernel import KernelOneClassSVM, KernelSVC
from qbiokernel.kernels import (
    AmplitudeEncoding,
    AngleDistanceKernel,
    FidelityKernel,
    LinearKernel,
    PolynomialKernel,
    QubitEncoding,
)

ESTIMATORS = [
    KernelSVC(),
    KernelSVC(probability=True),
    KernelSVC("precomputed"),
    KernelSVC(LinearKernel()),
    KernelSVC(PolynomialKernel(coef0=1)),
    KernelSVC(FidelityKernel(QubitEncoding())),
    KernelSVC(AngleDistanceKernel(QubitEncoding())),
    KernelSVC(AngleDistanceKernel(AmplitudeEncoding())),
    KernelOneClassSVM(),
    KernelOneClassSVM(AngleDistanceKernel()),
]
NOT_FOR_US = {
    # SVC and OneClassSVM fail it too: it asks for 1e-7 of a solver that stops at 1e-3.
    "check_sample_weight_equivalence_on_dense_data",
    # It skips itself unless SciPy was imported in a special mode.
    "check_array_api_input",
}


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: " ".join(repr(e).split()))
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_passes_the_scikit_learn_checks(estimator):
    checks = list(estimator_checks_generator(estimator))
    assert len(checks) > 40
    for instance, check in checks:
        if check.func.__name__ not in NOT_FOR_US:
            check(instance)


def test_nested_parameters_are_tuned_in_a_pipeline_that_pickles():
    X, y = load_iris(return_X_y=True)
    kernel = AngleDistanceKernel(QubitEncoding())
    grid = {"kernelsvc__kernel__gamma": [0.3, 100], "kernelsvc__kernel__encoding__scale": [1e-3, 1]}
    search = GridSearchCV(make_pipeline(StandardScaler(), KernelSVC(kernel)), grid).fit(X, y)
    assert list(search.best_params_.values()) == [1, 0.3]
    assert search.best_score_ > 0.93
    assert kernel == AngleDistanceKernel(QubitEncoding())
    assert not hasattr(kernel.encoding, "mean_")
    before = search.decision_function(X)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(search)).decision_function(X), before)


def test_a_precomputed_matrix_is_cut_both_ways_in_cross_validation():
    X, y = load_iris(return_X_y=True)
    ours, theirs = KernelSVC("precomputed"), SVC(kernel="precomputed", break_ties=True)
    scores = [cross_val_score(model, X @ X.T, y) for model in (ours, theirs)]
    np.testing.assert_array_equal(*scores)


def test_columns_in_another_order_are_refused():
    X, y = load_iris(return_X_y=True)
    frame = pl.DataFrame(X, schema=list("abcd"))
    model = clone(ESTIMATORS[0]).fit(frame, y)
    for fitted in (model, model.model_):
        with pytest.raises(ValueError, match=r"order|expected the columns"):
            fitted.predict(frame.select(list("dcba")))
