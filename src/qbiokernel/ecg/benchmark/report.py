"""The figures of a benchmark."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

Figures = dict[str, float]


@dataclass(frozen=True)
class Report:
    """Each run's figures, by protocol and model, and the settings that tuning chose.

    A figure with nothing to count, such as +P of a label never given, is left out of its mean.
    """

    title: str
    notes: list[str]
    runs: dict[tuple[str, str], list[Figures]] = field(default_factory=lambda: defaultdict(list))
    settings: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def summary(self) -> dict[str, dict[str, dict[str, tuple[float, float]]]]:
        """Return the mean and standard deviation by protocol, model and figure."""
        table: dict[str, dict[str, dict[str, tuple[float, float]]]] = defaultdict(dict)
        for (protocol, model), runs in self.runs.items():
            table[protocol][model] = {
                name: _mean_sd([run[name] for run in runs]) for name in runs[0]
            }
        return dict(table)

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each protocol and model, with every figure and its ``_sd``."""
        return pl.DataFrame(self._rows(), infer_schema_length=None)

    def to_dict(self) -> dict[str, Any]:
        """Return what ``--format json`` prints."""
        return {
            "title": self.title,
            "notes": self.notes,
            "results": self._rows(),
            "settings": dict(self.settings),
        }

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"protocol": protocol, "model": model, "runs": len(self.runs[protocol, model])}
            | {
                name + suffix: value
                for name, pair in figures.items()
                for suffix, value in zip(("", "_sd"), pair, strict=True)
            }
            for protocol, models in self.summary().items()
            for model, figures in models.items()
        ]


def _mean_sd(runs: list[float]) -> tuple[float, float]:
    values = [value for value in runs if not np.isnan(value)]
    mean = float(np.mean(values)) if values else np.nan
    return mean, float(np.std(values, ddof=1)) if len(values) > 1 else np.nan
