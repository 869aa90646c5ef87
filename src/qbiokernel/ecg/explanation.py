"""Saying which features set a beat apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from qbiokernel.arrays import Floats, Strings
from qbiokernel.ecg.features import FEATURES, BeatFeatures
from qbiokernel.storage import Stored

MOST_REASONS = 3
NOTABLE = 2.0  # standard deviations; a lesser departure is named only if it is a beat's largest
_LEAST_SPREAD = 0.05


@dataclass(frozen=True)
class Reason:
    """One way in which a beat departs from normal beats.

    `value` and `usual` are in the feature's own terms, and `deviation` in standard deviations.
    """

    feature: str
    text: str
    value: float
    usual: float
    deviation: float


@dataclass(frozen=True, eq=False)
class Norms(Stored):
    """The median and standard deviation of some features among the normal training beats."""

    names: list[str]
    usual: Floats
    spread: Floats

    @classmethod
    def of(cls, normal: BeatFeatures, names: list[str]) -> Self:
        values = normal.columns(names)
        return cls(names, np.median(values, axis=0), values.std(axis=0).clip(_LEAST_SPREAD))

    def explain(self, features: BeatFeatures) -> list[list[Reason]]:
        """Return for each beat up to three reasons, the strongest first."""
        values = features.columns(self.names)
        deviations = (values - self.usual) / self.spread
        low, high = np.array([(FEATURES[name].low, FEATURES[name].high) for name in self.names]).T
        texts: Strings = np.choose(deviations > 0, [low, high])
        strength = np.abs(deviations) * (texts != "")
        ranked = np.argsort(-strength)[:, :MOST_REASONS]
        is_named = np.take_along_axis(strength, ranked, axis=1) > [0, NOTABLE, NOTABLE]
        return [
            [
                Reason(
                    self.names[k],
                    str(texts[beat, k]),
                    float(values[beat, k]),
                    float(self.usual[k]),
                    float(deviations[beat, k]),
                )
                for k in ranked[beat, is_named[beat]].tolist()
            ]
            for beat in range(len(values))
        ]
