"""`ecg analyze` on a whole day of signal in each format: memory, linear time, and the joins."""

import tempfile
from pathlib import Path

import harness

# isort: split
import edfio
import numpy as np
import polars as pl

from qbiokernel import ecg

FS = 360
RECORD = harness.data_folder() / "mitdb" / "100"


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
    lead = ecg.read_recording(RECORD).leads[0]
    with tempfile.TemporaryDirectory() as scratch:
        write_days(Path(scratch), lead.read(0, lead.length))
        measure_days(Path(scratch))
    harness.finish()
