"""A beat as the classifier's kernel sees it."""

from typing import Any

import numpy as np

from qbiokernel.ecg.features import FEATURES
from qbiokernel.ecg.result import Analysis
from qbiokernel.kernels import AngleDistanceKernel, ProjectedKernel
from qbiokernel.web.api.kernel import compare


def beat_qubits(analysis: Analysis, index: int) -> dict[str, Any]:
    """Return a beat's qubits beside the reference's, and the kernel between the two states."""
    kernel, names = analysis.model.classifier.kernel_, analysis.model.classifier_features
    assert isinstance(kernel, AngleDistanceKernel)
    features = analysis.features.take(slice(index, index + 1))
    row, reference = features.rows(names), kernel.reference_row()
    own, usual = ProjectedKernel(kernel.encoding).bloch_vectors(np.vstack([row, reference]))
    turn_deg = np.degrees(np.arccos(np.sum(own * usual, axis=1).clip(-1, 1)))
    return {
        "qubits": [
            {
                "feature": name,
                "meaning": FEATURES[name].meaning,
                "value": value,
                "bloch": own[qubit],
                "reference": usual[qubit],
                "turn_deg": turn_deg[qubit],
            }
            for qubit, (name, value) in enumerate(
                zip(names, features.columns(names)[0], strict=True)
            )
        ],
        "against_reference": compare(kernel, row, reference),
    }
