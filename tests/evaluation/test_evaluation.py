import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

from qbiokernel.evaluation import metrics
from qbiokernel.evaluation.significance import corrected_mean, paired_test
from qbiokernel.evaluation.tuning import cross_validate, tune, variants
from qbiokernel.kernels import RBFKernel
from qbiokernel.svm.decision import evidence, votes, winners


@given(st.integers(0, 10**6), st.integers(2, 5))
def test_the_metrics_are_scikit_learns(seed, count):
    rng, classes = np.random.default_rng(seed), np.array(list("abcde"))[:count]
    y = np.append(classes, rng.choice(classes, 30))
    scores = rng.normal(y[:, None] == classes).round(1)
    area = reference.roc_auc_score(y[:, None] == classes, scores)
    if count == 2:
        scores = scores[:, 1]
        area = reference.roc_auc_score(y, scores)
    predicted = classes[winners(scores)]
    assert {name: f(y, classes, scores) for name, f in metrics.METRICS.items()} == pytest.approx(
        {
            "accuracy": reference.accuracy_score(y, predicted),
            "mcc": reference.matthews_corrcoef(y, predicted),
            "macro_f1": reference.f1_score(y, predicted, average="macro"),
            "auc": area,
        }
    )


@given(st.integers(0, 10**6), st.sampled_from([1, 3, 6, 45]))
def test_evidence_and_votes_have_one_winner(seed, pairs):
    margins = np.random.default_rng(seed).normal(size=(50, pairs)).round(1)
    np.testing.assert_array_equal(winners(evidence(margins)), winners(votes(margins)))


def test_the_search_scores_candidates_as_grid_search_does_with_libsvm():
    X, y = make_moons(500, noise=0.3, random_state=0)
    costs, gammas, folds = [0.1, 1, 100], [0.05, 2], list(StratifiedKFold(4).split(X, y))
    kernels = variants(RBFKernel(), {"gamma": gammas})
    theirs = GridSearchCV(SVC(), {"C": costs, "gamma": gammas}, cv=folds).fit(X, y)
    expected = theirs.cv_results_["mean_test_score"].reshape(3, 2).T
    table = cross_validate(kernels, costs, X, y, folds)
    np.testing.assert_allclose(table.mean(axis=2), expected, atol=0.0021)  # one row in 500
    choice = tune(kernels, costs, X, y, folds)
    assert {"C": choice.C, "gamma": choice.kernel.gamma} == theirs.best_params_


def test_the_paired_test_widens_students_by_nadeau_and_bengios_factor():
    first, second = np.random.default_rng(0).normal([[0.9], [0.88]], 0.01, (2, 10))
    plain = stats.ttest_rel(first, second)
    assert paired_test(first, second, 0).p_value == pytest.approx(plain.pvalue)
    assert paired_test(first, second, 0).low == pytest.approx(plain.confidence_interval().low)
    statistic = plain.statistic / np.sqrt(1 + 10 * 0.2 / 0.8)
    assert paired_test(first, second, 0.2).p_value == pytest.approx(2 * stats.t.sf(statistic, 9))


def test_equal_scores_show_no_difference_and_one_split_shows_nothing():
    assert paired_test([0.9, 0.8], [0.9, 0.8], 0.2).p_value == 1
    assert np.isnan(corrected_mean([0.9], 0.2).p_value)
