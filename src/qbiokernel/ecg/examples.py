"""Annotated records, as beats with features and reference labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from qbiokernel.arrays import Bools, Strings
from qbiokernel.ecg import spans
from qbiokernel.ecg.datasets import CREDITS, Progress, physionet_records, silent
from qbiokernel.ecg.describe import describe_lead
from qbiokernel.ecg.errors import LeadNeededError, NotAnEcgError
from qbiokernel.ecg.features import BeatFeatures
from qbiokernel.ecg.formats import read_recording
from qbiokernel.ecg.leads import choose_lead
from qbiokernel.ecg.recording import Lead, Recording
from qbiokernel.ecg.references import Reference, read_reference
from qbiokernel.ecg.scoring import NO_BEAT, match_beats
from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike

_SAME_PERSON = {("mitdb", "202"): "201"}


@dataclass(frozen=True)
class Record:
    """A WFDB record, named without its ``.hea``, and the patient whom it is of."""

    path: Path
    patient: str

    def files(self, annotator: str) -> list[Path]:
        """Return where its header, its signals and its annotations would usually be."""
        return [Path(f"{self.path}.{ending}") for ending in ("hea", "dat", "mat", annotator)]


@dataclass(frozen=True)
class Examples:
    """The beats of one lead of one record.

    Attributes
    ----------
    labels, symbols, in_fibrillation : ndarray of shape (beats,)
        From the reference. A false detection has the label and symbol `NO_BEAT`.
    hidden : ndarray of shape (beats,)
        Whether unreadable signal, or an end of the recording, hides part of the beat.
    missed : ndarray
        The labels of the reference beats that were not detected.
    is_second_lead : bool
    """

    record: Record
    features: BeatFeatures
    labels: Strings
    symbols: Strings
    in_fibrillation: Bools
    hidden: Bools
    missed: Strings
    is_second_lead: bool = False


def find_records(
    sources: Iterable[PathLike], annotator: str = "atr", progress: Progress = silent
) -> list[Record]:
    """Return the records that `sources` name: "mitdb", "svdb", folders, or single records.

    Each record counts as a patient, except that those in one subfolder of a folder are one.
    """
    records: dict[Path, Record] = {}
    for source in sources:
        for record in _records_of(source, annotator, progress):
            records.setdefault(record.path.resolve(), record)
    return list(records.values())


def read_examples(
    record: Record,
    *,
    lead: str | int | None = None,
    annotator: str = "atr",
    detect: bool = False,
    second_lead: bool = False,
) -> list[Examples]:
    """Describe a record's beats, at their annotated positions or as we `detect` them.

    The first result is for `lead`, or the lead that `analyze` would choose. With `second_lead`
    and no `lead`, another follows for the next best ECG lead, if the record has one.
    """
    recording = read_recording(record.path)
    reference = read_reference(record.path, annotator)
    first = choose_lead(recording, lead)
    examples = [_examples(record, first, reference, detect)]
    if second_lead and lead is None and (second := _next_best(recording, first)):
        examples.append(replace(_examples(record, second, reference, detect), is_second_lead=True))
    return examples


def credit_for(records: Sequence[Record]) -> str:
    """Return the credit that is due to the public databases among some records."""
    folders = {record.path.parent.name for record in records}
    return "; ".join(credit for database, credit in CREDITS.items() if database in folders)


def _records_of(source: PathLike, annotator: str, progress: Progress) -> list[Record]:
    path = Path(source)
    if source in CREDITS:
        return [_record(each) for each in physionet_records(str(source), progress)]
    if not path.is_dir():
        is_file_of_record = path.suffix in (".hea", ".dat", f".{annotator}")
        return [_record(path.with_suffix("") if is_file_of_record else path)]
    headers = sorted(path.rglob("*.hea"))
    found = [h.with_suffix("") for h in headers if h.with_name(f"{h.stem}.{annotator}").is_file()]
    if not found:
        raise InputError(
            f"{source} holds no WFDB record with annotations (NAME.hea and NAME.{annotator})"
        )
    return [
        _record(each) if each.parent == path else Record(each, str(each.parent)) for each in found
    ]


def _record(path: Path) -> Record:
    folder = path.resolve().parent
    return Record(path, str(folder / _SAME_PERSON.get((folder.name, path.name), path.name)))


def _next_best(recording: Recording, first: Lead) -> Lead | None:
    others = tuple(lead for lead in recording.leads if lead is not first)
    try:
        return choose_lead(replace(recording, leads=others)) if others else None
    except (LeadNeededError, NotAnEcgError):
        return None


def _examples(record: Record, lead: Lead, reference: Reference, detect: bool) -> Examples:
    annotated = np.rint(reference.time_s * lead.fs).astype(np.int64)
    if annotated[-1] > lead.length + lead.fs:
        raise InputError(f"{record.path} has annotations beyond the end of its signal")
    annotated = annotated.clip(0, lead.length - 1)
    found = describe_lead(lead, None if detect else annotated)
    time_s = found.samples / lead.fs
    scored = ~spans.inside(reference.flutter_s, time_s) | (not detect)
    theirs, ours = match_beats(annotated, found.samples[scored], lead.fs)
    partner = np.full(scored.sum(), -1)  # the appended entry, for a false detection
    partner[ours] = theirs
    return Examples(
        record=record,
        features=found.features.take(scored),
        labels=np.append(reference.labels, NO_BEAT)[partner],
        symbols=np.append(reference.symbols, NO_BEAT)[partner],
        in_fibrillation=np.append(reference.in_fibrillation, False)[partner],
        hidden=found.hidden[scored],
        missed=np.delete(reference.labels, theirs),
    )
