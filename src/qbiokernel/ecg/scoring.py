"""Matching detected beats with reference beats, and the figures of ANSI/AAMI EC57."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from qbiokernel.arrays import Ints, Strings

CLASSES = ("N", "S", "V", "F", "Q")
NO_BEAT = ""  # the reference label of a false detection, and our label of a missed beat
MATCH_WINDOW_S = 0.15  # EC57

_OUTCOMES = (*CLASSES, NO_BEAT)
# EC57 neither credits nor faults a V on a fusion or unclassifiable beat, or an S on the latter.
_FORGIVEN = {"V": ("F", "Q"), "S": ("Q",)}


def match_beats(reference: Ints, detected: Ints, fs: float) -> tuple[Ints, Ints]:
    """Return the indices of the pairs that are each other's nearest, and within 150 ms.

    Both sets of positions are ascending, in samples at `fs`.
    """
    if len(reference) == 0 or len(detected) == 0:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    partner = _nearest(detected, reference)
    mutual = _nearest(reference, detected)[partner] == np.arange(len(reference))
    paired = mutual & (np.abs(detected[partner] - reference) <= MATCH_WINDOW_S * fs)
    return np.flatnonzero(paired), partner[paired]


@dataclass(frozen=True)
class Confusion:
    """Counts of beats by reference label (rows) and given label (columns).

    Both run through `CLASSES`. A last row holds the false detections and a last column the missed
    beats. A ratio with nothing to count is NaN.
    """

    counts: Ints

    @classmethod
    def of(cls, truth: Strings, given: Strings, missed: Strings | None = None) -> Self:
        """Count labels `given` to beats labelled `truth`, and the labels of beats `missed`."""
        counts = np.zeros((len(_OUTCOMES), len(_OUTCOMES)), np.int64)
        np.add.at(counts, (_codes(truth), _codes(given)), 1)
        if missed is not None:
            np.add.at(counts[:, -1], _codes(missed), 1)
        return cls(counts)

    def sensitivity(self, label: str) -> float:
        """Return Se: the share of the reference beats of a class that were given its label."""
        hits, actual, _ = self._tally(label)
        return _ratio(hits, actual)

    def predictivity(self, label: str, *, ec57: bool = False) -> float:
        """Return +P: the share of the beats given a label that are of its class.

        Every wrong label counts, unless `ec57` asks for that standard's exemptions.
        """
        hits, _, called = self._tally(label, ec57)
        return _ratio(hits, called)

    def f1(self, label: str, *, ec57: bool = False) -> float:
        """Return the harmonic mean of `sensitivity` and `predictivity`."""
        hits, actual, called = self._tally(label, ec57)
        return _ratio(2 * hits, actual + called)

    def accuracy(self) -> float:
        """Return the share labelled rightly. Missed beats and false detections are errors."""
        return _ratio(np.trace(self.counts), self.counts.sum())

    def macro_f1(self) -> float:
        """Return the mean F1 of those of N, S, V and F that the reference has."""
        return float(np.mean([self.f1(label) for label in "NSVF" if self._tally(label)[1]]))

    def abnormal_macro_f1(self) -> float:
        """Return the mean F1 of two classes: N, and all the others as one."""
        abnormal = slice(1, len(CLASSES))
        either = self.counts[abnormal].sum() + self.counts[:, abnormal].sum()
        return (self.f1("N") + _ratio(2 * self.counts[abnormal, abnormal].sum(), either)) / 2

    def _tally(self, label: str, ec57: bool = False) -> tuple[int, int, int]:
        """Return the beats of a class labelled rightly, all its beats, and all given its label."""
        code = CLASSES.index(label)
        forgiven = [CLASSES.index(other) for other in _FORGIVEN.get(label, ()) if ec57]
        called = self.counts[:, code].sum() - self.counts[forgiven, code].sum()
        return self.counts[code, code], self.counts[code].sum(), called


def _codes(labels: Strings) -> Ints:
    codes: Ints = (labels[:, None] == np.array(_OUTCOMES)).argmax(axis=1)
    return codes


def _nearest(candidates: Ints, positions: Ints) -> Ints:
    return np.searchsorted((candidates[1:] + candidates[:-1]) / 2, positions)


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan
