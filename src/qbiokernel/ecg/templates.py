"""The patient's dominant beat, and each beat's shape against it."""

from dataclasses import dataclass

import numpy as np

from qbiokernel.arrays import Bools, Floats
from qbiokernel.ecg.filters import RATE_HZ
from qbiokernel.ecg.neighbours import nearby_mean, nearby_quantile, step
from qbiokernel.ecg.waves import (
    TINY,
    Waves,
    centred,
    correlation,
    cut,
    difference,
    differences,
    inner,
)

_CANDIDATES = 96
_SAME_SHAPE = 0.08  # the `difference` at which two beats count as 1/e alike
_TEMPLATE_REACH = 12  # beats: short enough to follow a change of posture
_WHOLE_BEAT = range(-24, 84, 4)
_ST_T = range(12, 64, 4)
_P_REACH = 25
_STEADINESS_REACH = 16


@dataclass(frozen=True)
class Shapes:
    """Each beat's QRS beside the patient's dominant one.

    Attributes
    ----------
    centres : where each beat best matches the dominant beat, in samples.
    gain : the size of the dominant beat nearby, (beats, 1), by which every cutting is divided.
    own : each QRS about its own centre, for comparing beats with each other.
    dominant : the dominant QRS of the whole piece.
    qrs, template : each QRS about `centres`, and the dominant QRS of the beats around it.
    weights : each beat's say in the templates.
    mismatch : the `difference` of `qrs` from `template`.
    typical : whether that is within the noise of the beats around it.
    """

    waves: Waves
    centres: Floats
    gain: Floats
    own: Floats
    dominant: Floats
    qrs: Floats
    template: Floats
    weights: Floats
    mismatch: Floats
    typical: Bools

    @classmethod
    def of(cls, waves: Waves, centres: Floats, width: Floats, on_time: Floats) -> "Shapes":
        own = waves.qrs(centres)
        dominant = _dominant(own, width, on_time)
        centres = waves.aligned(centres, dominant)
        qrs = waves.qrs(centres)
        gain = _running_gain(qrs, dominant)
        own, qrs = own / gain, qrs / gain
        overall = difference(qrs, dominant)
        # A beat has a say if it is like the dominant beat; then, if it is like its neighbours.
        weights = _say(on_time, overall / (0.03 + np.quantile(overall, 0.3)))
        local = difference(qrs, nearby_mean(qrs, weights, _TEMPLATE_REACH))
        weights = _say(on_time, local / (0.02 + 2 * np.quantile(local, 0.3))) * np.exp(-overall)
        template = nearby_mean(qrs, weights, _TEMPLATE_REACH)
        mismatch = difference(qrs, template)
        typical = mismatch < np.clip(4 * _noise(mismatch), 0.06, 0.4)
        return cls(waves, centres, gain, own, dominant, qrs, template, weights, mismatch, typical)

    def unlikeness(self) -> tuple[Floats, Floats]:
        """Return how unlike the dominant beat each beat is, and how far its ST-T segment is off.

        The first is the mean log difference of the QRS, of its slope and of the whole beat, each
        over that of the quieter beats nearby, so that noise does not make a beat ectopic. The
        second is the log size of the ST-T's departure, over that of a typical beat.
        """
        whole, usual_whole = self._with_template(_WHOLE_BEAT)
        whole, usual_whole = centred(whole), centred(usual_whole)
        slope = difference(np.diff(self.qrs), np.diff(self.template))
        parts = (self.mismatch + 0.003, slope + 0.005, difference(whole, usual_whole) + 0.005)
        unlike = np.mean([np.log(part / _noise(part)) for part in parts], axis=0)

        departure = np.subtract(*self._with_template(_ST_T))
        size = inner(departure, departure) / (len(_ST_T) * inner(usual_whole, usual_whole) + TINY)
        st_t = np.log(np.sqrt(size) + 0.01)
        return unlike, st_t - typical_quantile(st_t, self.typical, 0.5)

    def p_waves(self, late: Floats, unhurried: Floats) -> tuple[Floats, Floats, Floats]:
        """Return how unlike the patient's each P wave is, how unlike those nearby, and steadiness.

        Templates come from `late` beats, whose P wave is clear of the T wave before it. The
        patient's own also favours beats that are `unhurried` by the standard of many minutes,
        which leaves out runs of tachycardia. Steadiness is a mean correlation: near 1 in sinus
        rhythm and near 0 in atrial fibrillation.
        """
        energy = np.cumsum(np.diff(self.dominant) ** 2)
        onset = 2 * int(np.searchsorted(energy, 0.02 * energy[-1])) - 35
        # It ends well short of the QRS, whose smoothed edge would pass for a steady P wave.
        span = range(onset - 55, onset - 3, 3)
        # The slope brings out the P wave against the slower baseline and T wave.
        slopes = centred(np.diff(cut(self.waves.smooth, self.centres, span) / self.gain))
        seen = self.waves.covers(self.centres, span)
        trust = seen * self.typical * (late + 0.02)
        size = inner(slopes, slopes)
        weights = trust * (np.roll(self.typical, 1) + 0.1) / (size + np.median(size) + TINY)
        weights /= weights.mean() + TINY
        nearby = nearby_mean(slopes, weights, _P_REACH)
        steadiness = nearby_mean(correlation(slopes, nearby), trust + 1e-3, _STEADINESS_REACH)
        sinus = np.average(slopes, axis=0, weights=weights * unhurried + TINY)
        unlike, change = (np.log(difference(slopes, usual) + 0.03) for usual in (sinus, nearby))
        unlike -= typical_quantile(unlike, self.typical, 0.25)
        change -= nearby_quantile(change, self.typical, 15, 0.4)
        return seen * unlike, seen * change, steadiness

    def spike_lead_ms(self) -> float:
        """Return how long before the bulk of the dominant QRS its sharpest corners come.

        A conducted beat is sharpest in its middle. A paced one opens with the pacemaker's spike,
        or with what a recorder's filters have left of it.
        """
        beats = cut(self.waves.sharp, self.centres, range(-45, 46))
        slope = np.diff(np.average(beats, axis=0, weights=self.weights))
        bulk, corners = np.abs(slope[1:]) + TINY, np.diff(slope) ** 2 + TINY**2
        times_ms = np.arange(len(bulk)) * 1000 / RATE_HZ
        return float(np.average(times_ms, weights=bulk) - np.average(times_ms, weights=corners))

    def _with_template(self, span: range) -> tuple[Floats, Floats]:
        """Return cuttings of the smooth wave and their templates, which stand in at the ends."""
        cuttings = cut(self.waves.smooth, self.centres, span) / self.gain
        seen = self.waves.covers(self.centres, span)
        templates = nearby_mean(cuttings, self.weights * seen, _TEMPLATE_REACH)
        cuttings[~seen] = templates[~seen]
        return cuttings, templates


def qrs_widths(waves: Waves, centres: Floats) -> tuple[Floats, Floats]:
    """Return two widths of each QRS, in ms, that need no onset or end to be found.

    The first is its size over its slope: large for blunt, slow complexes. The second is the spread
    in time of its slopes: large for long or notched ones.
    """
    qrs, slopes = waves.qrs(centres), waves.qrs_slopes(centres)
    step_ms = 2 * 1000 / RATE_HZ
    bluntness = np.sqrt((inner(qrs, qrs) + TINY) / (inner(slopes, slopes) + TINY))
    activity = np.abs(slopes) * np.sqrt(np.abs(slopes)) + TINY
    offsets = np.arange(slopes.shape[1], dtype=np.float32) - (slopes.shape[1] // 2 - 1)
    return step_ms * bluntness, step_ms * np.sqrt(activity @ offsets**2 / activity.sum(axis=1))


def typical_quantile(values: Floats, typical: Bools, q: float) -> float:
    """Return a quantile over the typical beats, or over all if none is typical."""
    return float(np.quantile(values[typical] if typical.any() else values, q))


def _dominant(shapes: Floats, width: Floats, on_time: Floats) -> Floats:
    """Return the shape with the most votes.

    Counting alone can crown the ectopic beat in bigeminy, so early and wide beats vote for less.
    """
    candidates = shapes[:: -(-len(shapes) // _CANDIDATES)]
    votes = np.exp(differences(candidates, shapes) / -_SAME_SHAPE)
    votes *= (on_time + 0.1).astype(np.float32)
    members = votes[np.argmax(votes @ width**-2)]
    dominant: Floats = members @ shapes / members.sum()
    return dominant


def _running_gain(qrs: Floats, dominant: Floats) -> Floats:
    """Return the median size of the nearby beats of the dominant shape, which follows a step.

    It stays near 1 for a change of under a half, which the templates absorb with less noise.
    """
    sizes = np.sqrt((inner(qrs, qrs) + TINY) / (inner(dominant, dominant) + TINY))
    alike = correlation(qrs, dominant) > 0.9
    change = nearby_quantile(np.log(sizes), alike, _TEMPLATE_REACH)
    return np.exp(change * step(np.abs(change), 0.55, 0.08)).astype(np.float32)[:, None]


def _say(on_time: Floats, mismatch: Floats) -> Floats:
    """Return a beat's weight in a template: little if it is early or its mismatch is over 1."""
    say: Floats = (on_time + 0.05) / (1 + mismatch**2) ** 1.5
    return say


def _noise(mismatch: Floats) -> Floats:
    """Return the mismatch of the quieter beats nearby, which bigeminy leaves unmoved."""
    return nearby_quantile(mismatch, None, 10, 0.3)
