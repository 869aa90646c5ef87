"""The beat labels of a WFDB annotation file, in the five classes of ANSI/AAMI EC57."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import wfdb

from qbiokernel.arrays import Bools, Floats, Strings
from qbiokernel.ecg import spans
from qbiokernel.ecg.formats.wfdb_record import wfdb_errors
from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike

# WFDB's beat symbols, grouped as by de Chazal et al. (2004). Any other symbol is not a beat.
_SYMBOLS = {"N": "NLRBejn", "S": "AaJS", "V": "VEr", "F": "F", "Q": "/fQ?"}
CLASS_OF = {symbol: label for label, symbols in _SYMBOLS.items() for symbol in symbols}


@dataclass(frozen=True)
class Reference:
    """The beats that a record's annotators marked.

    Attributes
    ----------
    time_s, symbols, labels : ndarray of shape (beats,)
        Each beat's time, its WFDB symbol and its class.
    in_fibrillation : ndarray of shape (beats,)
        Whether the rhythm notes put the beat in atrial fibrillation.
    flutter_s : ndarray of shape (spans, 2)
        The episodes of ventricular flutter, which EC57 leaves out of beat scoring.
    """

    time_s: Floats
    symbols: Strings
    labels: Strings
    in_fibrillation: Bools
    flutter_s: Floats


def read_reference(record: PathLike, annotator: str = "atr") -> Reference:
    """Read the annotations that lie beside a WFDB record, named without its ``.hea``."""
    path = Path(f"{record}.{annotator}").absolute()
    if not path.is_file():
        raise InputError(f"{record} has no annotation file {path.name}: see --annotator")
    with wfdb_errors(f"{record}.{annotator}", "annotation file"):
        annotation = wfdb.read_annotations(path.with_name(Path(record).name), annotator=annotator)
        fs = annotation.fs or wfdb.read_header(path.with_name(Path(record).name)).fs
    order = np.argsort(annotation.sample_indices, kind="stable")
    time_s = annotation.sample_indices[order] / float(fs)
    symbols = np.array(annotation.symbols, str)[order]
    notes = np.array(annotation.notes or [""] * len(order), str)[order]

    rhythms = np.append("", notes[symbols == "+"])[np.cumsum(symbols == "+")]
    starts_s, stops_s = time_s[symbols == "["], np.append(time_s[symbols == "]"], np.inf)
    flutter_s = spans.merged(np.column_stack([starts_s, stops_s[stops_s.searchsorted(starts_s)]]))
    beats = np.flatnonzero(np.isin(symbols, list(CLASS_OF)) & ~spans.inside(flutter_s, time_s))
    beats = beats[np.diff(time_s[beats], prepend=-np.inf) > 0]  # a beat marked on two signals
    if not len(beats):
        raise InputError(f"{record}.{annotator} labels no beats")
    labels = np.array([CLASS_OF[symbol] for symbol in symbols[beats].tolist()])
    in_fibrillation = np.strings.startswith(rhythms[beats], "(AFIB")
    return Reference(time_s[beats], symbols[beats], labels, in_fibrillation, flutter_s)
