"""Benchmarks on the waveform itself, reduced to the 32 amplitudes of one state.

The beat features do not serve here: ECG5000 has single beats without a rhythm, and PTB asks how
patients differ, where those features measure a beat against its patient's own.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import wfdb
from scipy.ndimage import gaussian_filter1d
from sklearn.decomposition import PCA
from sklearn.metrics import f1_score

from qbiokernel.arrays import Array, Floats, Strings
from qbiokernel.ecg.benchmark.contenders import NORMAL, Rows, auc, choose_settings
from qbiokernel.ecg.benchmark.report import Report
from qbiokernel.ecg.datasets import Progress, read_ecg5000, silent
from qbiokernel.ecg.filters import resample
from qbiokernel.ecg.formats import read_recording
from qbiokernel.ecg.formats.wfdb_record import wfdb_errors
from qbiokernel.ecg.leads import choose_lead
from qbiokernel.ecg.pieces import pieces
from qbiokernel.ecg.waves import Waves, cut
from qbiokernel.errors import InputError
from qbiokernel.evaluation import metrics
from qbiokernel.kernels.qubits import AmplitudeEncoding

EMBEDDING_SIZE = 32  # the paper's; a swap test of two such states takes 11 qubits
ABNORMAL = "abnormal"
PTB_LEADS = ("i", "ii", "iii", "avr", "avl", "avf", "v1", "v2", "v3", "v4", "v5", "v6")
PTB_BEATS = 5  # from each record
MIN_PTB_PATIENTS = 5  # healthy, and abnormal

_PTB_SPAN = range(-60, 112, 3)  # from the P wave to the end of the T wave
_PTB_TEST_SHARE = 0.2
_DIAGNOSIS = "reason for admission:"


def ecg5000(runs: int, seed: int, progress: Progress = silent) -> Report:
    """Train on the archive's 500 beats and test on its other 4,500."""
    (train, train_classes), (test, test_classes) = map(read_ecg5000, ("TRAIN", "TEST"))
    classes = np.append(train_classes, test_classes)
    labels = np.where(classes == 1, NORMAL, classes.astype(str))
    beats = np.vstack([train, test])[:, None]
    notes = [
        "All beats are of one patient, so this says nothing of new patients.",
        "The split is fixed; runs differ in the folds that tuning draws from the training beats.",
    ]
    report = Report("ECG5000: five classes, on the archive's split", notes)
    index = np.arange(len(labels))
    for run in range(runs):
        progress(run, runs)
        rows = _embedded(beats, labels, index, index < len(train))
        _compare(report, "archive's split", *rows, seed + run, metrics.accuracy)
    return report


def ptb(records: Sequence[Path], runs: int, seed: int, progress: Progress = silent) -> Report:
    """Tell healthy from abnormal in the PTB Diagnostic database, over random splits by patient."""
    diagnosed = {path: label for path in records if (label := ptb_diagnosis(path))}
    cuttings = {path: beats for path in diagnosed if len(beats := ptb_beats(path))}
    counts = [len(beats) for beats in cuttings.values()]
    labels = np.repeat([diagnosed[path] for path in cuttings], counts)
    patients = np.repeat([path.parent.name for path in cuttings], counts)
    abnormal = np.unique(patients[labels != NORMAL])
    healthy = np.setdiff1d(patients, abnormal)
    if min(len(healthy), len(abnormal)) < MIN_PTB_PATIENTS:
        raise InputError(
            f"ptb needs at least {MIN_PTB_PATIENTS} healthy and {MIN_PTB_PATIENTS} abnormal "
            f"patients, and has {len(healthy)} and {len(abnormal)}"
        )
    notes = [
        f"{len(healthy)} healthy and {len(abnormal)} abnormal patients; each run tests on a fifth "
        f"of each, and tunes on the rest. Figures count beats, up to {PTB_BEATS} from a record.",
        f"Records left out, for want of a diagnosis or of beats: {len(records) - len(cuttings)}.",
    ]
    report = Report("PTB Diagnostic ECG Database: healthy against abnormal", notes)
    beats = np.concatenate(list(cuttings.values()))
    for run in range(runs):
        progress(run, runs)
        generator = np.random.default_rng(seed + run)
        tested = [
            generator.choice(group, round(_PTB_TEST_SHARE * len(group)), replace=False)
            for group in (healthy, abnormal)
        ]
        order = generator.permutation(len(labels))  # a detector takes the first normal rows
        is_training = ~np.isin(patients[order], np.concatenate(tested))
        rows = _embedded(beats[order], labels[order], patients[order], is_training)
        _compare(report, "split by patient", *rows, seed + run, metrics.macro_f1)
    return report


def ptb_diagnosis(record: Path) -> str | None:
    """Return `NORMAL` for a healthy control, `ABNORMAL`, or None if the header does not say."""
    with wfdb_errors(str(record)):
        comments = wfdb.read_header(record.absolute()).comments
    lines = (comment.strip("# ").lower() for comment in comments)
    reason = next((s.removeprefix(_DIAGNOSIS) for s in lines if s.startswith(_DIAGNOSIS)), "")
    return {"healthy control": NORMAL, "n/a": None, "": None}.get(reason.strip(), ABNORMAL)


def ptb_beats(record: Path) -> Floats:
    """Return evenly spaced beats on the twelve leads, in mV: shape (beats, leads, samples)."""
    recording = read_recording(record)
    found = next(pieces(choose_lead(recording)))
    timed = Waves.of(found.signal)
    centres = timed.centres(found.beats)
    centres = centres[timed.covers(centres, _PTB_SPAN)]
    chosen = np.linspace(0, len(centres), PTB_BEATS + 2)[1:-1].astype(int)
    centres = centres[np.unique(chosen[chosen < len(centres)])]
    leads = []
    for name in PTB_LEADS:
        lead = choose_lead(recording, name)
        millivolts = np.nan_to_num(lead.read(0, lead.length))
        waves = Waves.of(resample(millivolts, lead.fs, 0, len(found.signal)))
        leads.append(cut(waves.sharp, centres, _PTB_SPAN) * waves.unit)
    return np.stack(leads, axis=1)


def _embedded(
    beats: Floats, labels: Strings, patients: Array, is_training: Array
) -> tuple[Rows, Rows]:
    """Return training and test rows: the leading principal components of the training beats.

    Heights and slopes are compressed first, or the QRS would drown the P and T waves.
    """
    slopes = gaussian_filter1d(beats, 2, order=1)
    flat = np.arcsinh(np.concatenate([2 * beats, 8 * slopes], axis=1)).reshape(len(beats), -1)
    pca = PCA(min(EMBEDDING_SIZE, int(is_training.sum())), random_state=0).fit(flat[is_training])
    components = pca.transform(flat).astype(float) / np.sqrt(pca.explained_variance_.sum())
    rows = Rows(components, components, labels, patients)
    return rows.take(is_training), rows.take(~is_training)


def _compare(
    report: Report, protocol: str, train: Rows, test: Rows, seed: int, metric: metrics.Metric
) -> None:
    is_abnormal = test.labels != NORMAL
    for name, settings in choose_settings(train, [AmplitudeEncoding()], seed, metric).items():
        outcome, figures = settings.predict(train, test), {}
        if outcome.labels is not None:
            figures = {
                "accuracy": float(np.mean(outcome.labels == test.labels)),
                "macro_f1": f1_score(test.labels, outcome.labels, average="macro", zero_division=0),
                "auc": auc(is_abnormal, outcome.abnormality),
            }
        figures["one_class_auc"] = auc(is_abnormal, outcome.anomaly)
        report.runs[protocol, name].append(figures)
        report.settings[name].append(str(settings))
