"""Made-up beats, noise, and signals that are no ECG, for training the beat detector."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from qbiokernel.arrays import Bools, Floats, Ints
from qbiokernel.ecg.filters import RATE_HZ, convolve, lowpass_taps

EXCERPT = 60 * RATE_HZ
BEAT_REACH = RATE_HZ // 2  # a made-up beat has this many samples on either side of its QRS


@dataclass(frozen=True)
class Example:
    """A signal at `RATE_HZ`, its true beats, and the samples where the truth is unknown."""

    signal: Floats
    beats: Ints
    unscored: Bools


def made_up_patient(random: Generator) -> Example:
    """Return two minutes of one made-up beat at any rate, regular or not, and perhaps paced."""
    interval_s = np.exp(random.uniform(np.log(0.28), np.log(1.6)))
    scatter = random.choice([0.02, 0.05, 0.2])
    intervals_s = (interval_s * np.exp(random.normal(0, scatter, 450))).clip(0.25)
    beats = np.cumsum(intervals_s * RATE_HZ).astype(int)
    beats = beats[beats < 2 * EXCERPT]
    beat = odd_beat(random, random.uniform(0.06, 0.19))
    times_s = np.arange(-BEAT_REACH, BEAT_REACH + 1) / RATE_HZ
    height = float(np.ptp(beat))
    p_wave = random.normal(0, 0.08) * bell(times_s + random.uniform(0.15, 0.25), 0.025)
    beat += height * p_wave
    for lead_s in (random.uniform(0.04, 0.08), random.uniform(0.18, 0.28)):
        if random.random() < 0.15:  # the spike of a ventricular or an atrial pacemaker
            beat += random.normal(0, 1) * height * bell(times_s + lead_s, 0.003)
    train = np.zeros(2 * EXCERPT)
    train[beats] = random.normal(1, 0.06, len(beats))
    signal = convolve(train, beat[::-1]) + 0.01 * height * np.tile(coloured(0.2, 30, random), 2)
    return Example(signal, beats, np.zeros(len(signal), bool))


def no_ecg(random: Generator) -> Example:
    """Return a minute of noise, of a pressure pulse, or of a test tone."""
    times_s = np.arange(EXCERPT) / RATE_HZ
    match random.choice(["noise", "pulse", "tone"], p=[0.55, 0.33, 0.12]):
        case "noise":
            signal = artefact(random) + random.uniform(0.01, 1) ** 2 * coloured(0.1, 100, random)
        case "pulse":
            period_s = random.uniform(0.4, 1.3)
            onsets = np.cumsum(random.normal(period_s, 0.05 * period_s, 200)) * RATE_HZ
            age = times_s[: 2 * RATE_HZ] / random.uniform(0.04, 0.08)
            wave = age**2 * np.exp(-age)  # systole, then the run-off and the dicrotic wave
            wave += random.uniform(0.1, 0.6) * np.exp(-age / 10) * np.tanh(age / 2) ** 2
            wave += random.uniform(0, 0.4) * np.roll(wave, int(random.uniform(0.2, 0.35) * RATE_HZ))
            signal = np.convolve(impulses(onsets.astype(int), random), wave)[:EXCERPT]
            signal += random.uniform(0, 0.1) ** 2 * coloured(0.1, 60, random)
        case _:
            signal = np.sin(2 * np.pi * np.exp(random.uniform(-1.5, 4)) * times_s)
            signal = np.sign(signal) if random.random() < 0.4 else signal
            signal += random.uniform(0, 0.3) ** 2 * coloured(0.1, 100, random)
    return Example(signal, np.empty(0, int), np.zeros(EXCERPT, bool))


def odd_beat(random: Generator, width_s: float) -> Floats:
    """Return a QRS of a few lobes and a T wave that mostly points the other way."""
    times_s = np.arange(-BEAT_REACH, BEAT_REACH + 1) / RATE_HZ
    centres_s = np.append(0, random.uniform(-0.38, 0.38, 4)) * width_s
    spreads_s = np.append(random.uniform(0.1, 0.22), random.uniform(0.04, 0.14, 4)) * width_s
    sizes = np.append(1, random.normal(0, random.uniform(0.1, 0.7), 4))
    qrs = bell(times_s[:, None] - centres_s, spreads_s) @ sizes
    qrs /= np.ptp(qrs)
    lag_s = times_s - random.uniform(0.1, 0.2) - width_s / 2
    rise_s, fall_s = random.uniform(0.04, 0.13), random.uniform(0.04, 0.06)
    t_wave = bell(lag_s, np.where(lag_s < 0, rise_s, fall_s))
    t_wave *= 0.5 + 0.5 * np.tanh(times_s / 0.02)
    beat: Floats = qrs - random.uniform(-0.15, 0.6) * np.sign(qrs.sum()) * t_wave
    return beat * float(random.choice([-1, 1]) * np.exp(random.uniform(-0.7, 0.9)))


def artefact(random: Generator) -> Floats:
    """Return muscle noise, electrode motion, or the pops and steps of a poor contact."""
    bursts = np.exp(random.uniform(0, 1) * (coloured(0.02, random.uniform(0.2, 2), random) - 0.5))
    match random.choice(["muscle", "sway", "motion", "pops"], p=[0.2, 0.25, 0.35, 0.2]):
        case "muscle":
            return bursts * coloured(random.uniform(2, 25), random.uniform(30, 100), random)
        case "motion":
            chance = random.uniform(0.5, 3) / RATE_HZ
            motion: Floats = np.zeros(EXCERPT)
            for spread_s, size, rarity in ((0.015, 0.5, 1.5), (0.03, 1, 1), (0.06, 1.4, 1)):
                jolts = random.laplace(random.normal(0, 0.5), 1, EXCERPT)
                jolts *= random.random(EXCERPT) < chance / rarity
                motion += size * smeared(jolts, spread_s * random.uniform(0.8, 1.25))
            return motion + 0.6 * coloured(0.2, 2, random)
        case "sway":
            low_hz = random.uniform(0.2, 3)
            return 1.5 * bursts * coloured(low_hz, low_hz + random.uniform(0.5, 9), random)
    train = random.normal(0, 5, EXCERPT)
    train *= random.random(EXCERPT) < random.uniform(0.1, 1.5) / RATE_HZ
    decay = np.exp(-np.arange(2 * RATE_HZ) / RATE_HZ / np.exp(random.uniform(-5.5, -1)))
    pops = np.convolve(train, decay)[:EXCERPT]
    return convolve(pops, lowpass_taps(0, 2 * int(random.integers(12)) + 1, RATE_HZ))


def impulses(places: Ints, random: Generator) -> Floats:
    """Return a minute of silence with an impulse of about 1 at each place."""
    train = np.zeros(EXCERPT)
    places = places[(places >= 0) & (places < EXCERPT)]
    train[places] = random.normal(1, 0.07, len(places))
    return train


def smeared(train: Floats, spread_s: float) -> Floats:
    """Turn each impulse into a bell of its height."""
    return convolve(train, bell(np.arange(-60, 61) / RATE_HZ, spread_s))


def bell(offsets_s: Floats, spread_s: Floats | float) -> Floats:
    """Return a Gaussian of height 1."""
    return np.exp(-0.5 * (offsets_s / spread_s) ** 2)


def coloured(low_hz: float, high_hz: float, random: Generator) -> Floats:
    """Return Gaussian noise of unit variance that fades away outside a band."""
    hz = np.fft.rfftfreq(EXCERPT, 1 / RATE_HZ)
    gain = hz / np.hypot(hz, low_hz) / np.hypot(1, (hz / high_hz) ** 2)
    noise = np.fft.irfft(np.fft.rfft(random.normal(size=EXCERPT)) * gain)
    return noise / float(noise.std())
