"""Signals that the ECG tests share."""

import hashlib
from functools import cache

import edfio
import numpy as np
import pytest
import wfdb

from qbiokernel import ecg

BEAT_SYMBOLS = list("NLRejAaJSVEF/fQ")


@pytest.fixture(scope="session")
def example():
    """The shipped recording's samples, in mV at 360 Hz."""
    return edfio.read_edf(ecg.EXAMPLE).signals[0].data


@pytest.fixture(scope="session")
def annotated(data):
    """Read the start of a record's first lead, and the cardiologists' beats, with wfdb alone."""

    @cache
    def read(name, seconds=300):
        stop = seconds * 360
        record = wfdb.read_record(data / name, layout="uniform", channels=[0], stop=stop)
        marks = wfdb.read_annotations(data / f"{name}.atr", stop=stop)
        signal = record.signals.values[:, 0]
        signal.flags.writeable = False
        return signal, marks.sample_indices[np.isin(marks.symbols, BEAT_SYMBOLS)]

    return read


@pytest.fixture
def publish(service):
    """Serve a database's files as PhysioNet does, beside their checksums."""

    def serve(database, files):
        sums = "".join(f"{hashlib.sha256(b).hexdigest()} {name}\n" for name, b in files.items())
        for name, body in (files | {"SHA256SUMS.txt": sums.encode()}).items():
            service.routes[f"/{database}/1.0.0/{name}"] = body

    return serve
