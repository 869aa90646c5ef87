import tracemalloc
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_digits, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.svm import SVC, OneClassSVM

from qbiokernel import KernelOneClassSVM, KernelSVC
from qbiokernel.errors import InputError
from qbiokernel.kernels import (
    AmplitudeEncoding,
    AngleDistanceKernel,
    Encoding,
    FidelityKernel,
    LinearKernel,
    PeriodicEncoding,
    PolynomialKernel,
    QubitEncoding,
    RBFKernel,
    TorsionEncoding,
)
from qbiokernel.torsion.dataset import balanced_points
from qbiokernel.torsion.density import pixel_centres_deg

PAPER = FidelityKernel(TorsionEncoding(), normalize=False)
LOW_RANK = [
    PAPER,
    FidelityKernel(TorsionEncoding()),
    FidelityKernel(PeriodicEncoding(4)),
    PolynomialKernel(2, 0.1, 1, TorsionEncoding()),
    LinearKernel(TorsionEncoding()),
]
FULL_RANK = [
    RBFKernel(),
    FidelityKernel(QubitEncoding()),
    *(AngleDistanceKernel(angle=angle) for angle in ("origin", "fidelity", "reference", None)),
    AngleDistanceKernel(AmplitudeEncoding()),
]


@pytest.fixture(scope="module")
def torsions():
    X, y = balanced_points()
    return X[:1500], y[:1500], X[5000:]


def blobs(classes=2, rows=1200, seed=0):
    X, y = make_classification(
        rows + 3000, 6, n_informative=5, n_redundant=0, n_classes=classes, random_state=seed
    )
    return X[:rows], y[:rows], X[rows:]


def objective(model, kernel, X):
    beta = model.dual_coef_[0]
    return beta @ kernel(X[model.support_]) @ beta / 2 - np.abs(beta).sum()


def assert_matches_libsvm(ours, X, y, X_test, weights=None):
    ours.fit(X, y, sample_weight=weights)
    gram = ours.kernel_(X)
    theirs = SVC(kernel="precomputed", C=ours.C, class_weight=ours.class_weight, break_ties=True)
    theirs.set_params(tol=1e-5).fit(gram, y, sample_weight=weights)  # nearer its own optimum
    if len(ours.classes_) == 2:
        best = objective(theirs, ours.kernel_, X)
        assert objective(ours, ours.kernel_, X) <= best + 1e-4 * abs(best)
        assert abs(ours.dual_coef_.sum()) < 1e-9 * np.abs(ours.dual_coef_).sum()
    assert np.mean(ours.predict(X_test) == theirs.predict(ours.kernel_(X_test, X))) >= 0.999
    return theirs


@pytest.mark.parametrize("solver", ["lowrank", "smo"])
@pytest.mark.parametrize("kernel", LOW_RANK, ids=str)
@pytest.mark.parametrize("C", [0.1, 10])
def test_each_solver_reaches_libsvm_on_torsions(torsions, kernel, solver, C):
    ours = KernelSVC(kernel, C, solver=solver, tol=1e-5)  # as libsvm has here
    assert_matches_libsvm(ours, *torsions)
    assert np.abs(ours.dual_coef_).max() <= C


@pytest.mark.parametrize("solver", ["lowrank", "smo"])
@pytest.mark.parametrize("C", [1, 10])
def test_the_papers_whole_problem_matches_libsvm_with_both_at_their_defaults(solver, C):
    X, y = (values[:8000] for values in balanced_points())
    plane, encode = np.radians(pixel_centres_deg()[::7]), TorsionEncoding()
    ours = KernelSVC(PAPER, C, solver=solver).fit(X, y)
    theirs = SVC(kernel="poly", degree=2, gamma=1, C=C).fit(encode(X), y)
    reached, best = (objective(model, PAPER, X) for model in (ours, theirs))
    assert reached <= best + 1e-4 * abs(best)
    assert np.mean(ours.predict(plane) == theirs.predict(encode(plane))) >= 0.999


@pytest.mark.parametrize("kernel", FULL_RANK, ids=str)
def test_smo_reaches_libsvm_with_kernels_of_full_rank(kernel):
    assert_matches_libsvm(KernelSVC(kernel, 3), *blobs())


@pytest.mark.parametrize("kernel", [RBFKernel(), PolynomialKernel(coef0=1)], ids=str)
def test_several_weighted_classes_have_libsvms_scores(kernel):
    X, y, X_test = blobs(classes=4)
    weights = np.random.default_rng(0).uniform(0.2, 3, len(y))
    ours = KernelSVC(kernel, class_weight={0: 2, 3: 0.5})
    theirs = assert_matches_libsvm(ours, X, y, X_test, weights)
    gram = ours.kernel_(X_test, X)
    assert np.median(np.abs(ours.decision_function(X_test) - theirs.decision_function(gram))) < 1e-3
    theirs.set_params(decision_function_shape="ovo", break_ties=False)
    assert np.abs(ours.model_.pair_margins(X_test) - theirs.decision_function(gram)).max() < 0.02


def test_balanced_class_weights_are_libsvms():
    X, y, X_test = blobs()
    rare = (y == 0) | (np.arange(len(y)) % 8 == 0)
    assert_matches_libsvm(KernelSVC(class_weight="balanced"), X[rare], y[rare], X_test)


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly", lambda X, Y: (1 + X @ Y.T / 6) ** 2])
def test_a_kernel_named_or_given_as_for_svc_means_the_same(kernel):
    X, y, X_test = blobs(rows=400)
    ours, theirs = (model(kernel=kernel).fit(X, y) for model in (KernelSVC, SVC))
    assert np.mean(ours.predict(X_test) == theirs.predict(X_test)) >= 0.999


@given(st.integers(0, 1000), st.integers(4, 500), st.floats(-3, 2), st.sampled_from([1, 2]))
def test_the_solvers_agree_on_random_problems(seed, rows, log_cost, degree):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3)).round(rng.integers(3))  # rounding makes duplicate rows
    y = np.append([True, False], X[2:, 0] + rng.normal(size=rows - 2) > rng.uniform(0, 2))
    kernel = PolynomialKernel(degree, 0.3, 1)
    fits = [KernelSVC(kernel, 10**log_cost, solver=s).fit(X, y) for s in ("lowrank", "smo")]
    assert objective(fits[0], kernel, X) == pytest.approx(objective(fits[1], kernel, X), rel=1e-3)


@pytest.mark.parametrize("kernel", [*FULL_RANK[:5], PolynomialKernel(coef0=1)], ids=str)
@pytest.mark.parametrize("nu", [0.02, 0.5])
def test_the_one_class_solver_matches_libsvm(kernel, nu):
    X, _, X_test = blobs()
    weights = np.random.default_rng(0).uniform(0.5, 2, len(X))
    ours = KernelOneClassSVM(kernel, nu).fit(X, sample_weight=weights)
    theirs = OneClassSVM(kernel="precomputed", nu=nu, tol=1e-5)
    theirs.fit(ours.kernel_(X), sample_weight=weights)
    gram = ours.kernel_(X_test, X)
    assert np.abs(ours.decision_function(X_test) - theirs.decision_function(gram)).max() < 0.01
    assert np.abs(ours.score_samples(X_test) - theirs.score_samples(gram)).max() < 0.01


def assert_no_duality_gap(model, X, y):
    """A proof of optimality, where libsvm's float32 kernel values are too coarse to judge."""
    beta = model.fit(X, y).dual_coef_[0]
    norm = beta @ model.kernel_(model.support_vectors_) @ beta
    hinge = np.maximum(0, 1 - np.where(y, 1, -1) * model.decision_function(X)).sum()
    assert norm / 2 + model.C * hinge == pytest.approx(np.abs(beta).sum() - norm / 2, rel=1e-3)


@pytest.mark.parametrize("C", [1e-6, 1e6])
def test_the_low_rank_solver_converges_at_extreme_costs(torsions, C):
    assert_no_duality_gap(KernelSVC(PAPER, C), *torsions[:2])


def test_unscaled_features_do_not_stall_the_low_rank_solver():
    assert_no_duality_gap(KernelSVC("linear"), *load_breast_cancer(return_X_y=True))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_constant_features_give_the_larger_class(kernel):
    y = np.arange(600) % 3 == 0
    assert not KernelSVC(kernel).fit(np.ones((600, 2)), y).predict([[1, 1]])[0]


def test_a_solver_that_stops_early_says_so():
    with pytest.warns(ConvergenceWarning, match="has not converged"):
        assert not KernelSVC(max_iter=5).fit(*blobs()[:2]).converged_


def test_one_class_is_refused_with_advice():
    with pytest.raises(InputError, match=r"only one class.*KernelOneClassSVM"):
        KernelSVC().fit(np.eye(3), [1, 1, 0], sample_weight=[1, 1, 0])


def test_rows_of_no_weight_do_not_reach_the_kernel_or_the_classes():
    X, y, X_test = blobs(classes=3, rows=300)
    kept = y < 2
    weighted = KernelSVC(AngleDistanceKernel()).fit(X, y, sample_weight=kept)
    alone = KernelSVC(AngleDistanceKernel()).fit(X[kept], y[kept])
    np.testing.assert_allclose(weighted.decision_function(X_test), alone.decision_function(X_test))


@pytest.mark.parametrize("classes", [2, 10])
def test_probabilities_are_calibrated_and_never_contradict(classes):
    X, y = load_digits(return_X_y=True)
    X, y = X + np.random.default_rng(0).normal(0, 6, X.shape), y % classes
    model = KernelSVC(probability=True).fit(X[::2], y[::2])
    chances, predicted = model.predict_proba(X[1::2]), model.predict(X[1::2])
    np.testing.assert_array_equal(chances.argmax(axis=1), predicted)
    assert chances.max(axis=1).mean() == pytest.approx(np.mean(predicted == y[1::2]), abs=0.04)
    assert log_loss(y[1::2], chances) < 0.6 * np.log(classes)
    assert not hasattr(KernelSVC(), "predict_proba")


@pytest.mark.parametrize("kernel", [PAPER, RBFKernel(2)], ids=str)
def test_no_matrix_of_all_pairs_is_made(kernel):
    X, y = balanced_points()
    KernelSVC(kernel).fit(X[:300], y[:300])  # compiles
    tracemalloc.start()
    KernelSVC(kernel).fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 20


@dataclass
class LongWaves(Encoding):
    def states(self, X):
        return np.exp(1j * X @ np.random.default_rng(0).normal(0, 0.3, (X.shape[1], 256)))


@pytest.mark.parametrize("cache_size", [0, 1, 200])
def test_the_size_of_the_row_cache_does_not_change_the_answer(cache_size):
    model = KernelSVC(FidelityKernel(LongWaves()), cache_size=cache_size)
    assert_matches_libsvm(model, *blobs(classes=3, rows=900))


def test_threads_give_the_very_same_model(monkeypatch):
    X, y, X_test = blobs(rows=4000)
    scores = []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        scores.append(KernelSVC(AngleDistanceKernel()).fit(X, y).decision_function(X_test))
    np.testing.assert_array_equal(*scores)
