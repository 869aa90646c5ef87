"""The usual WFDB record, read without the wfdb package: one segment, in format 16 or 212.

Importing wfdb takes ten times as long as analysing half an hour of signal. A header that is not
wholly in this plain form is left to it.
"""

import re
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path

import numpy as np

from qbiokernel.arrays import Floats
from qbiokernel.ecg.recording import Lead, Recording
from qbiokernel.errors import InputError

FILE_NAME = r"[\w-][\w.-]*"  # with no folder in it

# The fields of WFDB's header(5), and the sizes and the missing values of its signal(5).
_RECORD = re.compile(
    r"[\w-]+ +(?P<signals>\d+) +(?P<fs>[1-9]\d*(\.\d+)?) +(?P<frames>[1-9]\d*)"
    r"( +(?P<start>\d\d:\d\d:\d\d( \d\d/\d\d/\d{4})?))?",
    re.ASCII,
)
_SIGNAL = re.compile(
    rf"(?P<file>{FILE_NAME}) +(?P<format>16|212) +(?P<gain>[1-9]\d{{0,9}}(\.\d+)?)"
    r"(\((?P<baseline>-?\d{1,9})\))?(/(?P<unit>[a-zA-Z%]+))? +\d+ +(?P<zero>-?\d{1,9})"
    r" +-?\d+ +-?\d+ +0 +(?P<name>[ -~]+)",
    re.ASCII,
)
_BITS = {"16": 16, "212": 12}
_LONGEST_HEADER, _LONGEST_LINE = 2**16, 255


@dataclass(frozen=True)
class PlainHeader:
    """A header's record line, and its line for each signal."""

    path: Path
    record: re.Match[str]
    signals: list[re.Match[str]]
    start: datetime | time | None

    @property
    def files(self) -> list[Path]:
        """The signal files."""
        return list(dict.fromkeys(self.path.with_name(signal["file"]) for signal in self.signals))

    def recording(self, source: str) -> Recording:
        """Return the record, which is called `source`."""
        fs, frames, leads = float(self.record["fs"]), int(self.record["frames"]), []
        for signal in self.signals:
            together = [other for other in self.signals if other["file"] == signal["file"]]
            channel = _Channel(
                self.path.absolute().with_name(signal["file"]),
                _BITS[signal["format"]],
                len(together),
                together.index(signal),
                int(signal["baseline"] or signal["zero"]),
                float(signal["gain"]),
            )
            held = 8 * channel.path.stat().st_size // (channel.bits * channel.signals)
            if held < frames:
                raise InputError(
                    f"{source} is cut short: {signal['file']} holds {held:,} of the {frames:,} "
                    "samples that its header states"
                )
            leads.append(Lead(signal["name"], signal["unit"] or "mV", fs, frames, channel))
        return Recording(source, tuple(leads), self.start)


def plain_header(path: Path) -> PlainHeader | None:
    """Read a header, if it is in the plain form and its files are there."""
    if path.stat().st_size > _LONGEST_HEADER:
        return None
    lines = [line.strip() for line in path.read_text("utf-8-sig", "replace").split("\n")]
    lines = [line for line in lines if line and not line.startswith("#")]
    if not lines or max(map(len, lines)) > _LONGEST_LINE:
        return None
    record = _RECORD.fullmatch(lines[0])
    signals = list(filter(None, map(_SIGNAL.fullmatch, lines[1:])))
    if not (record and int(record["signals"]) == len(signals) == len(lines) - 1):
        return None
    try:
        header = PlainHeader(path, record, signals, _start(record["start"]))
    except ValueError:
        return None
    one_format = len({signal["format"] for signal in signals}) == 1
    return header if one_format and all(file.is_file() for file in header.files) else None


def _start(text: str | None) -> datetime | time | None:
    if text is None:
        return None
    return datetime.strptime(text, "%H:%M:%S %d/%m/%Y") if "/" in text else time.fromisoformat(text)


@dataclass(frozen=True)
class _Channel:
    """The reader of signal `index` of the `signals` whose samples take turns in one file."""

    path: Path
    bits: int
    signals: int
    index: int
    baseline: int
    gain: float

    def __call__(self, start: int, stop: int) -> Floats:
        first = start - start % 2  # an even frame begins on a whole byte
        count = (stop - first) * self.signals
        raw = np.zeros(-(-count // 2) * self.bits // 4 + 1, np.uint8)
        with self.path.open("rb") as file:
            file.seek(first * self.signals * self.bits // 8)
            if file.readinto(raw.data) < count * self.bits / 8:
                raise InputError(f"{self.path.name} was cut short while it was being read")
        digital = np.empty(stop - first, np.int16)
        for parity in range(min(2, len(digital))):
            # Every second frame has this signal at the same place in its pair of samples.
            place, part = parity * self.signals + self.index, digital[parity::2]
            step = self.signals * self.bits // 4
            words = np.ndarray(len(part), "<i2", raw, place * self.bits // 8, step).copy()
            if self.bits == 16:
                part[:] = words
            elif place % 2 == 0:  # a byte, then the low half of the pair's middle byte
                part[:] = words << 4 >> 4
            else:  # the high half of the middle byte, then a byte
                part[:] = (words << 8 >> 4) & -256 | (words >> 8) & 255
        values = (digital - np.float32(self.baseline)) / np.float32(self.gain)
        values[digital == -(2 ** (self.bits - 1))] = np.nan
        return values[start - first :]
