"""Writing labelled beats as a WFDB annotation file."""

from pathlib import Path

import numpy as np

from qbiokernel.ecg.result import Analysis
from qbiokernel.errors import InputError, OutputError
from qbiokernel.outputs import PathLike, whole_file

_RESERVED = ("hea", "dat", "mat", "atr")  # a record's own files, and its reference labels
_UNREADABLE, _CLEAN = -1, 0  # subtypes of WFDB's signal-quality mark "~"
# Beside a WFDB header, a file with any other ending is taken for part of that record.
_OUR_ENDINGS = (".qbk", ".csv", ".json", ".parquet", ".txt", ".png", ".svg", ".pdf")


def write_annotations(analysis: Analysis, path: PathLike) -> None:
    """Write the beats as N, S, V, F and Q, with ``~`` at both ends of each unreadable stretch.

    `path` is a record's name and an annotator's, such as ``100.qbk``.
    """
    import wfdb

    annotator = annotator_of(path)
    spare_records(path)
    beats, lead = analysis.beats, analysis.lead
    marks = np.rint(analysis.unreadable_s.ravel() * lead.fs).astype(np.int64)
    marks = marks[marks < lead.length]
    samples = np.concatenate([marks, beats.sample])
    symbols = np.concatenate([np.full(len(marks), "~"), beats.label])
    subtypes = np.concatenate(
        [np.resize([_UNREADABLE, _CLEAN], len(marks)), np.zeros(len(beats), int)]
    )
    order = np.argsort(samples, kind="stable")
    annotation = wfdb.Annotation(
        "record",
        annotator,
        sample_indices=samples[order],
        symbols=symbols[order].tolist(),
        subtypes=subtypes[order],
        fs=lead.fs,
    )
    with whole_file(path) as scratch:
        wfdb.write_annotations(scratch, annotation)


def spare_records(*outputs: PathLike | None) -> None:
    """Raise if an output would replace a file of a WFDB record, such as its reference labels."""
    for output in filter(None, outputs):
        file = Path(output).resolve()
        if (
            file.is_file()
            and file.suffix.lower() not in _OUR_ENDINGS
            and file.with_suffix(".hea").exists()
        ):
            raise OutputError(
                f"{output} belongs to the WFDB record {file.stem}: choose another name"
            )


def annotator_of(path: PathLike) -> str:
    """Return the ending of an annotation file's name, if it is one that we may write."""
    annotator = Path(path).suffix[1:]
    if not (annotator.isascii() and annotator.isalpha()) or annotator.lower() in _RESERVED:
        raise InputError(
            f"cannot write annotations to {path}: end its name with letters such as .qbk, "
            f"but not .{', .'.join(_RESERVED)}"
        )
    return annotator
