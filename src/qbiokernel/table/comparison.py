"""The result of a comparison: each fold's scores, their intervals, and the answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from qbiokernel.arrays import Floats
from qbiokernel.evaluation.significance import Estimate, corrected_mean
from qbiokernel.table.candidates import FAMILIES, UNENTANGLED
from qbiokernel.table.columns import Columns

METRIC_TITLES = {"accuracy": "accuracy", "mcc": "MCC", "macro_f1": "macro-F1", "auc": "AUC"}
BEST_CLASSICAL, BEST_QUANTUM = "best classical", "best quantum"
SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` found.

    Attributes
    ----------
    scores : polars.DataFrame
        A row for each kernel and outer fold. The kernels "best classical" and "best quantum"
        repeat the rows of the kernel, named in ``chosen``, that won each fold's inner search.
    source : str
    columns : Columns
    class_sizes : dict
    metric : str
        What was tuned and tested.
    folds : int
    notes : list of str
        What was left out or sampled.
    """

    scores: pl.DataFrame
    source: str
    columns: Columns
    class_sizes: dict[str, int]
    metric: str
    folds: int
    notes: list[str]

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]], *fields: Any) -> Self:
        """Take the single kernels' rows, and add each family's best by the inner score alone."""
        singles = pl.DataFrame(rows).with_columns(chosen=pl.col("kernel"))
        wins = pl.int_range(pl.len()) == pl.col("inner_score").arg_max()
        parts = []
        for family in ("classical", "quantum"):
            members = singles.filter(pl.col("kernel").is_in(FAMILIES[family]))
            parts += members.partition_by("kernel")
            winners = members.filter(wins.over("repeat", "fold"))
            parts.append(winners.with_columns(kernel=pl.lit(f"best {family}")))
        return cls(pl.concat(parts), *fields)

    @property
    def kernels(self) -> list[str]:
        """The names in the column ``kernel``."""
        return self.scores["kernel"].unique(maintain_order=True).to_list()

    def fold_scores(self, kernel: str, metric: str) -> Floats:
        """Return a score for each fold. AUC is NaN where groups left a fold with one class."""
        return self.scores.filter(kernel=kernel)[metric].to_numpy()

    def estimate(self, kernel: str, metric: str) -> Estimate:
        """Return a mean score with its corrected 95% interval, cut to the metric's range."""
        found = self._corrected(self.fold_scores(kernel, metric))
        return replace(found, low=max(found.low, -(metric == "mcc")), high=min(found.high, 1.0))

    @property
    def difference(self) -> Estimate:
        """The corrected paired test of the best quantum kernel minus the best classical one."""
        quantum, classical = (
            self.fold_scores(kernel, self.metric) for kernel in (BEST_QUANTUM, BEST_CLASSICAL)
        )
        return self._corrected(quantum - classical)

    @property
    def has_signal(self) -> bool:
        """Whether either family's interval of AUC lies above chance."""
        return any(self.estimate(k, "auc").low > 0.5 for k in (BEST_CLASSICAL, BEST_QUANTUM))

    @property
    def verdict(self) -> str:
        """One of "quantum", "classical", "no difference" and "no signal"."""
        if not self.has_signal:
            return "no signal"
        if not self.difference.p_value < SIGNIFICANCE:
            return "no difference"
        return "quantum" if self.difference.mean > 0 else "classical"

    def choices(self, best: str) -> dict[str, int]:
        """Count the folds in which each kernel was its family's best, commonest first."""
        return dict(Counter(self.scores.filter(kernel=best)["chosen"]).most_common())

    @property
    def answer(self) -> str:
        """Whether a quantum kernel helps, in one sentence."""
        metric = "auc" if self.verdict == "no signal" else self.metric
        quantum, classical = (self.estimate(k, metric).mean for k in (BEST_QUANTUM, BEST_CLASSICAL))
        figures = f"{METRIC_TITLES[metric]} {quantum:.3f} against {classical:.3f}"
        if self.verdict == "no signal":
            return (
                "No signal: neither the best quantum kernel nor the best classical one predicts "
                f"{self.columns.label} clearly better than chance ({figures})."
            )
        p = self.difference.p_value
        figures += ", p < 0.001" if p < 0.001 else f", p = {p:.2g}"
        if self.verdict == "classical":
            return f"No: the best quantum kernel is worse than the best classical one ({figures})."
        chosen = self.choices(BEST_QUANTUM)
        unentangled = [name for name in chosen if name in UNENTANGLED]
        if 2 * sum(chosen[name] for name in unentangled) >= sum(chosen.values()):
            kind = f"{unentangled[0]}, is unentangled and cheap to compute classically"
        else:
            name = next(name for name in chosen if name not in UNENTANGLED)
            kind = f"{name}, is entangled but small enough to simulate classically"
        if self.verdict == "quantum":
            opening = "Yes: the best quantum kernel beats the best classical one"
        else:
            opening = "No: the best quantum and classical kernels do not clearly differ"
        return f"{opening} ({figures}), and the quantum winner, {kind}."

    def to_frame(self) -> pl.DataFrame:
        """Return `scores`."""
        return self.scores

    def to_dict(self) -> dict[str, Any]:
        """Return the answer and all that it rests on."""

        def interval(kernel: str, metric: str) -> dict[str, float]:
            found = self.estimate(kernel, metric)
            return {"mean": found.mean, "low": found.low, "high": found.high}

        return {
            "source": self.source,
            "answer": self.answer,
            "verdict": self.verdict,
            "metric": self.metric,
            "difference": asdict(self.difference),
            "kernels": {k: {m: interval(k, m) for m in METRIC_TITLES} for k in self.kernels},
            "classes": self.class_sizes,
            "columns": asdict(self.columns),
            "notes": self.notes,
            "folds": self.scores.to_dicts(),
        }

    def _corrected(self, scores: Floats) -> Estimate:
        known = scores[~np.isnan(scores)]
        return corrected_mean(known if len(known) else [np.nan], test_share=1 / self.folds)
