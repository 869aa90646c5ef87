"""Benchmarks on annotated records, in which no patient is both trained and tested on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.preprocessing import StandardScaler

from qbiokernel.arrays import Array, Floats
from qbiokernel.ecg import training
from qbiokernel.ecg.benchmark.contenders import (
    NORMAL,
    Outcome,
    Rows,
    Settings,
    auc,
    choose_settings,
)
from qbiokernel.ecg.benchmark.report import Figures, Report
from qbiokernel.ecg.datasets import DS1, DS2, Progress, silent
from qbiokernel.ecg.examples import Examples, Record, read_examples
from qbiokernel.ecg.features import BeatFeatures
from qbiokernel.ecg.scoring import CLASSES, NO_BEAT, Confusion
from qbiokernel.errors import InputError
from qbiokernel.kernels.qubits import QubitEncoding

SHIPPED_SETTINGS = Settings(training.CLASSIFIER_KERNEL, training.COST, training.DETECTOR_KERNEL)
MIN_PATIENTS = 3

_ENCODINGS = (QubitEncoding(0.1), QubitEncoding(0.2))
_TUNING_BLOCKS = 3
_RICH_IN_S = "232"  # it holds three quarters of DS2's S beats
_SCORING = (
    "Every wrong label counts against +P; the EC57 figures forgive V on F or Q beats, and S on Q. "
    "End to end, missed and false beats count as errors in all but the AUCs."
)


def ds1_against_ds2(
    records: Sequence[Record], runs: int, seed: int, progress: Progress = silent
) -> Report:
    """Train on DS1 of the MIT-BIH Arrhythmia Database, and test on DS2."""
    by_name = {record.path.name: record for record in records}
    if absent := sorted({*DS1, *DS2} - set(by_name)):
        raise InputError(f"mitdb's RECORDS file lacks {absent[0]}: delete it and try again")
    train = [e for name in DS1 for e in read_examples(by_name[name], second_lead=True)]
    annotated = [e for name in DS2 for e in read_examples(by_name[name], second_lead=True)]
    tests = {
        "annotated positions": [each for each in annotated if not each.is_second_lead],
        "end to end": [read_examples(by_name[name], detect=True)[0] for name in DS2],
        "second lead, annotated positions": [each for each in annotated if each.is_second_lead],
    }
    notes = ["Tuned on DS1. Each run draws its own sample of DS1's beats, on both leads.", _SCORING]
    report = Report("MIT-BIH Arrhythmia Database: trained on DS1, tested on DS2", notes)
    chosen = _tuned(train, seed, report)
    everything = [each for test in tests.values() for each in test]
    for run in range(runs):
        progress(run, runs)
        for model, outcomes in predict_records(chosen, train, everything, seed + run).items():
            rest = iter(outcomes)
            for protocol, test in tests.items():
                pairs = [(each, next(rest)) for each in test]
                others = [pair for pair in pairs if pair[0].record.path.name != _RICH_IN_S]
                without = {
                    f"{name}_without_{_RICH_IN_S}": value
                    for name, value in score(others).items()
                    if name in ("S_se", "S_pp", "S_f1")
                }
                report.runs[protocol, model].append(score(pairs) | without)
    return report


def patients_in_turn(
    records: Sequence[Record],
    runs: int,
    seed: int,
    progress: Progress = silent,
    *,
    lead: str | None = None,
    annotator: str = "atr",
) -> Report:
    """Leave out each patient in turn, and test on our own detections in that patient's records."""
    patients = sorted({record.patient for record in records})
    if len(patients) < MIN_PATIENTS:
        raise InputError(
            f"leaving patients out needs at least {MIN_PATIENTS}, and there are {len(patients)}"
        )
    train, tests = [], []
    for record in records:
        train += read_examples(record, lead=lead, annotator=annotator, second_lead=True)
        tests += read_examples(record, lead=lead, annotator=annotator, detect=True)
    notes = ["A patient's settings are tuned on the other two thirds of the patients.", _SCORING]
    report = Report(f"{len(records)} records: {len(patients)} patients left out in turn", notes)
    pairs: dict[tuple[int, str], list[tuple[Examples, Outcome]]] = {}
    done = 0
    for block in (patients[start::_TUNING_BLOCKS] for start in range(_TUNING_BLOCKS)):
        chosen = _tuned([e for e in train if e.record.patient not in block], seed, report)
        for patient in block:
            progress(done, len(patients))
            others = [each for each in train if each.record.patient != patient]
            own = [each for each in tests if each.record.patient == patient]
            for run in range(runs):
                for model, outcomes in predict_records(chosen, others, own, seed + run).items():
                    pairs.setdefault((run, model), []).extend(zip(own, outcomes, strict=True))
            done += 1
    for (_, model), scored in pairs.items():
        report.runs["end to end", model].append(score(scored))
    return report


def score(pairs: Sequence[tuple[Examples, Outcome]]) -> Figures:
    """Return the figures of the beats of some records, pooled."""
    truth = np.concatenate([examples.labels for examples, _ in pairs])
    real = truth != NO_BEAT

    def joined(field: str) -> Array | None:
        parts = [getattr(outcome, field) for _, outcome in pairs]
        return None if parts[0] is None else np.concatenate(parts)

    def area(scores: Floats | None) -> float:
        return auc(truth[real] != NORMAL, None if scores is None else scores[real])

    figures = {}
    if (given := joined("labels")) is not None:
        missed = np.concatenate([examples.missed for examples, _ in pairs])
        confusion = Confusion.of(truth, given, missed)
        for label in CLASSES:
            figures[f"{label}_se"] = confusion.sensitivity(label)
            figures[f"{label}_pp"] = confusion.predictivity(label)
            figures[f"{label}_f1"] = confusion.f1(label)
        figures |= {
            "S_f1_ec57": confusion.f1("S", ec57=True),
            "V_f1_ec57": confusion.f1("V", ec57=True),
            "accuracy": confusion.accuracy(),
            "macro_f1": confusion.macro_f1(),
            "abnormal_macro_f1": confusion.abnormal_macro_f1(),
            "auc": area(joined("abnormality")),
        }
    return figures | {"one_class_auc": area(joined("anomaly"))}


def _tuned(train: Sequence[Examples], seed: int, report: Report) -> dict[str, Settings]:
    rows, _ = _standardised(training.draw_sample(train, seed), [])
    chosen = {"as shipped": SHIPPED_SETTINGS} | choose_settings(rows, _ENCODINGS, seed)
    for name, settings in chosen.items():
        report.settings[name].append(str(settings))
    return chosen


def predict_records(
    chosen: dict[str, Settings], train: Sequence[Examples], tests: Sequence[Examples], seed: int
) -> dict[str, list[Outcome]]:
    """Fit each model to a sample of `train`, and return its outcome for each of `tests`."""
    rows, test = _standardised(training.draw_sample(train, seed), tests)
    ends = np.cumsum([len(each.labels) for each in tests])[:-1]
    hidden = np.concatenate([each.hidden for each in tests])
    outcomes = {}
    for name, settings in chosen.items():
        outcome = settings.predict(rows, test)
        if outcome.labels is not None:  # as `analyze` does
            labels = np.where(hidden & (outcome.labels != NORMAL), "Q", outcome.labels)
            outcome = replace(outcome, labels=labels)
        fields = [
            [None] * len(tests) if v is None else np.split(v, ends) for v in vars(outcome).values()
        ]
        outcomes[name] = [Outcome(*parts) for parts in zip(*fields, strict=True)]
    return outcomes


def _standardised(sample: training.Sample, tests: Sequence[Examples]) -> tuple[Rows, Rows]:
    """Return training and test rows on the training rows' scales, which classical kernels need."""
    features = BeatFeatures.concatenate([sample.features, *(each.features for each in tests)])
    count = len(sample.labels)
    classifier = features.rows(training.CLASSIFIER_FEATURES)
    detector = features.rows(training.DETECTOR_FEATURES)
    unknown = np.full(len(features) - count, NO_BEAT)
    rows = Rows(
        StandardScaler().fit(classifier[:count]).transform(classifier),
        StandardScaler().fit(detector[:count][sample.labels == NORMAL]).transform(detector),
        np.append(sample.labels, unknown),
        np.append(sample.patients, unknown),
    )
    return rows.take(slice(count)), rows.take(slice(count, None))
