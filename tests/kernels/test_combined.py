import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from qbiokernel import KernelSVC, load, save
from qbiokernel.errors import InputError
from qbiokernel.kernels import (
    AlignedKernel,
    FidelityKernel,
    LinearKernel,
    ProjectedKernel,
    RBFKernel,
    ZZEncoding,
)

X = np.random.default_rng(0).normal(size=(80, 3))
y = X[:, 0] * X[:, 1] > 0


def test_sums_products_and_multiples_equal_those_of_the_matrices():
    kernel = 0.3 * LinearKernel() + RBFKernel(0.5) * LinearKernel()
    known = 0.3 * linear_kernel(X, X[:9]) + rbf_kernel(X, X[:9], gamma=0.5) * linear_kernel(
        X, X[:9]
    )
    assert_allclose(kernel(X, X[:9]), known, atol=1e-12)


@pytest.mark.parametrize(
    "kernel",
    [
        0.3 * LinearKernel() + FidelityKernel(ZZEncoding(scale=0.1)),
        RBFKernel() * ProjectedKernel(ZZEncoding(scale=0.1)),
        AlignedKernel(max_iter=3),
    ],
)
def test_a_model_equals_libsvms_and_survives_saving(kernel, tmp_path):
    model = KernelSVC(kernel, tol=1e-6).fit(X, y)
    libsvm = SVC(kernel=model.kernel_, tol=1e-6).fit(X, y)
    assert_allclose(model.decision_function(X), libsvm.decision_function(X), atol=1e-3)
    save(model, tmp_path / "model")
    assert_array_equal(load(tmp_path / "model").decision_function(X), model.decision_function(X))


def test_a_part_is_tuned_by_its_nested_name():
    model = KernelSVC(LinearKernel() + RBFKernel())
    search = GridSearchCV(model, {"kernel__second__gamma": [1e-6, 0.5]}, cv=3).fit(X, y)
    assert search.best_params_ == {"kernel__second__gamma": 0.5}


def test_what_would_be_no_kernel_is_refused():
    with pytest.raises(InputError, match="weight must be"):
        -1 * RBFKernel()
    with pytest.raises(InputError, match="expected a kernel"):
        RBFKernel() + ZZEncoding()
