"""Uncertainty of scores from splits that share training rows.

Such scores are correlated, so the plain t-test finds differences that are not there. Nadeau and
Bengio (2003, doi:10.1023/A:1024068626366) widen the variance of the mean of J scores from s²/J to
s²(1/J + test rows / training rows).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit


@dataclass(frozen=True)
class Estimate:
    """A mean, its 95% interval, and the two-sided p-value against a true mean of 0."""

    mean: float
    low: float
    high: float
    p_value: float


def corrected_mean(scores: ArrayLike, test_share: float) -> Estimate:
    """Estimate the mean of one score for each split, where `test_share` of the rows is held out.

    One split gives no interval and no p-value: they are NaN.
    """
    values = np.asarray(scores, dtype=float)
    mean, freedom = float(values.mean()), len(values) - 1
    if freedom < 1:
        return Estimate(mean, np.nan, np.nan, np.nan)
    error = float(values.std(ddof=1) * np.sqrt(1 / len(values) + test_share / (1 - test_share)))
    p_value = float(mean == 0) if error == 0 else float(2 * stdtr(freedom, -abs(mean) / error))
    reach = float(stdtrit(freedom, 0.975)) * error
    return Estimate(mean, mean - reach, mean + reach, p_value)


def paired_test(first: ArrayLike, second: ArrayLike, test_share: float) -> Estimate:
    """Estimate by how much `first` beats `second`, from their scores on the same splits."""
    return corrected_mean(np.subtract(first, second), test_share)
