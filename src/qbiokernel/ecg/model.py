"""A trained beat model: a classifier, a one-class detector, and the file that holds them."""

from copy import copy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from qbiokernel import storage
from qbiokernel.arrays import Bools, Floats, Ints, Strings
from qbiokernel.ecg.explanation import Norms, Reason
from qbiokernel.ecg.features import NAMES, BeatFeatures
from qbiokernel.ecg.neighbours import step
from qbiokernel.ecg.scoring import CLASSES
from qbiokernel.errors import InputError
from qbiokernel.kernels.angle_distance import AngleDistanceKernel
from qbiokernel.outputs import PathLike
from qbiokernel.svm.models import Classifier, Detector
from qbiokernel.threads import slices

KIND = "beat model"
SHIPPED = Path(__file__).with_name("data") / "beats.model"
_BEATS_AT_A_TIME = 16_384


@dataclass(frozen=True)
class BeatLabels:
    """What a model says of some beats. Every attribute has shape (beats,).

    Attributes
    ----------
    label : N, S, V, F or Q.
    confidence : how often such a label was right on patients left out of training.
    anomaly : about −1 for a typical beat, and higher for a more unusual one.
    flagged : whether `anomaly` is above 0.
    angle_deg : the angle, at the kernel's reference state, from a typical ventricular beat.
    gap : ρ, the distance from the reference state.
    irregular : whether the beat lies in a stretch of irregular rhythm.
    """

    label: Strings
    confidence: Floats
    anomaly: Floats
    flagged: Bools
    angle_deg: Floats
    gap: Floats
    irregular: Bools


@dataclass(frozen=True, eq=False)
class BeatModel(storage.Stored):
    """Labels beats and scores them for anomaly. `ecg train` makes one.

    Attributes
    ----------
    classifier, detector
        On the angle–distance kernel. Each names its features in ``feature_names_in_``.
    calibration : ndarray of shape (classes, 2)
        For each label, the slope and intercept from its margin to the log odds that it is right.
    typical_score, flagging_score : float
        The detector's scores that become an anomaly of −1 and of 0.
    landmark : ndarray of shape (1, features)
        The typical ventricular beat, from which angles are measured.
    norms : Norms
    training_data, credit : str
    """

    classifier: Classifier
    detector: Detector
    calibration: Floats
    typical_score: float
    flagging_score: float
    landmark: Floats
    norms: Norms
    training_data: str = ""
    credit: str = ""

    def __post_init__(self) -> None:
        used = {*self.classifier_features, *self.detector_features, *self.norms.names}
        if unknown := sorted(used - set(NAMES)):
            raise InputError(f"this model needs the feature {unknown[0]}: upgrade qbiokernel")
        if not (
            isinstance(self.classifier.kernel_, AngleDistanceKernel)
            and set(self.classifier.classes_) <= set(CLASSES)
            and self.calibration.shape == (len(self.classifier.classes_), 2)
            and self.norms.usual.shape == self.norms.spread.shape == (len(self.norms.names),)
            and self.typical_score > self.flagging_score
        ):
            raise InputError("the beat model is damaged: train it again")

    def try_out(self) -> None:
        features = BeatFeatures(np.zeros((1, len(NAMES)), np.float32), np.zeros(1, bool))
        labels = self.label(features)
        if not np.isfinite([labels.confidence, labels.anomaly, labels.angle_deg]).all():
            raise ValueError("its numbers are not finite")
        self.explain(features, np.zeros(1, np.intp))

    @property
    def classifier_features(self) -> list[str]:
        """The features that the classifier encodes, one on each qubit."""
        return self.classifier.feature_names_in_ or []

    @property
    def detector_features(self) -> list[str]:
        """The features that the detector encodes, one on each qubit."""
        return self.detector.feature_names_in_ or []

    def label(self, features: BeatFeatures) -> BeatLabels:
        """Label and score beats."""
        rows = features.rows(self.classifier_features)
        margins = class_margins(self.classifier, rows)
        winner = margins.argmax(axis=1)
        slope, intercept = self.calibration[winner].T
        scores = self.detector.decision_function(features.rows(self.detector_features))
        anomaly = (self.flagging_score - scores) / (self.typical_score - self.flagging_score)
        places = [self._place(rows[part]) for part in slices(len(rows), _BEATS_AT_A_TIME)]
        angle_deg, gap = np.hstack(places)
        return BeatLabels(
            label=self.classifier.classes_[winner],
            confidence=step(slope * margins.max(axis=1) + intercept, 0, 1),
            anomaly=anomaly,
            flagged=anomaly > 0,
            angle_deg=angle_deg,
            gap=gap,
            irregular=features.irregular,
        )

    def explain(self, features: BeatFeatures, beats: Ints) -> list[list[Reason]]:
        """Return, for each of the `beats`, the features that set it apart, the strongest first."""
        return self.norms.explain(features.take(beats))

    def reasons(self, features: BeatFeatures, beats: Ints) -> list[str]:
        """Return `explain` as phrases, such as "early, wider QRS"."""
        return [", ".join(reason.text for reason in each) for each in self.explain(features, beats)]

    def save(self, path: PathLike) -> None:
        """Write the model, whose support vectors are the features of some training beats."""
        storage.write(path, KIND, {"model": self})

    def _place(self, rows: Floats) -> Floats:
        """Return the angles and the gaps, of shape (2, beats)."""
        kernel = copy(self.classifier.kernel_).set_params(angle="reference")
        assert isinstance(kernel, AngleDistanceKernel)
        points = kernel.embed(rows)
        cosines = kernel.embed(self.landmark).cosine(points)[0]
        return np.array([np.degrees(np.arccos(cosines)), points.radius])


def class_margins(classifier: Classifier, rows: Floats) -> Floats:
    """Return each class's margin against its strongest rival, of shape (rows, classes)."""
    evidence = classifier.evidence(rows)
    return np.outer(evidence, [-1.0, 1.0]) if evidence.ndim == 1 else 2 * evidence


def load_model(path: PathLike | None = None) -> BeatModel:
    """Read a file that `ecg train` wrote, or by default the shipped model."""
    if path is None:
        return _shipped()
    model = storage.read(path, KIND).get("model")
    if not isinstance(model, BeatModel):
        raise InputError(f"{path} is damaged: it holds no beat model")
    return model


@cache
def _shipped() -> BeatModel:
    return load_model(SHIPPED)
