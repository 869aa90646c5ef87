"""Table 1 of Malik and Ascher (doi:10.1101/2025.08.05.668681), measured afresh."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

import numpy as np
import polars as pl
from sklearn.model_selection import train_test_split

from qbiokernel.arrays import Bools, Floats
from qbiokernel.errors import InputError
from qbiokernel.evaluation.metrics import accuracy, mcc
from qbiokernel.evaluation.significance import Estimate, paired_test
from qbiokernel.evaluation.tuning import Choice, scores_for_costs
from qbiokernel.threads import map_threads
from qbiokernel.torsion.candidates import CANDIDATES
from qbiokernel.torsion.dataset import balanced_points

TEST_SHARE = 0.2
BASELINE = "rbf"  # every kernel is tested against it
MEASURES = ("accuracy", "accuracy_sd", "mcc", "mcc_sd")
PUBLISHED = {
    "linear": (0.7685, 0.0092, 0.537, 0.018),
    "rbf": (0.9627, 0.0040, 0.926, 0.008),
    "poly2": (0.9793, 0.0028, 0.959, 0.005),
    "quantum": (0.9797, 0.0022, 0.960, 0.004),
}


@dataclass(frozen=True)
class Trial:
    """One kernel on one split: what tuning chose, and its scores on the test rows."""

    choice: Choice
    accuracy: float
    mcc: float


@dataclass(frozen=True)
class Benchmark:
    """Each kernel's trials, on the same splits of `points` torsion pairs."""

    trials: dict[str, list[Trial]]
    points: int

    def accuracies(self, kernel: str) -> Floats:
        """Return a kernel's accuracy on each split."""
        return np.array([trial.accuracy for trial in self.trials[kernel]])

    def compare(self, kernel: str, other: str) -> Estimate:
        """Estimate the gain in accuracy over `other`, corrected for the splits' overlap."""
        return paired_test(self.accuracies(kernel), self.accuracies(other), TEST_SHARE)

    def rows(self) -> list[dict[str, Any]]:
        """Return each kernel's mean and SD, the paper's, and its gain over the RBF baseline."""
        rows = []
        for kernel, trials in self.trials.items():
            measured = *_spread(self.accuracies(kernel)), *_spread([t.mcc for t in trials])
            published = PUBLISHED.get(kernel, (np.nan,) * 4)
            gain = Estimate(np.nan, np.nan, np.nan, np.nan)
            if kernel != BASELINE and BASELINE in self.trials:
                gain = self.compare(kernel, BASELINE)
            rows.append(
                {"kernel": kernel, **dict(zip(MEASURES, measured, strict=True))}
                | {f"paper_{name}": value for name, value in zip(MEASURES, published, strict=True)}
                | {f"vs_rbf_{name}": value for name, value in asdict(gain).items()}
            )
        return rows

    def to_frame(self) -> pl.DataFrame:
        """Return `rows` as a table."""
        return pl.DataFrame(self.rows())

    def to_dict(self) -> dict[str, Any]:
        """Return `rows`, each with its splits and what tuning chose in them."""
        rows = self.rows()
        for row, trials in zip(rows, self.trials.values(), strict=True):
            row["splits"] = [
                {
                    "accuracy": t.accuracy,
                    "mcc": t.mcc,
                    "C": t.choice.C,
                    "kernel": str(t.choice.kernel),
                }
                for t in trials
            ]
        return {"points": self.points, "test_share": TEST_SHARE, "kernels": rows}


def run_split(kernel: str, radians: Floats, allowed: Bools, seed: int) -> Trial:
    """Hold out a stratified fifth, tune and train on the rest, and score the fifth."""
    X, X_test, y, y_test = train_test_split(
        radians, allowed, test_size=TEST_SHARE, stratify=allowed, random_state=seed
    )
    choice = CANDIDATES[kernel].tune(X, y, seed)
    classes, (scores,) = scores_for_costs(choice.kernel, [choice.C], X, y, X_test)
    return Trial(choice, accuracy(y_test, classes, scores), mcc(y_test, classes, scores))


def run_benchmark(
    mask: Bools | None = None,
    *,
    seeds: int = 10,
    kernels: Sequence[str] = tuple(CANDIDATES),
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Benchmark:
    """Draw the balanced points once, and run every kernel on the same `seeds` splits of them.

    Parameters
    ----------
    mask : array of bool, shape (360, 360), optional
        The allowed region, from `Density.allowed`; by default the shipped density's.
    seeds : int, default 10
    kernels : sequence of str
        Any of linear, rbf, poly2, quantum, fidelity and periodic.
    on_progress : function of (done, total), optional
    """
    if unknown := [kernel for kernel in kernels if kernel not in CANDIDATES]:
        raise InputError(f"there is no kernel {unknown[0]}: choose from {', '.join(CANDIDATES)}")
    if seeds < 1:
        raise InputError(f"seeds must be 1 or more, not {seeds}")
    radians, allowed = balanced_points(mask)
    trials: dict[str, list[Trial]] = {kernel: [] for kernel in kernels}
    tasks = list(product(range(seeds), trials))
    finished = map_threads(lambda task: run_split(task[1], radians, allowed, task[0]), tasks)
    for done, trial in enumerate(finished):
        trials[tasks[done][1]].append(trial)
        on_progress(done + 1, len(tasks))
    return Benchmark(trials, len(allowed))


def _spread(values: Sequence[float] | Floats) -> tuple[float, float]:
    return float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else np.nan
