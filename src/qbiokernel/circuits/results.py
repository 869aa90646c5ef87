"""What a noise study finds, and what it would cost."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.circuits.kernel import Plan

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Outcome:
    """One arm under one condition. Each array has a value for each split.

    Attributes
    ----------
    exact_accuracy
        With the noise-free kernel, on the same splits.
    kernel_error
        The root mean square error of the kernel's values, over the exact ones' standard deviation.
    """

    sweep: str
    shots: int | None
    error_rate: float | None
    arm: str
    exact_accuracy: Floats
    accuracy: Floats
    C: Floats
    kernel_error: Floats

    @property
    def level(self) -> str:
        """What the sweep varies, as text."""
        if self.sweep == "shots":
            return f"{self.shots:,}" if self.shots else "∞"
        return "as calibrated" if self.error_rate is None else f"{100 * self.error_rate:g}%"

    @property
    def accuracy_sd(self) -> float:
        """The standard deviation over the splits; NaN for one split."""
        return float(self.accuracy.std(ddof=1)) if len(self.accuracy) > 1 else np.nan

    def row(self) -> dict[str, Any]:
        """Return the means over the splits, and the median C."""
        return {
            "sweep": self.sweep,
            "shots": self.shots,
            "error_rate": self.error_rate,
            "arm": self.arm,
            "accuracy": float(self.accuracy.mean()),
            "accuracy_sd": self.accuracy_sd,
            "exact_accuracy": float(self.exact_accuracy.mean()),
            "C": float(np.median(self.C)),
            "kernel_error": float(self.kernel_error.mean()),
            "repeats": len(self.accuracy),
        }


@dataclass(frozen=True)
class NoiseStudy:
    """The outcomes of all conditions and arms."""

    title: str
    training_rows: int
    test_rows: int
    outcomes: tuple[Outcome, ...]

    def standard_error(self, outcome: Outcome) -> float:
        """Return that of the mean accuracy: over the splits, or for one split over its rows."""
        splits, mean = len(outcome.accuracy), outcome.accuracy.mean()
        variance = outcome.accuracy_sd**2 if splits > 1 else mean * (1 - mean) / self.test_rows
        return float(np.sqrt(variance / splits))

    def sweeps(self) -> dict[str, dict[str, list[Outcome]]]:
        """Return the outcomes by sweep, then by arm, then in order of level."""
        sweeps: dict[str, dict[str, list[Outcome]]] = {}
        for outcome in self.outcomes:
            sweeps.setdefault(outcome.sweep, {}).setdefault(outcome.arm, []).append(outcome)
        return sweeps

    def to_frame(self) -> pl.DataFrame:
        """Return one row for each condition and arm."""
        import polars as pl

        rows = [outcome.row() for outcome in self.outcomes]
        return pl.DataFrame(rows, schema_overrides={"shots": pl.Int64, "error_rate": pl.Float64})

    def to_dict(self) -> dict[str, Any]:
        """Return the rows of `to_frame`, each with its accuracy on every split."""
        return {
            "title": self.title,
            "training_rows": self.training_rows,
            "test_rows": self.test_rows,
            "rows": [each.row() | {"accuracies": each.accuracy.tolist()} for each in self.outcomes],
        }


@dataclass(frozen=True)
class StudyPlan:
    """For each sweep, how many times it measures the kernel, and the circuits of the first."""

    sweeps: dict[str, tuple[int, Plan]]

    @property
    def simulated(self) -> int:
        """The circuits, over all runs, that are not worked out in closed form."""
        return sum(row["runs"] * row["circuits"] for row in self.to_dict()["rows"] if row["depth"])

    def to_frame(self) -> pl.DataFrame:
        """Return one row for each sweep and test."""
        import polars as pl

        return pl.DataFrame(self.to_dict()["rows"])

    def to_dict(self) -> dict[str, Any]:
        """Return the rows of `to_frame`. `circuits` counts those of one run."""
        sizes = ("circuits", "qubits", "depth", "two_qubit_gates")
        rows = [
            {"sweep": name, "test": cost.test, "runs": runs} | {k: getattr(cost, k) for k in sizes}
            for name, (runs, plan) in self.sweeps.items()
            for cost in plan.costs
        ]
        return {"rows": rows}
