"""Fitting the beat detector. ``python -m qbiokernel.ecg.detection.training`` rebuilds ours."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from qbiokernel.arrays import Floats, Ints
from qbiokernel.ecg import spans
from qbiokernel.ecg.datasets import CREDITS, DS2, physionet_records
from qbiokernel.ecg.detection.augmentation import harder_copy
from qbiokernel.ecg.detection.candidates import STEP, Candidates, appearance, find_candidates
from qbiokernel.ecg.detection.context import context
from qbiokernel.ecg.detection.network import HOPELESS, SHIPPED, Judges, Network, save_judges
from qbiokernel.ecg.detection.synthesis import Example, made_up_patient, no_ecg
from qbiokernel.ecg.filters import RATE_HZ
from qbiokernel.ecg.formats import read_recording
from qbiokernel.ecg.pieces import prepare
from qbiokernel.ecg.references import read_reference

COPIES = 60  # harder minutes made of each lead

_BEAT, _NO_BEAT, _UNKNOWN = 1, 0, -1
_QRS_REACH = 34  # samples: just inside the 150 ms by which detections are matched
_SCHEDULE = ((3e-3, 4), (1e-3, 4), (3e-4, 2), (5e-5, 1))  # learning rate, epochs


def train(records: Sequence[Path], copies: int = COPIES, seed: int = 0) -> Judges:
    """Fit both networks to all the leads of annotated WFDB records."""
    random = np.random.default_rng(seed)
    patients = [_leads_of(record) for record in records]

    rows, truths = [], []
    for found, truth, _ in _lessons(patients, copies, random):
        # Most bumps are plain beats or ripples, and teach little.
        stature = found.heights / found.near
        plain = np.where(truth == _BEAT, np.abs(stature - 1) < 0.3, stature < 0.2)
        kept = (truth != _UNKNOWN) & (random.random(len(truth)) < np.where(plain, 0.2, 0.7))
        rows.append(appearance(found)[kept])
        truths.append(truth[kept])
    by_appearance = _fit(np.vstack(rows), np.concatenate(truths), None, (96, 32), seed)

    # The second network gets fresh copies, on which the first errs as it will in use.
    rows, truths, weights = [], [], []
    for found, truth, real in _lessons(patients, copies, random):
        odds = by_appearance(appearance(found))
        if (chosen := np.flatnonzero(odds > HOPELESS)).size:
            odds, truth = odds[chosen], truth[chosen]
            chance = np.where((truth == _BEAT) & (odds > -HOPELESS), 0.2, 1)
            kept = (truth != _UNKNOWN) & (random.random(len(truth)) < chance)
            rows.append(context(found, chosen, odds)[kept])
            truths.append(truth[kept])
            weights.append((2 if real else 1) / chance[kept])
    weight = np.concatenate(weights, dtype=np.float32)
    return Judges(
        by_appearance, _fit(np.vstack(rows), np.concatenate(truths), weight, (48, 16), seed)
    )


def _leads_of(record: Path) -> list[Example]:
    reference = read_reference(record)
    examples = []
    for lead in read_recording(record).leads:
        signal = prepare(lead, 0, int(lead.duration_s) + 1).signal
        flutter = (reference.flutter_s * RATE_HZ).clip(max=len(signal)).astype(int)
        beats = np.rint(reference.time_s * RATE_HZ).astype(int)
        signal /= np.quantile(np.abs(np.diff(signal)), 0.99)  # so that leads mix as equals
        examples.append(
            Example(signal, beats[beats < len(signal)], spans.as_mask(flutter, len(signal)))
        )
    return examples


def _lessons(
    patients: Sequence[Sequence[Example]], copies: int, random: Generator
) -> Iterator[tuple[Candidates, Ints, bool]]:
    """Yield the bumps of real and made signals, the truth about each, and which kind they are."""

    def lesson(example: Example, real: bool = False) -> tuple[Candidates, Ints, bool]:
        found = find_candidates(example.signal)
        return found, _truth(found, example), real

    for leads in patients:
        for lead in leads:
            yield lesson(lead, real=True)
            for _ in range(copies):
                # A mixture of two leads is the same heart seen from another direction.
                turn = random.uniform(0, np.pi) if random.random() < 0.6 else 0.0
                mixed = (
                    float(np.cos(turn)) * leads[0].signal + float(np.sin(turn)) * leads[-1].signal
                )
                yield lesson(harder_copy(replace(lead, signal=mixed), random))
            for _ in range(copies // 2):
                yield lesson(harder_copy(made_up_patient(random), random))
            for _ in range(copies // 5):
                yield lesson(no_ecg(random))


def _truth(found: Candidates, example: Example) -> Ints:
    """Call the tallest, nearest bump of each QRS the beat, and leave its other bumps undecided."""
    places, beats = STEP * found.peaks, example.beats
    truth = np.full(len(places), _NO_BEAT)
    if beats.size:
        nearest = np.searchsorted((beats[1:] + beats[:-1]) / 2, places)
        offsets = places - beats[nearest]
        within = np.flatnonzero(np.abs(offsets) <= _QRS_REACH)
        claim = found.heights[within] * np.exp(-0.5 * (offsets[within] / 20) ** 2)
        ranked = within[np.lexsort((-claim, nearest[within]))]
        truth[within] = _UNKNOWN
        truth[ranked[np.diff(nearest[ranked], prepend=-1) > 0]] = _BEAT
    truth[example.unscored[places]] = _UNKNOWN
    return truth


def _fit(
    rows: Floats, truth: Ints, weights: Floats | None, hidden: tuple[int, ...], seed: int
) -> Network:
    model = MLPClassifier(hidden, batch_size=512, alpha=1e-3, random_state=seed, warm_start=True)
    for rate, epochs in _SCHEDULE:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.set_params(learning_rate_init=rate, max_iter=epochs).fit(rows, truth, weights)
    layers = zip(model.coefs_, model.intercepts_, strict=True)
    return Network(tuple(np.vstack(layer, dtype=np.float32) for layer in layers))


def training_records() -> list[Path]:
    """Return MIT-BIH's DS1 and paced records, and the supraventricular database. DS2 is unseen."""
    mitdb = [record for record in physionet_records("mitdb") if record.name not in DS2]
    return mitdb + physionet_records("svdb")


def rebuild_shipped() -> None:
    """Train the networks that come with the package, and overwrite them."""
    records = training_records()
    about = {"records": [record.name for record in records], "credit": list(CREDITS.values())}
    save_judges(train(records), SHIPPED, about)


if __name__ == "__main__":
    rebuild_shipped()
