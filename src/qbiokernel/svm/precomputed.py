"""Kernels that the user supplies as a matrix or as a plain function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import Kernel
from qbiokernel.kernels.points import Points


@dataclass
class PrecomputedKernel(Kernel):
    """Each row of X already holds its kernel values against all the training rows."""

    def embed(self, X: Floats) -> Points:
        return _MatrixRows(X, np.arange(len(X)))

    def embed_support(self, support: Ints) -> Points:
        """Return training rows by their numbers, which is all that a fitted model needs."""
        return _MatrixRows(np.empty((0, 0)), support)


@dataclass
class _MatrixRows(Points):
    matrix: Floats
    index: Ints
    per_row = ("index",)

    def gram(self, other: Self) -> Floats:
        return np.ascontiguousarray(other.matrix[np.ix_(other.index, self.index)].T)


@dataclass
class FunctionKernel(Kernel):
    """A function from two arrays of rows to their Gram matrix, as `SVC` takes."""

    function: Callable[[Floats, Floats], Floats]

    def embed(self, X: Floats) -> Points:
        return _FunctionRows(self.function, X)


@dataclass
class _FunctionRows(Points):
    function: Callable[[Floats, Floats], Floats]
    rows: Floats
    per_row = ("rows",)

    def gram(self, other: Self) -> Floats:
        values = np.array(self.function(self.rows, other.rows), dtype=float)
        if values.shape != (len(self), len(other)):
            expected = (len(self), len(other))
            raise InputError(f"the kernel function gave shape {values.shape}, not {expected}")
        return values

    @property
    def pair_cost(self) -> int:
        return 999  # unknown, so taken to be worth caching
