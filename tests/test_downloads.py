import hashlib

import pytest

from qbiokernel.downloads import fetch, fetch_bytes
from qbiokernel.errors import DownloadError, LimitError


def test_a_file_is_fetched_once(service, tmp_path):
    service.routes["/a"] = b"body"
    for _ in range(2):
        path = fetch(
            f"{service.url}/a", tmp_path / "new/a", sha256=hashlib.sha256(b"body").hexdigest()
        )
    assert (path.read_bytes(), service.requests) == (b"body", ["/a"])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (404, "does not exist"),
        (429, "too many requests"),
        (503, "status 503"),
        ("silence", "timed out"),
        ("cut off", "cut off"),
        (b"other", "checksum"),
    ],
)
def test_a_failure_names_its_cause_and_keeps_nothing(service, tmp_path, monkeypatch, answer, cause):
    monkeypatch.setenv("QBIOKERNEL_TIMEOUT", "0.3" if answer == "silence" else "30")
    service.routes["/a"] = answer
    with pytest.raises(DownloadError, match=cause):
        fetch(f"{service.url}/a", tmp_path / "a", sha256="0" * 64)
    assert not list(tmp_path.iterdir())


def test_a_body_past_the_limit_is_refused(service):
    service.routes["/a"] = bytes(2000)
    with pytest.raises(LimitError):
        fetch_bytes(f"{service.url}/a", max_bytes=1000)


@pytest.mark.parametrize("setting", ["soon", "0", "nan"])
def test_a_time_out_that_is_no_number_of_seconds_is_named(service, monkeypatch, setting):
    monkeypatch.setenv("QBIOKERNEL_TIMEOUT", setting)
    with pytest.raises(DownloadError, match="QBIOKERNEL_TIMEOUT"):
        fetch_bytes(service.url)
