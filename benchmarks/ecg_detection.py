"""The accuracy of beat detection, beside that of three libraries.

With ``--left-out``, also retrain twice, each time on half of the patients, and score the rest.
"""

import sys
from functools import partial

import harness

# isort: split
import neurokit2
import numpy as np
import sleepecg
from wfdb.processing import xqrs_detect

from qbiokernel import ecg
from qbiokernel.ecg import spans
from qbiokernel.ecg.datasets import DS2, physionet_records
from qbiokernel.ecg.detection import training
from qbiokernel.ecg.detection.beats import detect
from qbiokernel.ecg.filters import RATE_HZ
from qbiokernel.ecg.pieces import prepare
from qbiokernel.ecg.references import read_reference
from qbiokernel.ecg.scoring import match_beats


def ours(lead, judges=None):
    stretch = prepare(lead, 0, int(lead.duration_s) + 1)
    return np.rint(detect(stretch.signal, stretch.damaged, judges).tips * lead.fs / RATE_HZ)


def peer(find):
    return lambda lead: find(lead.read(0, lead.length).astype(float), round(lead.fs))


DETECTORS = {
    "qbiokernel": ours,
    "sleepecg": peer(sleepecg.detect_heartbeats),
    "wfdb XQRS": peer(partial(xqrs_detect, verbose=False)),
    "NeuroKit2": peer(
        lambda x, fs: neurokit2.ecg_peaks(neurokit2.ecg_clean(x, fs), fs)[1]["ECG_R_Peaks"]
    ),
}


def tally(record, detector, second=False):
    """Return the beats matched, the false ones and the missed ones, outside flutter."""
    lead = ecg.read_recording(record).leads[second != (record.name == "114")]  # 114 has MLII second
    reference, found = read_reference(record), np.asarray(detector(lead))
    found = found[~spans.inside(reference.flutter_s, found / lead.fs)]
    matched = len(match_beats(np.rint(reference.time_s * lead.fs), found, lead.fs)[0])
    return np.array([matched, len(found) - matched, len(reference.time_s) - matched])


def report(title, tallies):
    matched, false, missed = np.sum(tallies, axis=0)
    f1 = 200 * matched / (2 * matched + false + missed)
    print(
        f"{title}: F1 {f1:.2f}%, {false} false, {missed} missed of {matched + missed}", flush=True
    )
    return f1


def compare():
    mitdb, svdb = physionet_records("mitdb"), physionet_records("svdb")
    noisy = [header.with_suffix("") for header in (harness.data_folder() / "nstdb").glob("11*.hea")]
    for name, detector in DETECTORS.items():
        first = {record.name: tally(record, detector) for record in mitdb}
        f1 = report(f"{name}, MIT-BIH", list(first.values()))
        if detector is ours:
            harness.report_limit("100% less F1", 100 - f1, "%", 0.6)
        report(f"{name}, DS2", [first[each] for each in DS2])
        report(f"{name}, MIT-BIH's second lead", [tally(each, detector, True) for each in mitdb])
        report(f"{name}, svdb", [tally(each, detector) for each in svdb])
        if noisy:
            report(f"{name}, noise stress test", [tally(each, detector) for each in noisy])


def leave_patients_out():
    records, tallies = training.training_records(), {"mitdb": [], "svdb": []}
    for half in (0, 1):
        detector = partial(ours, judges=training.train(records[half::2]))
        for record in records[1 - half :: 2]:
            tallies[record.parent.name].append(tally(record, detector))
    report("left out, DS1 and paced", tallies["mitdb"])
    report("left out, svdb", tallies["svdb"])


if __name__ == "__main__":
    compare()
    if "--left-out" in sys.argv:
        leave_patients_out()
    harness.finish()
