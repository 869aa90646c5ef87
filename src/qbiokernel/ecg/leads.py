"""Choosing the signal to analyse, by its name and then by how readable it is."""

import numpy as np

from qbiokernel.ecg import spans
from qbiokernel.ecg.detection.beats import detect
from qbiokernel.ecg.errors import LeadNeededError, NotAnEcgError
from qbiokernel.ecg.names import is_ecg, is_lead_ii, is_other_signal, words_of
from qbiokernel.ecg.pieces import prepare
from qbiokernel.ecg.recording import Lead, Recording
from qbiokernel.errors import InputError, LimitError

LOWEST_RATE_HZ = 50
HIGHEST_RATE_HZ = 20_000
SHORTEST_S = 1
LONGEST_DAYS = 31

_PROBE_S = 15
_GLANCE, _SURVEY = 6, 60  # strips: enough to accept a clean lead, and to compare poor ones
_SEAM = 30  # samples on either side of the step from one strip to the next
_MOST_LEADS_TRIED = 16
_GOOD_ENOUGH = 0.85  # the readable share at which the best-named lead is taken at once
_CLEARLY_BETTER = 0.1


def choose_lead(recording: Recording, lead: str | int | None = None) -> Lead:
    """Return the signal that `lead` names or numbers from 0, or else the best ECG lead.

    Lead II comes first, then other signals named as ECG, in the file's order; failing those,
    signals whose names say nothing. A later one wins only if clearly more of it is readable.
    """
    if not any(each.length for each in recording.leads):
        raise InputError(f"{recording.source} holds no samples")
    if lead is not None:
        return _checked(_named(recording, lead), recording.source)
    ranked = _ranked(recording)
    best = _checked(ranked[0], recording.source)
    if len(ranked) == 1 or readable_share(best, _GLANCE) >= _GOOD_ENOUGH:
        return best
    best_share = -1.0
    for each in ranked[:_MOST_LEADS_TRIED]:
        share = readable_share(_checked(each, recording.source))
        if share > best_share + _CLEARLY_BETTER:
            best, best_share = each, share
        if best_share >= _GOOD_ENOUGH:
            break
    return best


def readable_share(lead: Lead, strip_count: int = _SURVEY) -> float:
    """Estimate the share of a lead in which beats can be found, from strips along its length.

    Beats in poor signal count for half.
    """
    count = min(strip_count, max(1, int(lead.duration_s // _PROBE_S)))
    starts_s = ((np.arange(count) + 0.5) * lead.duration_s / count - _PROBE_S / 2).clip(0)
    strips = [
        prepare(lead, start_s, start_s + _PROBE_S) for start_s in starts_s.astype(int).tolist()
    ]
    # Searching the strips end to end costs a fraction of searching each.
    offsets = np.cumsum([0, *(len(strip.signal) for strip in strips)])
    placed = list(zip(strips, offsets, strict=False))
    seams = offsets[1:-1, None] + np.array([-_SEAM, _SEAM])
    damaged = spans.merged(np.vstack([seams, *(strip.damaged + at for strip, at in placed)]))
    distorted = np.vstack([strip.distorted + at for strip, at in placed])
    found = detect(np.concatenate([strip.signal for strip in strips]), damaged)
    poor = found.doubtful | spans.inside(distorted, found.tips)
    readable = 1 - np.diff(found.unreadable).sum() / offsets[-1]
    return float(readable * (1 - poor.mean() / 2)) if poor.size else 0.0


def _ranked(recording: Recording) -> list[Lead]:
    leads = [lead for lead in recording.leads if lead.fs >= LOWEST_RATE_HZ]
    if not leads:
        return [max(recording.leads, key=lambda lead: lead.fs)]
    possible = [lead for lead in leads if not is_other_signal(lead.name, lead.unit)]
    if not possible:
        raise _lead_needed(recording, "has no signal named as an ECG")
    named = [lead for lead in possible if is_ecg(lead.name)]
    return sorted(named or possible, key=lambda lead: not is_lead_ii(lead.name))


def _named(recording: Recording, wanted: str | int) -> Lead:
    leads, text = recording.leads, str(wanted).strip()
    if isinstance(wanted, str):
        words = words_of(text)
        matches = [lead for lead in leads if lead.name == text]
        matches = matches or [lead for lead in leads if words_of(lead.name) == words]
        if not matches and not text.lstrip("-").isdecimal():  # "V1" will do for "ECG V1"
            matches = [lead for lead in leads if f" {words} " in f" {words_of(lead.name)} "]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise _lead_needed(recording, f"has several signals that match {text!r}")
    if text in map(str, range(len(leads))):
        return leads[int(text)]
    raise _lead_needed(recording, f"has no signal {text!r}")


def _lead_needed(recording: Recording, problem: str) -> LeadNeededError:
    names = [lead.name for lead in recording.leads]
    listing = ", ".join(f"{index} ({name})" for index, name in enumerate(names))
    return LeadNeededError(
        f"{recording.source} {problem}: pass --lead with one of {listing}", names
    )


def _checked(lead: Lead, source: str) -> Lead:
    if not lead.fs >= LOWEST_RATE_HZ:
        raise NotAnEcgError(
            f"{source} has {lead.fs:.3g} samples a second, where an ECG needs at least "
            f"{LOWEST_RATE_HZ}: give the waveform, not a series of heart rates"
        )
    if lead.fs > HIGHEST_RATE_HZ:
        raise LimitError(f"{source} is sampled at {lead.fs:g} Hz; the limit is {HIGHEST_RATE_HZ}")
    if lead.duration_s < SHORTEST_S:
        raise NotAnEcgError(f"{source} lasts {lead.duration_s:.2g} s, too short to hold two beats")
    if lead.duration_s > LONGEST_DAYS * 86400:
        raise LimitError(
            f"{source} lasts {lead.duration_s / 86400:.0f} days; the limit is {LONGEST_DAYS}"
        )
    return lead
