"""Whom the app answers, and how much it takes on."""

from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class Settings:
    """The limits of one server.

    Attributes
    ----------
    hosts : frozenset of str
        The names, in lower case, that a request's Host header may give.
    upload_bytes, upload_files : int
        The size of a request, and the number of files in it.
    structure_bytes, recording_bytes : int
        The unpacked size of a structure, and of an ECG table.
    samples, days : int
        The length of an ECG lead.
    kept_results, kept_bytes : int
        What the store holds before it drops the result that has been idle longest.
    idle_s : float
        How long a kept result outlives its last use.
    """

    hosts: frozenset[str] = frozenset({"localhost", "127.0.0.1", "::1"})
    upload_bytes: int = 512 * MB
    upload_files: int = 500
    structure_bytes: int = 256 * MB
    recording_bytes: int = 1024 * MB
    samples: int = 100_000_000  # 24 hours at 1,000 Hz are 86 million
    days: int = 7
    kept_results: int = 256
    kept_bytes: int = 1024 * MB
    idle_s: float = 1800
