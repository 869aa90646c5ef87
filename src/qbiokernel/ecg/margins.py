"""How clearly a classifier of several classes prefers each of them."""

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.svm.models import Classifier
from qbiokernel.threads import map_threads, slices

_ROWS_AT_A_TIME = 8192


def class_margins(classifier: Classifier, rows: Floats) -> Floats:
    """Return each class's smallest margin against its rivals, of shape (rows, classes).

    It is positive only for a class that wins all its contests. Unlike a count of votes, it also
    says how near the nearest contest was.
    """
    decision, count = classifier.decision_, len(classifier.classes_)
    if count == 2:
        return np.outer(classifier.decision_function(rows), [-1.0, 1.0])
    first, second = np.triu_indices(count, 1)
    owner = np.repeat(np.arange(count), decision.n_support)[:, None]
    dual = decision.dual_coef.T  # libsvm's layout: a column for each class but a vector's own
    coefficients = dual[:, second - 1] * (owner == first) + dual[:, first] * (owner == second)
    expansion = classifier.kernel_.embed(classifier.support_vectors_).expansion(coefficients)

    def margins(part: slice) -> Floats:
        pairs = expansion(classifier.kernel_.embed(rows[part])) + decision.intercept
        contests = np.full((count, count, len(pairs)), np.inf)
        contests[first, second], contests[second, first] = pairs.T, -pairs.T
        smallest: Floats = contests.min(axis=1).T
        return smallest

    return np.concatenate(list(map_threads(margins, slices(len(rows), _ROWS_AT_A_TIME))))
