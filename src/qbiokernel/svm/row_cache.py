"""A bounded cache of kernel rows, for kernels whose values cost more to compute than to fetch."""

import threading
from dataclasses import dataclass
from typing import Self

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.kernels.points import Expansion, Points
from qbiokernel.threads import slices

# Multiplications in a value. Below these it is computed as fast as it is gathered.
_WORTH_CACHING, _WORTH_KEEPING = 500, 150  # the second, if no row ever has to make room


def cached(points: Points, megabytes: float) -> Points:
    """Return `points`, behind a cache if that pays. All their subsets share the cache."""
    capacity = min(len(points), int(megabytes * 2**20) // (8 * len(points)))
    worth = _WORTH_KEEPING if capacity == len(points) else _WORTH_CACHING
    if points.pair_cost < worth or capacity < min(len(points), 64):
        return points
    return _CachedPoints(_Rows(points, capacity), np.arange(len(points)))


class _Rows:
    """Whole rows of the Gram matrix. The one used longest ago makes room."""

    def __init__(self, points: Points, capacity: int) -> None:
        self.points, self.capacity = points, capacity
        self._values = np.empty((capacity, len(points)))
        self._slot_of = np.full(len(points), -1)
        self._last_used, self._clock = np.zeros(capacity, int), 0
        self._lock = threading.Lock()

    def block(self, rows: Ints, columns: Ints) -> Floats:
        """Return K[rows][:, columns], for at most `capacity` rows."""
        with self._lock:
            self._clock += 1
            is_held = self._slot_of[rows] >= 0
            self._last_used[self._slot_of[rows[is_held]]] = self._clock
            # A whole row for a few columns would be waste, unless it can stay for good.
            if self.capacity == len(self.points) or 2 * len(columns) > len(self.points):
                self._fetch(np.unique(rows[~is_held]))
                return np.take(self._values[self._slot_of[rows]], columns, axis=1)
            block = np.empty((len(rows), len(columns)))
            block[is_held] = self._values[np.ix_(self._slot_of[rows[is_held]], columns)]
            block[~is_held] = self.points[rows[~is_held]].large_gram(self.points[columns])
            return block

    def _fetch(self, rows: Ints) -> None:
        if len(rows):
            slots = np.argsort(self._last_used)[: len(rows)]
            self._slot_of[np.isin(self._slot_of, slots)] = -1
            self._values[slots] = self.points[rows].large_gram(self.points)
            self._slot_of[rows], self._last_used[slots] = slots, self._clock


@dataclass
class _CachedPoints(Points):
    cache: _Rows
    index: Ints
    per_row = ("index",)

    def gram(self, other: Self) -> Floats:
        return np.vstack([self.cache.block(self.index[i], other.index) for i in self._pieces()])

    def expansion(self, coefficients: Floats) -> Expansion:
        def evaluate(points: Self) -> Floats:
            sums = np.zeros((len(points), coefficients.shape[1]))
            for i in self._pieces():
                sums += self.cache.block(self.index[i], points.index).T @ coefficients[i]
            return sums

        return evaluate

    def _pieces(self) -> list[slice]:
        return slices(len(self), min(self.cache.capacity, 256))
