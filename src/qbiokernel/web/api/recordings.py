"""From uploaded files to an analysis that no longer needs them."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from werkzeug.datastructures import FileStorage
from werkzeug.security import safe_join

from qbiokernel import ecg
from qbiokernel.ecg.formats import distinct_recordings
from qbiokernel.errors import InputError, LimitError
from qbiokernel.web.api.fields import file_name
from qbiokernel.web.settings import Settings

READING_FIELDS = ("fs", "decimal", "sheet")
_DAY_S = 86_400
_NEED_A_HEADER = (".dat", ".mat", ".atr")


def analyze_uploads(
    uploads: Sequence[FileStorage], form: dict[str, Any], settings: Settings
) -> ecg.Analysis:
    """Analyse one recording. Its files lie in a private folder for just as long as that takes."""
    with tempfile.TemporaryDirectory(prefix="qbiokernel-") as folder:
        try:
            path = _main_file([_save(upload, folder) for upload in uploads])
            options = {name: form.get(name) for name in READING_FIELDS}
            recording = ecg.read_recording(
                path, name=path.name, max_bytes=settings.recording_bytes, **options
            )
            _check_length(recording, settings)
            return _analyze(recording, form.get("lead")).in_memory()
        except InputError as error:
            error.args = (str(error).replace(folder + os.sep, ""),)
            raise


def _analyze(recording: ecg.Recording, lead: str | None) -> ecg.Analysis:
    try:
        return ecg.analyze(recording, lead=lead)
    except ecg.NotAnEcgError as error:
        if len(recording.leads) < 2:
            raise
        # Another signal may be the ECG, so offer the choice.
        raise ecg.LeadNeededError(str(error), [each.name for each in recording.leads]) from error


def _save(upload: FileStorage, folder: str) -> Path:
    """Save a file under its own name, by which a WFDB header calls it."""
    name = file_name(upload)
    unusable = InputError(f"{name!r} is given twice, or is no name for a file: rename it")
    if (path := safe_join(folder, name)) is None or "\0" in name:
        raise unusable
    try:
        stream = Path(path).open("xb")  # noqa: SIM115  (a full disk is not the name's fault)
    except OSError as error:
        raise unusable from error
    with stream:
        upload.save(stream)
    return Path(path)


def _main_file(paths: list[Path]) -> Path:
    """Return the header of a WFDB record, whatever lies beside it, or else the only file."""
    headers = [path for path in paths if path.suffix == ".hea"]
    if not headers and paths[0].suffix.lower() in _NEED_A_HEADER:
        raise InputError(f"{paths[0].name} is part of a WFDB record: send its .hea file with it")
    found = [Path(path) for path in distinct_recordings(map(str, headers or paths))]
    if len(found) != 1:
        names = ", ".join(path.name for path in (found or headers)[:5])
        raise InputError(f"these files are not one recording ({names}): send one at a time")
    return found[0]


def _check_length(recording: ecg.Recording, settings: Settings) -> None:
    for lead in recording.leads:
        if lead.length > settings.samples or lead.length > settings.days * _DAY_S * lead.fs > 0:
            raise LimitError(
                f"{recording.source} is past the limit of {settings.samples:,} samples a lead and "
                f"{settings.days} days: use the command line"
            )
