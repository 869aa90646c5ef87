"""What the analysis of a recording gives."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, time
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from qbiokernel.arrays import Array, Floats, Ints
from qbiokernel.ecg import waveforms
from qbiokernel.ecg.beats import Beats
from qbiokernel.ecg.features import BeatFeatures
from qbiokernel.ecg.model import BeatModel
from qbiokernel.ecg.recording import Lead
from qbiokernel.ecg.summary import Summary, irregular_spans, summarize
from qbiokernel.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from qbiokernel.ecg.explanation import Reason

NOTICE = "For research only. This is not a medical device, and its labels are no diagnosis."
POOR_SIGNAL = "poor signal"
_DECIMALS = 4


@dataclass(frozen=True)
class Analysis:
    """A recording's beats, labelled and scored.

    Attributes
    ----------
    source : str
        What the recording is called.
    lead : Lead
        The signal that was analysed.
    lead_names : tuple of str
        All the recording's signals.
    start : datetime, time or None
        When the recording began, as far as it says.
    beats : Beats
    unreadable_s : ndarray of shape (spans, 2)
        The start and the stop of each missing, flat, clipped or noisy stretch.
    """

    source: str
    lead: Lead = field(repr=False)
    lead_names: tuple[str, ...]
    start: datetime | time | None
    beats: Beats = field(repr=False)
    unreadable_s: Floats = field(repr=False)
    features: BeatFeatures = field(repr=False)
    model: BeatModel = field(repr=False)

    @cached_property
    def summary(self) -> Summary:
        """The figures of a Holter report."""
        return summarize(self.beats, self.unreadable_s, self.lead.duration_s, self.start)

    @property
    def irregular_s(self) -> Floats:
        """The start and the stop of each stretch of irregular rhythm."""
        return irregular_spans(self.beats)

    @cached_property
    def reasons(self) -> list[str]:
        """What sets each beat apart, in words; empty for a normal beat that is not flagged."""
        reasons = np.full(len(self.beats), "", object)
        odd = np.flatnonzero(self.beats.flagged | (self.beats.label != "N"))
        reasons[odd] = self.model.reasons(self.features, odd)
        reasons[self.beats.confidence == 0] = POOR_SIGNAL
        return list(reasons)

    def most_unusual(self, count: int = 10) -> Ints:
        """Return the indices of the flagged beats with the highest anomaly, highest first."""
        flagged = np.flatnonzero(self.beats.flagged)
        return flagged[np.argsort(-self.beats.anomaly[flagged], kind="stable")[:count]]

    def explain(self, index: int) -> list[Reason]:
        """Return the features that set a beat apart, the strongest first."""
        if self.beats.confidence[self._checked(index)] == 0:
            return []
        return self.model.explain(self.features, np.array([index]))[0]

    def overlay(self, index: int) -> waveforms.Overlay:
        """Return a beat's waveform beside that of the patient's normal beat."""
        return waveforms.overlay(self.lead, self.beats, self._checked(index))

    def trace(self, start_s: float, stop_s: float, max_points: int = 4000) -> waveforms.Trace:
        """Return a stretch of the analysed lead, thinned if it has over `max_points` samples."""
        return waveforms.trace(self.lead, start_s, stop_s, max_points)

    def in_memory(self) -> Analysis:
        """Return a copy that holds the lead's samples, so that its files may be deleted."""
        return replace(self, lead=self.lead.in_memory())

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each beat, as ``--format csv`` prints it."""
        import polars as pl

        frame = pl.DataFrame(self._columns() | {"reason": self.reasons}, nan_to_null=True)
        return frame.select(pl.lit(self.source).alias("source"), pl.all())

    def to_dict(self, *, beats: bool = True) -> dict[str, Any]:
        """Return what ``--format json`` prints, or that less its long list of `beats`."""
        content = {
            "source": self.source,
            "notice": NOTICE,
            "lead": self.lead.name,
            "leads": list(self.lead_names),
            "unit": self.lead.unit,
            "fs": self.lead.fs,
            "duration_s": self.lead.duration_s,
            "start": None if self.start is None else self.start.isoformat(),
            "summary": asdict(self.summary),
            "unreadable": self.unreadable_s.round(_DECIMALS).tolist(),
            "irregular": self.irregular_s.round(_DECIMALS).tolist(),
            "most_unusual": self._records(self.most_unusual()),
        }
        return content | ({"beats": self._records(np.arange(len(self.beats)))} if beats else {})

    def _columns(self) -> dict[str, Array]:
        return {
            name: column.astype(float).round(_DECIMALS) if column.dtype.kind == "f" else column
            for name, column in vars(self.beats).items()
        }

    def _records(self, indices: Ints) -> list[dict[str, Any]]:
        columns = {"index": indices.tolist()}
        columns |= {name: column[indices].tolist() for name, column in self._columns().items()}
        columns["rr_s"] = [None if rr_s != rr_s else rr_s for rr_s in columns["rr_s"]]
        columns["reason"] = [self.reasons[index] for index in columns["index"]]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _checked(self, index: int) -> int:
        if not 0 <= index < len(self.beats):
            raise InputError(f"there is no beat {index}: they run from 0 to {len(self.beats) - 1}")
        return index
