"""Points whose kernel is an inner product of few features, k(x, y) = ⟨Φ(x), Φ(y)⟩.

They train without a Gram matrix, and their decision function collapses to one weight for each
feature. Φ is a tensor product of short vectors, and only those are kept for each row.
"""

import math
from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from qbiokernel.arrays import Array, Floats, Ints
from qbiokernel.kernels.points import Expansion, Points
from qbiokernel.threads import map_threads, slices

_TASK = 2**15  # rows for a thread at a time
_PIECE = 2**17  # feature values made at a time


class ExplicitPoints(Points):
    """Points that offer their features."""

    @property
    @abstractmethod
    def rank(self) -> int:
        """The number of features."""

    @abstractmethod
    def features(self) -> Floats:
        """Return Φ, of shape (n, rank)."""

    @property
    def projection_cost(self) -> int:
        """Roughly the multiplications that `project` spends on a row."""
        return 20 * self.rank  # making a feature costs far more than a step of a matrix product

    def combine(self, coefficients: Floats) -> Floats:
        """Return the weights w = Σᵢ coefficients[i] Φ(self[i]), of shape (rank,)."""
        parts = map_threads(lambda i: self[i]._combine(coefficients[i]), slices(len(self), _TASK))
        return sum(parts, np.zeros(1))

    def project(self, weights: Floats) -> Floats:
        """Return ⟨Φ, weights⟩ for each row."""
        parts = map_threads(lambda i: self[i]._project(weights), slices(len(self), _TASK))
        return np.concatenate(list(parts))

    def _combine(self, coefficients: Floats) -> Floats:
        return sum((coefficients[i] @ self[i].features() for i in self._pieces()), np.zeros(1))

    def _project(self, weights: Floats) -> Floats:
        return np.concatenate([self[i].features() @ weights for i in self._pieces()])

    def expansion(self, coefficients: Floats) -> Expansion:
        if coefficients.shape[1] * self.projection_cost > len(self) * (self.pair_cost + 30):
            return super().expansion(coefficients)
        weights = [self.combine(column) for column in coefficients.T]
        return lambda points: np.column_stack([points.project(w) for w in weights])

    def _pieces(self) -> list[slice]:
        return slices(len(self), _PIECE // self.rank)


@dataclass
class Power(ExplicitPoints):
    """k(x, y) = ⟨x, y⟩^degree. The features are the monomials of that degree."""

    vectors: Floats
    degree: int
    per_row = ("vectors",)

    def gram(self, other: Self) -> Floats:
        inner = self.vectors @ other.vectors.T
        return reduce(np.multiply, [inner] * self.degree)

    @property
    def pair_cost(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def rank(self) -> int:
        return math.comb(self.vectors.shape[1] + self.degree - 1, self.degree)

    @property
    def projection_cost(self) -> int:
        return 2 * self.rank if self.degree <= 2 else super().projection_cost

    def features(self) -> Floats:
        if self.degree == 1:
            return self.vectors
        factors, scales = _monomials(self.vectors.shape[1], self.degree)
        columns = np.ascontiguousarray(self.vectors.T)  # so that whole columns are copied
        features: Floats = columns[factors[0]]
        for factor in factors[1:]:
            features *= columns[factor]
        features *= scales[:, None]
        return features.T

    def _combine(self, coefficients: Floats) -> Floats:
        if self.degree != 2:
            return super()._combine(coefficients)
        (i, j), scales = _monomials(self.vectors.shape[1], 2)
        weights: Floats = scales * ((self.vectors.T * coefficients) @ self.vectors)[i, j]
        return weights

    def _project(self, weights: Floats) -> Floats:
        if self.degree != 2:
            return super()._project(weights)
        (i, j), scales = _monomials(self.vectors.shape[1], 2)
        form = np.zeros((self.vectors.shape[1],) * 2)
        form[i, j] = scales * weights
        return _bilinear(self.vectors, form, self.vectors)  # eᵀMe


@dataclass
class Product(ExplicitPoints):
    """k(x, y) = Πⱼ ⟨xⱼ, yⱼ⟩, for `factors` of shape (n, j, length)."""

    factors: Floats
    per_row = ("factors",)

    def gram(self, other: Self) -> Floats:
        return product_of_inner_products(self.factors, other.factors)

    @property
    def pair_cost(self) -> int:
        return math.prod(self.factors.shape[1:])

    @property
    def rank(self) -> int:
        return int(self.factors.shape[2] ** self.factors.shape[1])

    @property
    def projection_cost(self) -> int:
        return self.rank if self.factors.shape[1] == 2 else super().projection_cost

    def features(self) -> Floats:
        return tensor_product(self.factors)

    def _combine(self, coefficients: Floats) -> Floats:
        if self.factors.shape[1] != 2:
            return super()._combine(coefficients)
        return ((self.factors[:, 1].T * coefficients) @ self.factors[:, 0]).ravel()

    def _project(self, weights: Floats) -> Floats:
        if self.factors.shape[1] != 2:
            return super()._project(weights)
        form = weights.reshape(self.factors.shape[2], -1)
        return _bilinear(self.factors[:, 1], form, self.factors[:, 0])


def tensor_product(factors: Array) -> Array:
    """Multiply out `factors` of shape (n, j, length). The first varies fastest, as in Qiskit."""
    product = factors[:, 0]
    for j in range(1, factors.shape[1]):
        product = factors[:, j, :, None] * product[:, None, :]
        product = product.reshape(len(factors), factors.shape[2] ** (j + 1))
    return product


def product_of_inner_products(left: Array, right: Array) -> Array:
    """Return Πⱼ left[a, j] · right[b, j] for every a and b."""
    product: Array = left[:, 0] @ right[:, 0].T
    for j in range(1, left.shape[1]):
        product *= left[:, j] @ right[:, j].T
    return product


def _bilinear(left: Floats, form: Floats, right: Floats) -> Floats:
    values: Floats = np.einsum("jn,jn->n", form.T @ left.T, right.T)
    return values


@cache
def _monomials(columns: int, degree: int) -> tuple[Ints, Floats]:
    """Return each monomial's columns, (degree, rank), and the root of its multinomial count."""
    terms = list(combinations_with_replacement(range(columns), degree))
    repeats = [math.prod(map(math.factorial, Counter(term).values())) for term in terms]
    return np.array(terms).T, np.sqrt([math.factorial(degree) / count for count in repeats])
