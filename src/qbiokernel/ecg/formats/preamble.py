"""What the lines above a text export's samples say: Apple Watch, OpenSignals and others."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from qbiokernel.errors import InputError

_NUMBER = r"(?P<number>\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)"
_NAMED_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|\b(?:fs|sfreq|srate)\b)(?P<before>[^\w]*(?:in )?k?hz)?"
    rf"[\s\"',;:=)\]]*{_NUMBER}\s*(?P<after>khz)?",
    re.IGNORECASE,
)
# An Apple Watch names the rate in its owner's language, but always spells out the unit.
_SPELLED_RATE = re.compile(rf"^(?!.*(?:filt|notch|mains))\D+{_NUMBER}\s*hertz", re.IGNORECASE)
_START = re.compile(
    r"(?:record|start).*?(\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?)"
    r"|(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) [+-]\d{4}",
    re.IGNORECASE,
)
_LEAD = re.compile(
    r"\W*(?:lead|labels)\"?(?::=|[,;:\t])[\s\"]*([^\",;\t]+)[\s\",;]*", re.IGNORECASE
)
_UNIT = re.compile(r"\W*units?\"?(?::=|[,;:\t])[\s\"]*([^\",;\s]+)[\s\",;]*", re.IGNORECASE)


@dataclass(frozen=True)
class Preamble:
    """The facts found. `names` has an entry for each column, None where that is no signal."""

    fs: float | None = None
    start: datetime | None = None
    names: tuple[str | None, ...] = ()
    unit: str = ""


def read_preamble(lines: Sequence[str], source: str) -> Preamble:
    """Gather the sampling rate, the start and the signals' names. Nothing personal is kept."""
    for line in lines:
        if line.startswith("#") and '"sampling rate"' in line and '"column"' in line:
            return _open_signals(line, source)
    rate = _first(_NAMED_RATE, lines) or _first(_SPELLED_RATE, lines)
    lead, unit = (next(filter(None, map(rule.fullmatch, lines)), None) for rule in (_LEAD, _UNIT))
    start = None
    if stamp := _first(_START, lines):
        with suppress(ValueError):
            start = datetime.fromisoformat(stamp[1] or stamp[2])
    names = (lead[1].strip(),) if lead else ()
    return Preamble(_hertz(rate) if rate else None, start, names, unit[1] if unit else "")


def _first(rule: re.Pattern[str], lines: Sequence[str]) -> re.Match[str] | None:
    return next(filter(None, (rule.search(line[:200]) for line in lines)), None)


def _hertz(match: re.Match[str]) -> float:
    number = match["number"]
    if "khz" in match[0].lower():
        return 1000 * float(number.replace(",", "."))
    # No ECG has 1.024 samples a second, or 512,508.
    if re.fullmatch(r"\d[.,]\d{3}", number):
        return float(re.sub(r"\D", "", number))
    return float(number.replace(",", "."))


def _open_signals(line: str, source: str) -> Preamble:
    """Read the JSON line that describes each device, whose columns stand side by side."""
    try:
        described, _ = json.JSONDecoder().raw_decode(line[line.index("{") :])
        devices = sorted(described.values(), key=lambda device: device.get("position", 0))
        names: list[str | None] = []
        for device in devices:
            sensors = dict(zip(device["label"], device["sensor"], strict=True))
            names += [f"{c} {sensors[c]}" if c in sensors else None for c in device["column"]]
        fs = float(devices[0]["sampling rate"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{source} has a damaged OpenSignals header: export it again") from error
    start = None
    with suppress(ValueError, KeyError):
        stamp = f"{devices[0]['date']} {devices[0]['time']}".partition(".")[0]
        start = datetime.strptime(stamp, "%Y-%m-%d %H:%M:%S")
    return Preamble(fs, start, tuple(names))
