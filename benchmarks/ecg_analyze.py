"""`ecg analyze` against NeuroKit2, in Python and as a whole process, on three lengths of record.

NeuroKit2 only finds the peaks, and in Python it is given the samples. We also read the file,
choose the lead, label the beats and score them.
"""

import sys
import tempfile
from pathlib import Path

import harness

# isort: split
import neurokit2
import wfdb

from qbiokernel import ecg

FS = 360
RECORD = harness.data_folder() / "mitdb" / "100"
USUAL = "30 minutes"
FRAMES = {"30 s": 30 * FS, USUAL: 650_000, "5 hours": 6_500_000}
NEUROKIT_SCRIPT = """
import sys, neurokit2, wfdb
signal = wfdb.read_record(sys.argv[1], layout="uniform", channels=[0]).signals.values[:, 0]
neurokit2.ecg_peaks(neurokit2.ecg_clean(signal, 360), 360)
"""


def write_record(folder, frames):
    """Cut or repeat record 100, in its own format."""
    (folder / "r.dat").write_bytes((RECORD.with_suffix(".dat").read_bytes() * 10)[: 3 * frames])
    leads = "".join(f"r.dat 212 200 11 1024 0 0 0 {lead}\n" for lead in ("MLII", "V5"))
    (folder / "r.hea").write_text(f"r 2 {FS} {frames}\n{leads}")
    return folder / "r"


def compare_in_python(length, record):
    signal = wfdb.read_record(record, layout="uniform", channels=[0]).signals.values[:, 0]
    ours_s = harness.seconds(lambda: ecg.analyze(record), 9)
    peer_s = harness.seconds(lambda: neurokit2.ecg_peaks(neurokit2.ecg_clean(signal, FS), FS), 9)
    target = 1 if length == USUAL else None
    harness.report_ratio(f"{length}, Python", ours_s, "NeuroKit2's peaks", peer_s, target=target)


def compare_whole_processes(length, record):
    (ours_s, ours_mb), (peer_s, peer_mb) = (
        min(harness.process(*command, record) for _ in range(3))
        for command in [
            (harness.COMMAND, "ecg", "analyze"),
            (sys.executable, "-c", NEUROKIT_SCRIPT),
        ]
    )
    job, peer = f"{length}, whole process, {ours_mb:.0f} MB", f"NeuroKit2, {peer_mb:.0f} MB,"
    harness.report_ratio(job, ours_s, peer, peer_s, *((1, 2) if length == USUAL else ()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for length, frames in FRAMES.items():
            record = write_record(Path(scratch), frames)
            compare_in_python(length, record)
            compare_whole_processes(length, record)
    harness.finish()
