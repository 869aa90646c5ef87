"""Harder copies of annotated ECG, for training the beat detector."""

import numpy as np
from numpy.random import Generator

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg.detection.synthesis import (
    BEAT_REACH,
    EXCERPT,
    Example,
    artefact,
    coloured,
    impulses,
    odd_beat,
    smeared,
)
from qbiokernel.ecg.filters import RATE_HZ, convolve, lowpass_taps, resample


def harder_copy(example: Example, random: Generator) -> Example:
    """Return a minute of an example at another speed, with some of the faults that ECG has."""
    speed = float(np.exp(random.normal(0.05, 0.22))) if random.random() < 0.6 else 1.0
    speed = round(min(max(speed, 0.65), 1.8), 1)
    first = int(random.integers(max(1, len(example.signal) - int(EXCERPT * speed))))
    part = slice(first, first + int(EXCERPT * speed))
    signal = resample(example.signal[part], RATE_HZ * speed, 0, EXCERPT).astype(float)
    beats = np.rint((example.beats - first) / speed).astype(int)
    beats = beats[(beats >= 0) & (beats < EXCERPT)]
    unscored = np.full(EXCERPT, example.unscored[part].any())
    if len(beats) < 10:
        return Example(signal, beats, unscored)
    height = np.median([np.ptp(signal[max(0, beat - 15) : beat + 15]) for beat in beats])
    signal = (signal - np.median(signal)) / (height or 1)
    if random.random() < 0.2:
        signal += _waves(beats, random.uniform(0.18, 0.34) / speed, (0.025, 0.06), 1.6, random)
    if random.random() < 0.2:
        signal += _waves(beats, -random.uniform(0.13, 0.26) / speed, (0.015, 0.035), 0.6, random)
    noises = random.choice(3, p=[0.3, 0.5, 0.2])
    if random.random() < (0.3 if noises else 0.7):
        signal, beats = _with_ectopy(signal, beats, random)
    elif random.random() < 0.35:
        signal, beats = _block_beats(signal, beats, random)
    if random.random() < 0.25:
        signal *= np.exp(random.uniform(0.2, 0.7) * coloured(0.01, 0.3, random))
    if random.random() < 0.15:
        signal = convolve(signal, lowpass_taps(random.uniform(15, 30), 41, RATE_HZ))
    if random.random() < 0.15:  # the high-pass filter of a monitor or a chest strap
        signal = signal - convolve(signal, lowpass_taps(random.uniform(0.7, 4), 251, RATE_HZ))
    for _ in range(noises):
        signal = signal + np.exp(random.uniform(np.log(0.02), np.log(0.35))) * artefact(random)
    if random.random() < 0.1:
        signal = signal.clip(
            *np.quantile(signal, [random.uniform(0, 0.03), random.uniform(0.96, 1)])
        )
    return Example(signal, beats, unscored)


def _waves(
    beats: Ints, delay_s: float, widths_s: tuple[float, float], tallest: float, random: Generator
) -> Floats:
    """Return a taller T or P wave for each beat."""
    spread_s = random.uniform(*widths_s)
    train = impulses(beats + int(delay_s * RATE_HZ), random)
    return random.uniform(-tallest, tallest) * smeared(train, spread_s)


def _block_beats(signal: Floats, beats: Ints, random: Generator) -> tuple[Floats, Ints]:
    """Take out the QRS and T of some beats, singly and in a row, as heart block does."""
    blocked = random.random(len(beats)) < random.choice([0.05, 0.3])
    if random.random() < 0.3:
        blocked = np.arange(len(beats)) % random.integers(2, 4) > 0
    first = random.integers(len(beats))
    blocked[first : first + random.integers(1, 10)] = True
    blocked[[0, -1]] = False
    gone = np.zeros(EXCERPT, bool)
    for index in np.flatnonzero(blocked):
        beat, following = beats[index], beats[index + 1]
        gone[max(0, beat - 20) : beat + max(30, int(0.65 * (following - beat)))] = True
    return _erased(signal, gone, random), beats[~blocked]


def _with_ectopy(signal: Floats, beats: Ints, random: Generator) -> tuple[Floats, Ints]:
    """Replace some beats by early ones of a made-up shape, singly or in runs."""
    shapes = [odd_beat(random, random.uniform(0.08, 0.2)) for _ in range(random.integers(1, 4))]
    share, coupling_s = random.choice([0.1, 0.3, 1]), random.uniform(0.3, 0.6)
    run_interval_s, run_lengths = random.uniform(0.26, 0.55), random.choice([0.95, 0.5, 0.05])
    gone, waves, added = np.zeros(EXCERPT, bool), np.zeros(EXCERPT + 2 * BEAT_REACH + 1), []
    index = 1
    while index < len(beats) - 1:
        if random.random() < share:
            count = random.geometric(run_lengths)
            intervals_s = np.append(coupling_s, np.full(count - 1, run_interval_s))
            run = beats[index] + np.cumsum(intervals_s * random.normal(RATE_HZ, 12, count))
            resumes = int(np.searchsorted(beats, run[-1] + 0.4 * RATE_HZ))
            if resumes == len(beats):
                break
            if resumes > index + 1:
                gone[
                    beats[index + 1] - 22 : beats[resumes]
                    - min(55, (beats[resumes] - beats[resumes - 1]) // 3)
                ] = True
            shape = shapes[random.integers(len(shapes))]
            for place in run.astype(int):
                waves[place : place + len(shape)] += shape * random.normal(1, 0.12)
                added.append(place)
            index = resumes - 1
        index += 1
    signal = _erased(signal, gone, random) + waves[BEAT_REACH : BEAT_REACH + EXCERPT]
    return signal, np.sort(np.append(beats[~gone[beats]], added)).astype(int)


def _erased(signal: Floats, gone: Bools, random: Generator) -> Floats:
    places = np.flatnonzero(~gone)
    bridged = np.interp(np.arange(EXCERPT), places, signal[places])
    return bridged + 0.006 * coloured(1, 60, random)
