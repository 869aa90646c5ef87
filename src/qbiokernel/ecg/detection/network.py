"""The two small networks that tell a beat from any other bump."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from qbiokernel import storage
from qbiokernel.arrays import Floats
from qbiokernel.ecg.detection.candidates import Candidates, appearance
from qbiokernel.ecg.detection.context import context
from qbiokernel.outputs import PathLike

SHIPPED = Path(__file__).parents[1] / "data" / "qrs.weights"
_KIND = "QRS detector"
HOPELESS = -5.0  # log odds below which a bump gets no second look


@dataclass(frozen=True)
class Network:
    """A perceptron with rectified hidden layers. Each layer's last row is its bias."""

    layers: tuple[Floats, ...]

    def __call__(self, rows: Floats) -> Floats:
        """Return the log odds that each row describes a beat."""
        for depth, layer in enumerate(self.layers):
            if depth:
                np.maximum(rows, 0, out=rows)
            rows = rows @ layer[:-1]
            rows += layer[-1]
        return rows[:, 0]


@dataclass(frozen=True)
class Judges:
    """One network judges each bump by its appearance, and another by its context."""

    by_appearance: Network
    by_context: Network

    def __call__(self, found: Candidates) -> tuple[Floats, Floats]:
        """Return the log odds that each bump is a beat: at first sight, and in its context."""
        first = self.by_appearance(appearance(found))
        final = first.copy()
        if (chosen := np.flatnonzero(first > HOPELESS)).size:
            final[chosen] = self.by_context(context(found, chosen, first[chosen]))
        return first, final


def save_judges(judges: Judges, path: PathLike, about: dict[str, list[str]]) -> None:
    """Write both networks, with a note `about` their training."""
    layers = {name: list(network.layers) for name, network in vars(judges).items()}
    storage.write(path, _KIND, {"layers": layers, "about": about})


@cache
def shipped_judges() -> Judges:
    """Return the networks that come with the package."""
    layers = storage.read(SHIPPED, _KIND)["layers"]
    return Judges(**{name: Network(tuple(arrays)) for name, arrays in layers.items()})
