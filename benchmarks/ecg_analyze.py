"""`ecg analyze` against NeuroKit2, and on a whole day of signal in each format.

NeuroKit2 only finds the peaks of samples that are already in memory; we also read the file,
label the beats and score them.
"""

import sys
import tempfile
from pathlib import Path

import harness

# isort: split
import edfio
import neurokit2
import numpy as np
import polars as pl
import wfdb

from qbiokernel import ecg

FS = 360
RECORD = harness.data_folder() / "mitdb" / "100"
NEUROKIT_SCRIPT = """
import sys, neurokit2, wfdb
signal = wfdb.read_record(sys.argv[1], layout="uniform", channels=[0]).signals.values[:, 0]
neurokit2.ecg_peaks(neurokit2.ecg_clean(signal, 360), 360)
"""


def compare_in_python(signal):
    for job, source, samples, goal in (
        ("10 s from an array", signal[: 10 * FS], signal[: 10 * FS], None),
        ("30 minutes from file to labels", RECORD, signal, 1),
        ("5 hours from an array", np.tile(signal, 10), np.tile(signal, 10), None),
    ):
        ours_s = harness.seconds(lambda s=source: ecg.analyze(s, FS), 9)
        peer_s = harness.seconds(
            lambda s=samples: neurokit2.ecg_peaks(neurokit2.ecg_clean(s, FS), FS), 9
        )
        harness.report_ratio(job, ours_s, "NeuroKit2's peaks", peer_s, target=goal)


def compare_whole_processes():
    ours_s = min(harness.process(harness.COMMAND, "ecg", "analyze", RECORD)[0] for _ in range(3))
    script = (sys.executable, "-c", NEUROKIT_SCRIPT, RECORD)
    peer_s = min(harness.process(*script)[0] for _ in range(3))
    harness.report_ratio("30 minutes, whole process", ours_s, "NeuroKit2", peer_s, 1, 2)


def write_days(folder, signal):
    """Repeat a record for 24 hours, as two leads of WFDB and EDF and as one of text."""
    digital = np.resize(np.rint(200 * signal).astype("<i2"), 86400 * FS)
    np.repeat(digital, 2).tofile(folder / "day.dat")
    for name, hours in (("day", 24), ("quarter", 6)):
        leads = "".join(f"day.dat 16 200 16 0 0 0 0 {lead}\n" for lead in ("II", "V1"))
        (folder / f"{name}.hea").write_text(f"{name} 2 {FS} {hours * 3600 * FS}\n{leads}")
    leads = [edfio.EdfSignal.from_digital(digital, FS, label=lead) for lead in ("II", "V1")]
    edfio.Edf(leads).write(folder / "day.edf")
    table = pl.DataFrame({"time": np.arange(len(digital)) / FS, "ecg": digital})
    table.write_csv(folder / "day.csv", float_precision=4)


def measure_days(folder):
    for name, output in (
        ("day.hea", "beats.csv"),
        ("day.hea", "beats.json"),
        ("day.edf", "beats.csv"),
        ("day.csv", "beats.csv"),
    ):
        command = (harness.COMMAND, "ecg", "analyze", folder / name, "-o", folder / output)
        elapsed_s, peak_mb = harness.process(*command)
        harness.report_limit(f"24 hours, {name} to {output}, {elapsed_s:.1f} s", peak_mb, "MB", 500)
    day_s, quarter_s = (
        harness.seconds(lambda n=name: ecg.analyze(folder / n), 3) for name in ("day", "quarter")
    )
    harness.report_limit("time for 24 hours over that for 6", day_s / quarter_s, "×", 5)

    # Every repeat of the record holds the same beats, wherever the pieces join.
    once, day = ecg.analyze(RECORD), ecg.analyze(folder / "day")
    repeats = day.lead.length // once.lead.length
    repeat, sample = np.divmod(day.beats.sample, once.lead.length)
    clear_of_the_splice = (sample > FS) & (sample < once.lead.length - FS)
    counts = np.bincount(repeat[clear_of_the_splice])[:repeats]
    harness.report_limit("spread of the count of beats among repeats", np.ptp(counts), "beats", 1)


if __name__ == "__main__":
    signal = wfdb.read_record(RECORD, layout="uniform", channels=[0]).signals.values[:, 0]
    compare_in_python(signal)
    compare_whole_processes()
    with tempfile.TemporaryDirectory() as scratch:
        write_days(Path(scratch), signal)
        measure_days(Path(scratch))
    harness.finish()
