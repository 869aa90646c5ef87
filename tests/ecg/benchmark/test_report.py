import numpy as np
import pytest

from qbiokernel.ecg.benchmark.report import Report


def test_runs_are_summarised_without_their_undefined_figures():
    report = Report("title", [])
    report.runs["split", "ours"] += [{"f1": 0.5, "pp": np.nan}, {"f1": 0.7, "pp": 0.9}]
    report.runs["split", "distance"].append({"auc": 0.8})
    ours, distance = report.to_frame().to_dicts()
    assert (ours["runs"], ours["f1"], ours["pp"]) == (2, 0.6, 0.9)
    assert ours["f1_sd"] == pytest.approx(np.sqrt(0.02))
    assert (distance["f1"], distance["auc"]) == (None, 0.8)
