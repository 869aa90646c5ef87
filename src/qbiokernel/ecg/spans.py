"""Stretches of a signal, as arrays of shape (spans, 2): a start, and a stop that is left out."""

import numpy as np

from qbiokernel.arrays import Array, Bools, Ints


def runs(mask: Bools) -> Ints:
    """Return the spans over which `mask` holds."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def merged(spans: Array, within: float = 0) -> Array:
    """Return spans in order, joining those that overlap or lie `within` of each other."""
    spans = spans[spans[:, 1] > spans[:, 0]]
    if not len(spans):
        return spans
    starts, stops = np.sort(spans, axis=0).T
    apart = starts[1:] > stops[:-1] + within
    return np.column_stack([starts[np.append(True, apart)], stops[np.append(apart, True)]])


def inside(spans: Array, places: Array) -> Bools:
    """Mark the places that lie in one of some merged spans."""
    return np.asarray(np.searchsorted(spans.ravel(), places, side="right") % 2 == 1)


def interrupted(spans: Array, places: Array) -> Bools:
    """Mark the first of some ascending places, and each that a span parts from the one before."""
    edges = np.searchsorted(spans.ravel(), places, side="right")
    return np.asarray((np.diff(edges, prepend=-1) > 0) | (edges % 2 == 1))


def covered(spans: Array, edges: Array) -> Array:
    """Return how much of each bin between `edges` the merged spans cover."""
    if not len(spans):
        return np.zeros(len(edges) - 1)
    totals = np.cumsum(np.append(0, np.diff(spans)))
    return np.asarray(np.diff(np.interp(edges, spans.ravel(), np.repeat(totals, 2)[1:-1])))


def as_mask(spans: Ints, length: int) -> Bools:
    """Mark the samples that lie in one of some merged spans."""
    edges = np.concatenate([[0], spans.ravel().clip(0, length), [length]])
    return np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))
