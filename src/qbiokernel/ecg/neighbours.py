"""Averages over a beat's neighbours: those near it in time, and those of the same shape."""

import numpy as np

from qbiokernel.arrays import Bools, Floats
from qbiokernel.compiled import compiled
from qbiokernel.ecg.filters import running_quantile
from qbiokernel.ecg.waves import difference, differences

_PRIOR_WEIGHT = 0.01  # of the overall mean, which takes over where no neighbour has any weight
_FAMILY_BLOCK = 128
_FAMILY_CANDIDATES = 384
_KINSHIP = 0.06  # the `difference` at which a beat counts 1/e as a relative


def nearby_mean(values: Floats, weights: Floats, reach: float) -> Floats:
    """Return for each beat a weighted mean of the *other* beats, fading by 1/e at `reach` beats."""
    rows = np.ascontiguousarray(values.reshape(len(values), -1), np.float32)
    weights = (weights + 1e-6).astype(np.float32)
    # The weights ride along as one more column, which sums to the divisor.
    weighted = np.column_stack([rows * weights[:, None], weights])
    sums = np.empty_like(weighted)
    sums[:, :-1], sums[:, -1] = _PRIOR_WEIGHT * (weights @ rows) / weights.sum(), _PRIOR_WEIGHT
    zeros = np.zeros((2, sums.shape[1]), np.float32)
    _add_fading_sums(weighted, np.float32(1 - 1 / reach), zeros, sums)
    means: Floats = sums[:, :-1] / sums[:, -1:]
    return means.reshape(values.shape)


def nearby_quantile(values: Floats, chosen: Bools | None, reach: int, q: float = 0.5) -> Floats:
    """Return for each beat a quantile of the `reach` chosen beats on each side of it.

    All beats count if `chosen` is None or holds fewer than three.
    """
    everyone = np.arange(len(values))
    places = everyone if chosen is None or chosen.sum() < 3 else everyone[chosen]
    quantiles = running_quantile(values[places].astype(np.float32), reach, q)
    return np.interp(everyone, places, quantiles)


def family_mean(values: Floats, shapes: Floats, template: Floats) -> Floats:
    """Return for each beat the mean of each column of `values` over the beats shaped like it.

    An ectopic focus repeats its shape and noise does not, so this keeps the one and averages the
    other away. Beats of one shape are equally far from `template`: sorted by that distance,
    relatives lie close together, and the search takes linear time.
    """
    order = np.argsort(difference(shapes, template))
    shapes, values = shapes[order], values[order].astype(np.float32)
    means = np.empty_like(values)
    for start in range(0, len(order), _FAMILY_BLOCK):
        first = start - (_FAMILY_CANDIDATES - _FAMILY_BLOCK) // 2
        first = max(0, min(first, len(order) - _FAMILY_CANDIDATES))
        block, others = (
            slice(start, start + _FAMILY_BLOCK),
            slice(first, first + _FAMILY_CANDIDATES),
        )
        apart = differences(shapes[block], shapes[others])
        apart *= -1 / _KINSHIP
        kinship = np.exp(np.maximum(apart, -30, out=apart), out=apart)  # no slow subnormals
        means[order[block]] = kinship @ values[others] / kinship.sum(axis=1, keepdims=True)
    return means


def preceding(values: Floats) -> Floats:
    """Return the value of the beat before each; the first beat keeps its own."""
    return np.concatenate([values[:1], values[:-1]])


def following(values: Floats) -> Floats:
    """Return the value of the beat after each; the last beat keeps its own."""
    return np.concatenate([values[1:], values[-1:]])


def step(values: Floats | float, at: float, softness: float) -> Floats:
    """Return a logistic step from 0 to 1. Unlike a threshold, it cannot flip on a rounding."""
    rising: Floats = 0.5 + 0.5 * np.tanh((values - at) / (2 * softness))
    return rising


@compiled
def _add_fading_sums(rows: Floats, fade: np.float32, zeros: Floats, sums: Floats) -> None:
    # A recursion along the beats, once in each direction, which NumPy cannot vectorise. The
    # caller allocates, since np.zeros here would double the time to compile.
    count, columns = rows.shape
    for backwards in range(2):
        running = zeros[backwards]
        for turn in range(count):
            beat = count - 1 - turn if backwards else turn
            for column in range(columns):
                sums[beat, column] += running[column]
                running[column] = fade * running[column] + rows[beat, column]
