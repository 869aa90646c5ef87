"""What a signal's name says about it."""

import re

_ECG = re.compile(r"e[ck]g|\blead\b")
_LEAD_II = re.compile(r"\b(ml|d|lead)?ii\b")
_STANDARD_LEAD = re.compile(r"(ml|d)?i{1,3}|av[rlf]|m?v[1-9xyz]?r?|mcl\d?|c[cms]\d")
_OTHER_SIGNAL = re.compile(
    r"\b(eeg|eog|emg|eda|gsr|ppg|bvp|pleth|pulse|resp|abp|art|pap|cvp|icp|n?i?bp|s[ap]o2|co2"
    r"|hr|bpm|rr|ibi|heart ?rate|temp|acc|gyro|flow|thor|abdo?|snore|status|marker|event|trigger"
    r"|annotation|label|quality)\d*\b"
)
_OTHER_UNITS = {"mmhg", "bpm", "%", "nu", "degc", "pm"}


def words_of(name: str) -> str:
    """Return a name in lower case, with one space for any punctuation."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def is_ecg(name: str) -> bool:
    """Say whether a name mentions ECG, or is that of a standard lead."""
    words = words_of(name)
    return bool(_ECG.search(words) or _STANDARD_LEAD.fullmatch(words.partition(" ")[0]))


def is_lead_ii(name: str) -> bool:
    """Say whether a name is that of lead II, plain or modified."""
    return bool(_LEAD_II.search(words_of(name)))


def is_other_signal(name: str, unit: str = "") -> bool:
    """Say whether a name or a unit shows a signal to be something other than an ECG."""
    if unit.lower() in _OTHER_UNITS and not is_ecg(name):
        return True
    # "EEG EKG1" is an ECG on an EEG amplifier, but "ECG HR" is a heart rate.
    words = words_of(name)
    return bool(_OTHER_SIGNAL.search(words.removeprefix("eeg") if _ECG.search(words) else words))
