"""A circuit for many rows at once: the same gates for all, and each row's own angles.

A device then compiles one circuit for a whole Gram matrix, and only numbers change.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from qbiokernel.arrays import Floats

GateName = Literal["h", "cx", "ry", "rz"]


class Gate(NamedTuple):
    """One gate. A rotation's angle is a number, or an array with one for each row."""

    name: GateName
    qubits: tuple[int, ...]
    angle: Floats | float | None = None

    @property
    def varies(self) -> bool:
        """Whether the gate depends on the row."""
        return isinstance(self.angle, np.ndarray)


@dataclass(frozen=True)
class Preparation:
    """Gates that take |0…0⟩ to each row's state, once multiplied by e^{i·phase}, of shape (n,)."""

    qubits: int
    gates: list[Gate]
    phase: Floats

    def angles(self) -> Floats:
        """Return the angles of the gates that vary and, last, the phase: (n, such gates + 1)."""
        varying = [np.asarray(gate.angle) for gate in self.gates if gate.varies]
        return np.column_stack([*varying, self.phase])

    def outline(self) -> str:
        """Return a text that is equal for preparations that differ only in `angles`."""
        steps = (
            f"{gate.name} {gate.qubits} {'θ' if gate.varies else format(gate.angle or 0, '.9f')}"
            for gate in self.gates
        )
        return f"{self.qubits}: {'; '.join(steps)}"
