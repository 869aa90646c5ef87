"""From an ECG recording to labelled beats. For research; not a medical device."""

from pathlib import Path
from typing import TYPE_CHECKING

from qbiokernel.lazy import lazy_exports

if TYPE_CHECKING:
    from qbiokernel.ecg.analysis import analyze
    from qbiokernel.ecg.annotation_file import write_annotations
    from qbiokernel.ecg.beats import LABELS, Beats
    from qbiokernel.ecg.errors import LeadNeededError, NotAnEcgError, SamplingRateNeededError
    from qbiokernel.ecg.formats import read_recording
    from qbiokernel.ecg.model import BeatModel, load_model
    from qbiokernel.ecg.plots import report_figure
    from qbiokernel.ecg.recording import Lead, Recording
    from qbiokernel.ecg.result import Analysis

EXAMPLE = Path(__file__).with_name("data") / "example.edf"

__all__ = [
    "EXAMPLE",
    "LABELS",
    "Analysis",
    "BeatModel",
    "Beats",
    "Lead",
    "LeadNeededError",
    "NotAnEcgError",
    "Recording",
    "SamplingRateNeededError",
    "analyze",
    "load_model",
    "read_recording",
    "report_figure",
    "write_annotations",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "analysis": ["analyze"],
        "annotation_file": ["write_annotations"],
        "beats": ["LABELS", "Beats"],
        "errors": ["LeadNeededError", "NotAnEcgError", "SamplingRateNeededError"],
        "formats": ["read_recording"],
        "model": ["BeatModel", "load_model"],
        "plots": ["report_figure"],
        "recording": ["Lead", "Recording"],
        "result": ["Analysis"],
    },
)
