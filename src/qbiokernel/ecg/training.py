"""Training a beat model on annotated records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold

from qbiokernel.arrays import Array, Floats, Ints, Strings
from qbiokernel.ecg.datasets import Progress, silent
from qbiokernel.ecg.examples import Examples, Record, credit_for, read_examples
from qbiokernel.ecg.explanation import Norms
from qbiokernel.ecg.features import BeatFeatures
from qbiokernel.ecg.model import BeatModel, class_margins
from qbiokernel.ecg.scoring import CLASSES, NO_BEAT
from qbiokernel.errors import InputError
from qbiokernel.kernels.angle_distance import AngleDistanceKernel
from qbiokernel.kernels.qubits import QubitEncoding
from qbiokernel.svm.estimators import KernelOneClassSVM, KernelSVC
from qbiokernel.svm.models import Classifier, Detector

# The features and settings were chosen by leaving patients out of DS1, svdb and the paced records.
CLASSIFIER_FEATURES = [
    *("timing", "previous_timing", "next_timing", "family_shape", "st_t", "qrs_bluntness"),
    *("qrs_width", "relative_width", "p_change", "p_steadiness", "pacing"),
]
CLASSIFIER_KERNEL = AngleDistanceKernel(QubitEncoding(0.1), gamma=0.03, normal_label="N")
COST = 8.0
DETECTOR_FEATURES = ["timing", "pause", "pace", "shape", "st_t", "p_wave"]
# A larger γ isolates the beats nearest the reference, which are few, and flags them.
DETECTOR_KERNEL = AngleDistanceKernel(QubitEncoding(0.25), gamma=0.02)
NU = 0.3  # a large ν ranks best; the flag is set apart from it, at FLAGGED_SHARE
FLAGGED_SHARE = 0.02  # of the normal training beats

SAMPLE_BEATS = 6000  # twice as many double the time to label, and add 0.001 to V's F1
DETECTOR_BEATS = 600
MIN_BEATS = 10  # normal, and abnormal

_ABNORMAL_WEIGHT = 2.2
_LEAST_ABNORMAL = 0.08  # of the sample, if there are enough: a Holter may hold one in a thousand
_PACED_WEIGHT = 4  # paced patients are few, and every class looks different in them
_FUSION_WEIGHT = 2  # fusion beats lie between N and V, and at their own share would never win
_PLENTY = 150  # beats of one class in one record, beyond which each counts for less
_CALIBRATION_FOLDS = 5


@dataclass(frozen=True)
class Sample:
    """Training beats. `chance` is proportional to each one's chance of having been drawn."""

    features: BeatFeatures
    labels: Strings
    patients: Strings
    chance: Floats


def train_model(
    records: Sequence[Record],
    *,
    lead: str | int | None = None,
    annotator: str = "atr",
    seed: int = 0,
    progress: Progress = silent,
) -> BeatModel:
    """Fit a model to the records that `find_records` gave, on `lead` or on their best two leads."""
    examples = []
    for done, record in enumerate(records):
        progress(done, len(records))
        examples += read_examples(record, lead=lead, annotator=annotator, second_lead=True)
    model = fit_model(examples, seed)
    return replace(model, training_data=_census(examples), credit=credit_for(records))


def fit_model(examples: Sequence[Examples], seed: int = 0) -> BeatModel:
    """Fit the classifier and the detector to a sample of the beats."""
    sample = draw_sample(examples, seed)
    rows, labels = sample.features.rows(CLASSIFIER_FEATURES), sample.labels
    classifier = replace(_fit_classifier(rows, labels), feature_names_in_=CLASSIFIER_FEATURES)
    normal = sample.features.take(labels == "N")
    normal_rows = normal.rows(DETECTOR_FEATURES)
    detector: Detector = (
        KernelOneClassSVM(DETECTOR_KERNEL, NU).fit(normal_rows[:DETECTOR_BEATS]).model_
    )
    flagging, typical = np.quantile(detector.decision_function(normal_rows), [FLAGGED_SHARE, 0.5])
    return BeatModel(
        classifier=classifier,
        detector=replace(detector, feature_names_in_=DETECTOR_FEATURES),
        calibration=_calibration(sample, rows, classifier.classes_),
        typical_score=float(max(typical, flagging + 1e-6)),
        flagging_score=float(flagging),
        landmark=np.median(rows[labels == "V" if "V" in labels else labels != "N"], 0)[None],
        norms=Norms.of(normal, list(dict.fromkeys(CLASSIFIER_FEATURES + DETECTOR_FEATURES))),
    )


def draw_sample(examples: Sequence[Examples], seed: int, size: int = SAMPLE_BEATS) -> Sample:
    """Draw up to `size` beats, in random order, so that no one patient's ectopy dominates."""
    chance = np.concatenate([_chances(each) for each in examples])
    labels = np.concatenate([each.labels for each in examples])
    if abnormal_chance := chance[labels != "N"].sum():
        chance[labels != "N"] *= max(1, _LEAST_ABNORMAL * chance.sum() / abnormal_chance)
    usable = np.flatnonzero(chance)
    # Exponential clocks, each at its beat's rate: the first to ring are a weighted sample.
    clocks = np.random.default_rng(seed).exponential(1 / chance[usable])
    drawn = usable[np.argsort(clocks)[:size]]
    labels = labels[drawn]
    normal, abnormal = np.count_nonzero(labels == "N"), np.count_nonzero(labels != "N")
    if min(normal, abnormal) < MIN_BEATS:
        raise InputError(
            f"training needs at least {MIN_BEATS} normal and {MIN_BEATS} abnormal beats, and has "
            f"{normal} and {abnormal}: add records with ectopic beats, such as mitdb"
        )
    patients = np.repeat([e.record.patient for e in examples], [len(e.labels) for e in examples])
    features = BeatFeatures.concatenate([each.features for each in examples])
    return Sample(features.take(drawn), labels, patients[drawn], chance[drawn])


def patient_folds(labels: Array, patients: Array, count: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Return folds that keep each patient whole, less those with one class to train on.

    If that leaves none, as with a single patient, the rows are split at random.
    """

    def usable(folds: Iterable[tuple[Ints, Ints]]) -> list[tuple[Ints, Ints]]:
        return [(train, test) for train, test in folds if len(np.unique(labels[train])) > 1]

    groups = min(count, len(np.unique(patients)))
    by_patient = GroupKFold(max(2, groups), shuffle=True, random_state=seed)
    folds = usable(by_patient.split(labels, groups=patients)) if groups > 1 else []
    return folds or usable(KFold(count, shuffle=True, random_state=seed).split(labels))


def _chances(examples: Examples) -> Floats:
    labels, index, counts = np.unique(examples.labels, return_inverse=True, return_counts=True)
    weights = np.where(labels == "N", 1, _ABNORMAL_WEIGHT * np.sqrt(_PLENTY / counts).clip(max=1))
    weights[labels == "F"] *= _FUSION_WEIGHT
    chances: Floats = (weights * (labels != NO_BEAT))[index] * ~examples.hidden
    return chances * np.where(examples.features.columns(["pacing"])[:, 0] > 0.5, _PACED_WEIGHT, 1)


def _fit_classifier(rows: Floats, labels: Strings) -> Classifier:
    classifier: Classifier = KernelSVC(CLASSIFIER_KERNEL, COST).fit(rows, labels).model_
    return classifier


def _calibration(sample: Sample, rows: Floats, classes: Strings) -> Floats:
    """Regress, for each label, being right on its margin, over patients left out in folds."""
    given, margin = np.full(len(rows), NO_BEAT, classes.dtype), np.zeros(len(rows))
    for train, test in patient_folds(sample.labels, sample.patients, _CALIBRATION_FOLDS, 0):
        if "N" in sample.labels[train]:
            classifier = _fit_classifier(rows[train], sample.labels[train])
            margins = class_margins(classifier, rows[test])
            given[test], margin[test] = classifier.classes_[margins.argmax(1)], margins.max(1)
    lines = []
    for label in classes:
        chosen = given == label
        # One wrong and one right beat are added, so that a rare or faultless label has a fit.
        margins = np.append(margin[chosen], [0, 1])[:, None]
        is_right = np.append(sample.labels[chosen] == label, [False, True])
        weights = np.append(sample.chance.mean() / sample.chance[chosen], [1, 1])
        fit = LogisticRegression().fit(margins, is_right, weights)
        lines.append([fit.coef_.item(), fit.intercept_.item()])
    return np.array(lines)


def _census(examples: Sequence[Examples]) -> str:
    first_leads = [each for each in examples if not each.is_second_lead]
    labels = np.concatenate([each.labels for each in first_leads])
    counts = ", ".join(f"{np.count_nonzero(labels == label):,} {label}" for label in CLASSES)
    patients = len({each.record.patient for each in first_leads})
    return f"records: {len(first_leads)}; patients: {patients}; beats: {counts}"
