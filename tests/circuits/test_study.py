"""The noise study, on torsions."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.svm import SVC

from qbiokernel.circuits import ClosedFormDevice, Condition, noise_study
from qbiokernel.circuits.plots import noise_figure
from qbiokernel.kernels import AngleDistanceKernel, FidelityKernel
from qbiokernel.torsion.noise import noise_splits


@pytest.fixture(scope="module")
def splits():
    return noise_splits(train=41, test=60, repeats=2)


def depolarized(rate, shots=None):
    return Condition("depolarizing", rate, partial(ClosedFormDevice, shots, rate))


def test_splits_are_balanced_and_share_no_point(splits):
    for split in splits:
        assert (len(split.y), split.y.sum(), len(split.y_test), split.y_test.sum()) == (
            41,
            21,
            60,
            30,
        )
        assert len(np.unique(np.vstack([split.X, split.X_test]), axis=0)) == 101
    assert not np.array_equal(splits[0].X, splits[1].X)


def test_depolarising_noise_alone_only_rescales_c(splits):
    study = noise_study(FidelityKernel(), splits, [depolarized(0), depolarized(0.99)])
    clean, noisy = study.sweeps()["depolarizing"]["raw"]
    np.testing.assert_allclose(noisy.C, 100 * clean.C)
    np.testing.assert_array_equal(noisy.accuracy, clean.exact_accuracy)
    for split, cost, accuracy in zip(splits, clean.C, clean.accuracy, strict=True):
        peer = SVC(kernel=FidelityKernel(), C=cost).fit(split.X, split.y)
        assert peer.score(split.X_test, split.y_test) == accuracy


def test_the_test_labels_choose_nothing(splits):
    flipped = [replace(split, y_test=~split.y_test) for split in splits]
    kernel = AngleDistanceKernel(normal_label=True)
    one, other = (noise_study(kernel, s, [depolarized(0.3, 64)]) for s in (splits, flipped))
    for first, second in zip(one.outcomes, other.outcomes, strict=True):
        np.testing.assert_array_equal(first.C, second.C)
        np.testing.assert_allclose(first.accuracy, 1 - second.accuracy)


def test_the_figure_shows_each_arms_accuracy(splits):
    conditions = [depolarized(0.2, 100), depolarized(0.9, 100)]
    study = noise_study(FidelityKernel(), splits, conditions, mitigation=lambda m: m.values)
    drawn = [bars.lines[0].get_ydata() for bars in noise_figure(study).axes[0].containers]
    table = study.to_frame().pivot("error_rate", index="arm", values="accuracy")
    assert table["arm"].to_list() == ["raw", "repaired", "mitigated", "custom"]
    np.testing.assert_allclose(np.array(drawn, float), 100 * table.drop("arm").to_numpy())
