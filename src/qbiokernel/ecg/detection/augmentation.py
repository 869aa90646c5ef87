"""Harder copies of annotated ECG, and signals that are no ECG, for training the beat detector."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg.filters import RATE_HZ, convolve, lowpass_taps, resample

EXCERPT = 60 * RATE_HZ


@dataclass(frozen=True)
class Example:
    """A signal at `RATE_HZ`, its true beats, and the samples where the truth is unknown."""

    signal: Floats
    beats: Ints
    unscored: Bools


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
    if random.random() < 0.1:
        signal += _waves(beats, -random.uniform(0.13, 0.2) / speed, (0.015, 0.03), 0.35, random)
    if random.random() < 0.25:
        signal, beats = _block_beats(signal, beats, random)
    if random.random() < 0.25:
        signal *= np.exp(random.uniform(0.2, 0.7) * _coloured(0.01, 0.3, random))
    if random.random() < 0.15:
        signal = convolve(signal, lowpass_taps(random.uniform(15, 30), 41, RATE_HZ))
    if random.random() < 0.15:  # the high-pass filter of a monitor or a chest strap
        signal = signal - convolve(signal, lowpass_taps(random.uniform(0.7, 4), 251, RATE_HZ))
    for _ in range(random.choice(3, p=[0.25, 0.5, 0.25])):
        signal = signal + np.exp(random.uniform(np.log(0.02), np.log(0.35))) * _noise(random)
    if random.random() < 0.1:
        signal = signal.clip(
            *np.quantile(signal, [random.uniform(0, 0.03), random.uniform(0.96, 1)])
        )
    return Example(signal, beats, unscored)


def no_ecg(random: Generator) -> Example:
    """Return a minute of noise, of a pressure pulse, or of a test tone."""
    times_s = np.arange(EXCERPT) / RATE_HZ
    match random.choice(["noise", "pulse", "tone"], p=[0.55, 0.33, 0.12]):
        case "noise":
            signal = _noise(random) + random.uniform(0.01, 1) ** 2 * _coloured(0.1, 100, random)
        case "pulse":
            period_s = random.uniform(0.4, 1.3)
            onsets = np.cumsum(random.normal(period_s, 0.05 * period_s, 200)) * RATE_HZ
            age = times_s[: 2 * RATE_HZ] / random.uniform(0.025, 0.07)
            wave = (
                age**2 * np.exp(-age)
                + random.uniform(0, 0.5) * np.exp(-age / 10) * np.tanh(age / 2) ** 2
            )
            wave += random.uniform(0, 0.4) * np.roll(wave, int(random.uniform(0.2, 0.35) * RATE_HZ))
            signal = np.convolve(_impulses(onsets.astype(int), random), wave)[:EXCERPT]
            signal += random.uniform(0, 0.1) ** 2 * _coloured(0.1, 60, random)
        case _:
            signal = np.sin(2 * np.pi * np.exp(random.uniform(-1.5, 4)) * times_s)
            signal = np.sign(signal) if random.random() < 0.4 else signal
            signal += random.uniform(0, 0.3) ** 2 * _coloured(0.1, 100, random)
    return Example(signal, np.empty(0, int), np.zeros(EXCERPT, bool))


def _impulses(places: Ints, random: Generator) -> Floats:
    train = np.zeros(EXCERPT)
    places = places[(places >= 0) & (places < EXCERPT)]
    train[places] = random.normal(1, 0.07, len(places))
    return train


def _waves(
    beats: Ints, delay_s: float, widths_s: tuple[float, float], tallest: float, random: Generator
) -> Floats:
    """Return a taller T or P wave for each beat."""
    bell = np.exp(-0.5 * (np.arange(-60, 61) / RATE_HZ / random.uniform(*widths_s)) ** 2)
    train = _impulses(beats + int(delay_s * RATE_HZ), random)
    return convolve(train, random.uniform(-tallest, tallest) * bell)


def _block_beats(signal: Floats, beats: Ints, random: Generator) -> tuple[Floats, Ints]:
    """Take out the QRS and T of some beats, singly and in a row, as heart block does."""
    blocked = random.random(len(beats)) < random.choice([0.05, 0.3])
    if random.random() < 0.3:
        blocked = np.arange(len(beats)) % random.integers(2, 4) > 0
    first = random.integers(len(beats))
    blocked[first : first + random.integers(1, 10)] = True
    blocked[[0, -1]] = False
    kept = np.ones(EXCERPT, bool)
    for index in np.flatnonzero(blocked):
        beat, following = beats[index], beats[index + 1]
        kept[max(0, beat - 20) : beat + max(30, int(0.65 * (following - beat)))] = False
    places = np.flatnonzero(kept)
    bridged = np.interp(np.arange(EXCERPT), places, signal[places])
    return bridged + 0.006 * _coloured(1, 60, random), beats[~blocked]


def _noise(random: Generator) -> Floats:
    """Return muscle noise, electrode motion, or the pops and steps of a poor contact."""
    bursts = np.exp(random.uniform(0, 1) * (_coloured(0.02, random.uniform(0.2, 2), random) - 0.5))
    match random.choice(["muscle", "motion", "pops"], p=[0.25, 0.45, 0.3]):
        case "muscle":
            return bursts * _coloured(random.uniform(2, 25), random.uniform(30, 100), random)
        case "motion":
            low_hz = random.uniform(0.2, 3)
            return 1.5 * bursts * _coloured(low_hz, low_hz + random.uniform(0.5, 9), random)
    train = random.normal(0, 5, EXCERPT) * (
        random.random(EXCERPT) < random.uniform(0.1, 1.5) / RATE_HZ
    )
    decay = np.exp(-np.arange(2 * RATE_HZ) / RATE_HZ / np.exp(random.uniform(-5.5, -1)))
    pops = np.convolve(train, decay)[:EXCERPT]
    return convolve(pops, lowpass_taps(0, 2 * int(random.integers(12)) + 1, RATE_HZ))


def _coloured(low_hz: float, high_hz: float, random: Generator) -> Floats:
    """Return Gaussian noise of unit variance that fades away outside a band."""
    hz = np.fft.rfftfreq(EXCERPT, 1 / RATE_HZ)
    gain = hz / np.hypot(hz, low_hz) / np.hypot(1, (hz / high_hz) ** 2)
    noise = np.fft.irfft(np.fft.rfft(random.normal(size=EXCERPT)) * gain)
    return noise / float(noise.std())
