"""Rows as a kernel has prepared them. This is all that the solvers see of a kernel."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.threads import map_threads, slices

Index = slice | Ints
Expansion = Callable[[Any], Floats]

BLOCK = 256  # a block of BLOCK² kernel values is 512 kB, and stays in a core's own cache
_PAIRS_PER_TASK = 2**20  # about a millisecond of work, enough to pay for handing it to a thread


class Batch:
    """Arrays with one entry for each row, which are indexed together."""

    per_row: ClassVar[tuple[str, ...]]
    """The attributes that hold such arrays, or other batches."""

    def __len__(self) -> int:
        return len(getattr(self, self.per_row[0]))

    def __getitem__(self, index: Index) -> Self:
        subset = object.__new__(type(self))  # copy.copy would take longer than the slicing
        vars(subset).update(vars(self))
        for name in self.per_row:
            setattr(subset, name, getattr(self, name)[index])
        return subset


class Points(Batch, ABC):
    """Prepared rows. A subclass names its arrays in `per_row` and defines `gram`."""

    @abstractmethod
    def gram(self, other: Self) -> Floats:
        """Return a new array of the kernel's values, of shape (len(self), len(other))."""

    @property
    def pair_cost(self) -> int:
        """Roughly the multiplications in one kernel value: it says if caching values pays."""
        return 1

    def large_gram(self, other: Self) -> Floats:
        """Return `gram`, made in blocks on all threads, with no temporary as large as itself."""
        side = self._block_side()
        matrix = np.empty((len(self), len(other)))
        strips = slices(len(other), side)

        def fill(rows: slice) -> None:
            left = self[rows]
            for columns in strips:
                if other is self and columns.start < rows.start:
                    continue  # filled in from its mirror image
                matrix[rows, columns] = block = left.gram(other[columns])
                if other is self and columns != rows:
                    matrix[columns, rows] = block.T

        if matrix.size:
            list(map_threads(fill, slices(len(self), side)))
        return matrix

    def expansion(self, coefficients: Floats) -> Expansion:
        """Return the function from other points x to Σᵢ coefficients[i] k(self[i], x).

        `coefficients` has shape (len(self), k), and the function's result (len(x), k).
        """
        side = self._block_side()
        terms = [(self[i], coefficients[i].T) for i in slices(len(self), side) if len(self)]
        width = side * side // max(1, min(side, len(self)))

        def evaluate(points: Self) -> Floats:
            sums = np.zeros((coefficients.shape[1], len(points)))

            def fill(strips: list[slice]) -> None:
                for columns in strips:
                    right = points[columns]
                    for left, weights in terms:
                        sums[:, columns] += weights @ left.gram(right)

            strips = slices(len(points), min(width, 8 * side))
            per_task = _PAIRS_PER_TASK // (width * max(1, len(self))) + 1
            list(map_threads(fill, [strips[task] for task in slices(len(strips), per_task)]))
            return sums.T

        return evaluate

    def _block_side(self) -> int:
        # Long vectors are compared by matrix products, which run faster on larger blocks.
        return BLOCK if self.pair_cost < 1000 else 4 * BLOCK
