"""Fetching from outside services, with time-outs, size limits and a cache."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from qbiokernel.errors import DownloadError, LimitError, NotFoundError, OutputError
from qbiokernel.outputs import whole_file

TIMEOUT_S = 30.0  # of silence from the server; QBIOKERNEL_TIMEOUT changes it
MAX_BYTES = 2**30  # well above the largest wwPDB entry and any PhysioNet file that we ask for
_DEADLINE_TIMEOUTS = 20  # a server that trickles is dropped after this many time-outs in all


def data_folder() -> Path:
    """Return the folder of data sets and downloads: ``QBIOKERNEL_DATA``, or the user's cache."""
    if folder := os.environ.get("QBIOKERNEL_DATA"):
        return Path(folder).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("qbiokernel")


def fetch(url: str, destination: Path, *, sha256: str | None = None) -> Path:
    """Download `url` to `destination`, unless it is there already, and return `destination`.

    The file appears only when it has arrived whole and, if `sha256` is given, matches it.
    """
    if destination.exists():
        return destination
    body = fetch_bytes(url)
    if sha256 is not None and hashlib.sha256(body).hexdigest() != sha256.lower():
        raise DownloadError(f"{url} does not match its published checksum: try again")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(
            f"cannot keep downloads in {destination.parent} ({error.strerror}): "
            "set QBIOKERNEL_DATA to a folder that you can write to"
        ) from error
    with whole_file(destination) as scratch:
        scratch.write_bytes(body)
    return destination


def fetch_bytes(url: str, *, max_bytes: int = MAX_BYTES) -> bytes:
    """Return the body that `url` answers with, or raise a `DownloadError` that names the cause."""
    import httpx

    timeout_s = _timeout_s()
    deadline = time.monotonic() + _DEADLINE_TIMEOUTS * timeout_s
    body = bytearray()
    try:
        with httpx.stream("GET", url, timeout=timeout_s, follow_redirects=True) as response:
            _check_status(url, response.status_code)
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > max_bytes:
                    raise LimitError(f"{url} is larger than the limit of {max_bytes >> 20} MB")
                if time.monotonic() > deadline:
                    raise DownloadError(f"{url} is arriving too slowly: try again later")
    except httpx.TimeoutException as error:
        raise DownloadError(f"{url} timed out after {timeout_s:g} s: try again later") from error
    except httpx.RemoteProtocolError as error:
        raise DownloadError(f"the download of {url} was cut off: try again") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise DownloadError(f"cannot reach {url}: {error}") from error
    return bytes(body)


def _timeout_s() -> float:
    setting = os.environ.get("QBIOKERNEL_TIMEOUT", TIMEOUT_S)
    with suppress(ValueError):
        if 0 < float(setting) < 1e6:
            return float(setting)
    raise DownloadError(f"QBIOKERNEL_TIMEOUT must be a number of seconds, not {setting!r}")


def _check_status(url: str, status: int) -> None:
    if status in (404, 410):
        raise NotFoundError(f"{url} does not exist ({status})")
    if status == 429:
        raise DownloadError(f"{url} refused: too many requests (429). Wait, then try again")
    if status != 200:
        raise DownloadError(f"{url} answered with status {status}: try again later")
