"""The table of a recording's beats."""

from dataclasses import dataclass

from qbiokernel.arrays import Bools, Floats, Ints, Strings

LABELS = {
    "N": "normal or bundle-branch block",
    "S": "supraventricular ectopic",
    "V": "ventricular ectopic",
    "F": "fusion",
    "Q": "paced or unclassifiable",
}


@dataclass(frozen=True)
class Beats:
    """One entry for each beat, in order of time.

    Attributes
    ----------
    sample, time_s : ndarray
        The position, from 0 at the file's own rate, and in seconds.
    rr_s : ndarray
        The interval since the beat before; NaN for the first beat and across unreadable signal.
    label, confidence : ndarray
        A key of `LABELS`, and its probability. A beat in poor signal is Q with confidence 0.
    anomaly, flagged : ndarray
        Higher is more unusual, and a beat is flagged above 0.
    irregular : ndarray
        Whether the beat lies in irregular rhythm, such as atrial fibrillation.
    angle_deg, gap : ndarray
        The beat's angle from a typical V beat, seen from the kernel's reference state, and its
        distance from that state.
    """

    sample: Ints
    time_s: Floats
    rr_s: Floats
    label: Strings
    confidence: Floats
    anomaly: Floats
    flagged: Bools
    irregular: Bools
    angle_deg: Floats
    gap: Floats

    def __len__(self) -> int:
        return len(self.sample)
