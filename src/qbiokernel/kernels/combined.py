"""Sums, products and multiples of kernels, which are kernels again."""

from dataclasses import dataclass
from typing import Self

from qbiokernel.arrays import Floats
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import Kernel, check_number
from qbiokernel.kernels.points import Expansion, Points


@dataclass
class _TwoKernels(Kernel):
    first: Kernel
    second: Kernel

    def __post_init__(self) -> None:
        check_kernel(self.first)
        check_kernel(self.second)


@dataclass
class SumKernel(_TwoKernels):
    """k(x, y) = first(x, y) + second(x, y). Also written ``first + second``."""

    def embed(self, X: Floats) -> Points:
        return _Sums(self.first.embed(X), self.second.embed(X))


@dataclass
class ProductKernel(_TwoKernels):
    """k(x, y) = first(x, y) · second(x, y). Also written ``first * second``."""

    def embed(self, X: Floats) -> Points:
        return _Products(self.first.embed(X), self.second.embed(X))


@dataclass
class ScaledKernel(Kernel):
    """k(x, y) = weight · kernel(x, y), for weighted sums. Also written ``weight * kernel``."""

    kernel: Kernel
    weight: float = 1.0

    def __post_init__(self) -> None:
        check_kernel(self.kernel)
        check_number("weight", self.weight)

    def embed(self, X: Floats) -> Points:
        return _Multiples(self.kernel.embed(X), self.weight)


def check_kernel(kernel: object) -> None:
    """Raise unless a parameter is a kernel."""
    if not isinstance(kernel, Kernel):
        raise InputError(f"expected a kernel such as RBFKernel(), not {kernel!r}")


@dataclass
class _TwoPoints(Points):
    first: Points
    second: Points
    per_row = ("first", "second")

    @property
    def pair_cost(self) -> int:
        return self.first.pair_cost + self.second.pair_cost


class _Sums(_TwoPoints):
    def gram(self, other: Self) -> Floats:
        return self.first.gram(other.first) + self.second.gram(other.second)

    def expansion(self, coefficients: Floats) -> Expansion:
        first, second = self.first.expansion(coefficients), self.second.expansion(coefficients)
        return lambda points: first(points.first) + second(points.second)


class _Products(_TwoPoints):
    def gram(self, other: Self) -> Floats:
        return self.first.gram(other.first) * self.second.gram(other.second)


@dataclass
class _Multiples(Points):
    points: Points
    weight: float
    per_row = ("points",)

    def gram(self, other: Self) -> Floats:
        return self.weight * self.points.gram(other.points)

    @property
    def pair_cost(self) -> int:
        return self.points.pair_cost

    def expansion(self, coefficients: Floats) -> Expansion:
        evaluate = self.points.expansion(self.weight * coefficients)
        return lambda multiples: evaluate(multiples.points)
