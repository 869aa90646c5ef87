"""From a table's cells to the rows that a kernel compares, learnt from training rows alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from qbiokernel.arrays import Floats, Ints, Strings
from qbiokernel.kernels.points import Batch
from qbiokernel.storage import Stored
from qbiokernel.table.columns import Columns

MAX_CATEGORIES = 20  # of each text column; rarer values look alike
MAX_CATEGORY_CHARACTERS = 100
OFTEN_MISSING = 0.05  # from this share on, that a number is missing is itself a feature


def spelling_key(texts: pl.Series) -> pl.Series:
    """Return what is left of values without the slips of typing: Benign, benign. and 1.0.

    Codes of one or two letters keep their case, which tells Aa from aa.
    """
    plain = pl.first().str.normalize("NFKC").str.replace(r"^(-?\d+)[.,]0+$|^(.+)\.$", "${1}${2}")
    key = pl.when(plain.str.len_chars() > 2).then(plain.str.to_lowercase()).otherwise(plain)
    shorter = key.str.head(MAX_CATEGORY_CHARACTERS).str.replace("^No$|^NO$", "no")
    return texts.to_frame().select(shorter).to_series()


@dataclass
class Cells(Batch):
    """The features as the table has them, of shapes (n, columns). NaN and "" are missing."""

    numbers: Floats
    texts: Strings
    per_row = ("numbers", "texts")

    @classmethod
    def of(cls, frame: pl.DataFrame, columns: Columns) -> Self:
        """Take the features out of a frame that holds them."""
        numbers = np.array([frame[name].to_numpy() for name in columns.numbers], dtype=float)
        keys = [spelling_key(frame[name]).fill_null("").to_list() for name in columns.texts]
        texts = np.array(keys, dtype=str)
        return cls(numbers.reshape(-1, frame.height).T, texts.reshape(-1, frame.height).T)


@dataclass(frozen=True, eq=False)
class Preparation(Stored):
    """Filling, scaling, one-hot coding and reduction to principal components.

    Attributes
    ----------
    medians, deviations : arrays of shape (numbers,)
        A missing number takes its column's median, and all are divided by its standard deviation.
    flagged : array of int
        The columns of numbers that get a second feature, 1 where they are missing.
    categories : list of arrays
        Each text column's values that get a feature.
    means : array of shape (features,)
    axes : array of shape (features, components), optional
        The principal axes.
    spread : float
        Divides the result, so that its features have a mean variance of 1.
    """

    medians: Floats
    deviations: Floats
    flagged: Ints
    categories: list[Strings]
    means: Floats
    axes: Floats | None = None
    spread: float = 1.0

    @classmethod
    def learn(cls, cells: Cells) -> Self:
        """Learn all but the reduction from training rows."""
        missing = np.isnan(cells.numbers)
        medians = np.nanmedian(np.where(missing.all(axis=0), 0, cells.numbers), axis=0)
        filled = np.where(missing, medians, cells.numbers)
        ranges = np.ptp(filled, axis=0)
        ranges[ranges == 0] = np.inf  # a constant then stays 0, whatever new rows hold
        deviations = (filled / ranges).std(axis=0)  # dividing first keeps the squares in range
        unscaled = cls(
            medians=medians,
            deviations=ranges * np.where(deviations > 0, deviations, 1),
            flagged=np.flatnonzero(missing.mean(axis=0) >= OFTEN_MISSING),
            categories=[_commonest(column) for column in cells.texts.T],
            means=np.zeros(1),
        )
        X = unscaled(cells)
        return replace(unscaled, means=X.mean(axis=0), spread=_spread(X))

    def reduced(self, cells: Cells, components: int | None) -> Self:
        """Return a preparation that keeps the training rows' first principal components."""
        if components is None:
            return self
        X = self(cells)
        axes = np.zeros((X.shape[1], components))  # few rows may span fewer directions
        found = np.linalg.svd(X.T @ X if len(X) > X.shape[1] else X, full_matrices=False).Vh
        found = found[:components]
        # An axis's sign is arbitrary, and encodings depend on it: fix it by the largest entry.
        signs = np.sign(found[np.arange(len(found)), np.abs(found).argmax(axis=1)])
        axes[:, : len(found)] = found.T * signs
        return replace(self, axes=axes, spread=self.spread * _spread(X @ axes))

    def __call__(self, cells: Cells) -> Floats:
        """Return rows of shape (n, features), or (n, components)."""
        missing = np.isnan(cells.numbers)
        numbers = np.where(missing, 0, cells.numbers - self.medians) / self.deviations
        pairs = zip(cells.texts.T, self.categories, strict=True)
        one_hot = [column[:, None] == values for column, values in pairs]
        X = np.hstack([numbers, missing[:, self.flagged], *one_hot]) - self.means
        rows: Floats = (X if self.axes is None else X @ self.axes) / self.spread
        return rows


def _commonest(column: Strings) -> Strings:
    values, counts = np.unique(column, return_counts=True)
    return values[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]]


def _spread(X: Floats) -> float:
    return float(np.sqrt(X.var(axis=0).mean())) or 1.0
