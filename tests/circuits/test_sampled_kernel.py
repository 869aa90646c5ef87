"""Training on measured kernels, with mitigation, repair and landmarks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.kernel_approximation import Nystroem
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from qbiokernel import KernelOneClassSVM, KernelSVC
from qbiokernel.circuits import (
    ClosedFormDevice,
    Measured,
    SampledKernel,
    SamplerDevice,
    mitigate_by_diagonal,
    nearest_psd,
)
from qbiokernel.errors import InputError, LimitError
from qbiokernel.kernels import AngleDistanceKernel, FidelityKernel, RBFKernel

X = np.random.default_rng(0).uniform(-np.pi, np.pi, (120, 2))
y = np.sin(X[:, 0]) + 0.5 * np.cos(X[:, 1]) > 0
PAPER = FidelityKernel(normalize=False)
KERNELS = [
    PAPER,
    FidelityKernel(),
    AngleDistanceKernel(gamma=0.3, normal_label=True),
    AngleDistanceKernel(gamma=0),
    *(AngleDistanceKernel(angle=angle) for angle in ("fidelity", "reference", None)),
]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("test", ["compute-uncompute", "swap"])
def test_mitigation_undoes_depolarising_noise_exactly(kernel, test):
    exact = clone(kernel).fit(X[:30], y[:30])(X[:50], X[:30])
    device = ClosedFormDevice(None, depolarizing=0.4)
    sampled = SampledKernel(clone(kernel), device, test=test).fit(X[:30], y[:30])
    np.testing.assert_allclose(sampled.estimate(X[:50], X[:30]), exact, atol=1e-9)
    np.testing.assert_allclose(sampled(X[:50], X[:30]), exact, atol=1e-5)
    sampled.set_params(mitigation=None)
    assert np.abs(sampled.estimate(X[:50], X[:30]) - exact).max() > 0.1


def test_mitigation_follows_noise_that_differs_from_row_to_row():
    rng = np.random.default_rng(0)
    survival, exact, floor = rng.uniform(0.3, 1, 20), FidelityKernel()(X[:20]), 1 / 16
    values = floor + np.outer(survival, survival) * (exact - floor)
    diagonal = np.diagonal(values)
    measured = Measured(values, diagonal, diagonal, diagonal, floor, "compute-uncompute", 10**6)
    np.testing.assert_allclose(mitigate_by_diagonal(measured), exact, atol=1e-4)


def test_mitigation_does_not_spread_the_diagonals_luck_over_its_row():
    measured = ClosedFormDevice(64, 0.5).measure(PAPER.encoding, X, X, "hadamard")
    exact = PAPER.encoding.embed(X).real_overlap(PAPER.encoding.embed(X))
    knowing_the_rate = np.std(measured.values / 0.5 - exact)
    assert np.std(mitigate_by_diagonal(measured) - exact) < 1.01 * knowing_the_rate


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("landmarks", [None, 7])
def test_the_dry_run_counts_what_training_and_predicting_then_run(kernel, landmarks):
    device = ClosedFormDevice()
    sampled = SampledKernel(clone(kernel), device, landmarks)
    training, both = sampled.plan(X[:30], y[:30]), sampled.plan(X[:30], y[:30], X[30:45])
    assert device.circuits_run == 0
    svm = KernelSVC(sampled, probability=True).fit(X[:30], y[:30])
    assert device.circuits_run == training.circuits
    svm.predict(X[30:45])
    assert device.circuits_run == both.circuits
    assert sampled.plan(X[:30], y[:30], X[30:45]).circuits == 0


def test_eight_thousand_points_need_32_million_circuits_and_are_refused(counting):
    sampler, rows = counting(), np.random.default_rng(0).uniform(-3, 3, (8000, 2))
    sampled = SampledKernel(PAPER, SamplerDevice(sampler), landmarks=100)
    assert sampled.plan(rows).to_frame()["circuits"].item() == 5050 + 7900 * 101
    with pytest.raises(LimitError, match="802,950"):
        KernelSVC(sampled).fit(rows, rows[:, 0] > 0)
    text = str(sampled.set_params(landmarks=None).plan(rows))
    assert "32,004,000 circuits of 1,024 shots to run, 0 saved; 4 qubits, depth" in text
    assert sampler.jobs == []


@pytest.mark.parametrize("kernel", [PAPER, AngleDistanceKernel(gamma=0.3)])
def test_both_papers_kernels_train_on_aer_and_agree_with_libsvm(kernel, counting):
    sampled = SampledKernel(kernel, SamplerDevice(counting(), 500), landmarks=12)
    ours = KernelSVC(sampled, C=3).fit(X[:40], y[:40]).predict(X[40:80])
    theirs = SVC(kernel=clone(kernel).fit(X[:40]), C=3).fit(X[:40], y[:40]).predict(X[40:80])
    assert np.mean(ours == theirs) >= 0.85


def test_a_grid_search_pays_for_no_pair_twice():
    device = ClosedFormDevice()
    svm = KernelSVC(SampledKernel(PAPER, device))
    search = GridSearchCV(svm, {"C": [0.1, 1, 10]}, cv=3).fit(X[:45], y[:45])
    KernelOneClassSVM(svm.kernel).fit(X[:45])
    assert device.circuits_run == 45 * 46 // 2
    assert search.score(X[45:], y[45:]) > 0.8


def test_more_landmarks_keep_the_earlier_circuits():
    device = ClosedFormDevice()
    for landmarks in (5, 12):
        KernelSVC(SampledKernel(PAPER, device, landmarks)).fit(X, y)
    assert device.circuits_run == 12 * 13 // 2 + 108 * 13


def test_landmarks_give_scikit_learns_nystroem_approximation():
    sampled = SampledKernel(PAPER, ClosedFormDevice(None), landmarks=15).fit(X)
    peer = Nystroem(lambda a, b: PAPER([a], [b]).item(), n_components=15).fit(sampled.landmarks_)
    features = peer.transform(X[:20])
    np.testing.assert_allclose(sampled(X[:20]), features @ features.T, atol=1e-8)


@pytest.mark.parametrize("kernel", KERNELS[1:5])
def test_a_score_does_not_depend_on_the_rows_predicted_with_it(kernel):
    svm = KernelSVC(SampledKernel(kernel, ClosedFormDevice(64, 0.3), 10)).fit(X[:40], y[:40])
    alone = [svm.decision_function(X[[row]]).item() for row in range(40, 45)]
    np.testing.assert_allclose(svm.decision_function(X)[40:45], alone, atol=1e-9)


def test_repair_gives_a_psd_matrix_nearer_to_the_truth():
    sampled, exact = SampledKernel(PAPER, ClosedFormDevice(64)).fit(X), PAPER(X)
    raw = sampled.estimate(X)
    assert np.linalg.eigvalsh(raw)[0] < -1
    for repaired in (sampled(X), nearest_psd(raw)):
        assert np.linalg.eigvalsh(repaired)[0] > -1e-9
        assert np.linalg.norm(repaired - exact) < 0.9 * np.linalg.norm(raw - exact)


@given(st.integers(1, 8), st.integers(0, 100))
def test_nearest_psd_is_the_projection_onto_the_cone(size, seed):
    noise = np.random.default_rng(seed).normal(size=(size, size))
    nearest = nearest_psd(noise + noise.T)
    removed = nearest - (noise + noise.T)
    assert min(np.linalg.eigvalsh(nearest)[0], np.linalg.eigvalsh(removed)[0]) > -1e-9
    assert abs(np.sum(nearest * removed)) < 1e-9


def test_a_users_mitigation_is_applied_and_checked():
    def known_rate(measured):
        return (measured.values - 0.25 * measured.floor) / 0.75

    sampled = SampledKernel(PAPER, ClosedFormDevice(None, 0.25), mitigation=known_rate)
    np.testing.assert_allclose(sampled.estimate(X[:9]), PAPER(X[:9]), atol=1e-9)
    for wrong in (lambda m: None, lambda m: m.values * np.nan, lambda m: "better"):
        with pytest.raises(InputError, match=r"finite numbers of shape \(9, 9\)"):
            sampled.set_params(mitigation=wrong).estimate(X[:9])


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("device", [ClosedFormDevice(1, 1), ClosedFormDevice(None, 1)])
def test_pure_noise_still_gives_finite_scores(kernel, device):
    svm = KernelSVC(SampledKernel(kernel, device)).fit(X[:20], y[:20])
    assert np.isfinite(svm.decision_function(X[20:30])).all()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kernel": RBFKernel()}, "FidelityKernel or AngleDistanceKernel"),
        ({"device": "aer"}, "SamplerDevice"),
        ({"landmarks": 0}, "landmarks"),
        ({"test": "hadamard"}, "swap"),
        ({"mitigation": "diagonal"}, "function"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(InputError, match=words):
        SampledKernel(**{"kernel": PAPER, "device": ClosedFormDevice()} | settings)
