import hashlib
import io
import zipfile

import pytest

from qbiokernel.ecg.datasets import physionet_records, read_ecg5000
from qbiokernel.errors import DownloadError, InputError

FILES = {"RECORDS": b"800\n801\n"} | {
    f"{record}.{ending}": f"{record} {ending}".encode()
    for record in (800, 801)
    for ending in ("hea", "dat", "atr")
}


@pytest.fixture
def mirror(service, tmp_path, monkeypatch):
    monkeypatch.setenv("QBIOKERNEL_DATA", str(tmp_path))
    monkeypatch.setenv("QBIOKERNEL_PHYSIONET_URL", service.url)
    monkeypatch.setenv("QBIOKERNEL_UCR_URL", service.url)
    return service


def test_a_missing_database_is_downloaded_once(mirror, publish, tmp_path):
    publish("svdb", FILES)
    assert physionet_records("svdb") == [tmp_path / "svdb/800", tmp_path / "svdb/801"]
    assert {path.name: path.read_bytes() for path in (tmp_path / "svdb").iterdir()} == FILES
    mirror.requests.clear()
    physionet_records("svdb")
    assert mirror.requests == []


@pytest.mark.parametrize(
    ("answer", "message"), [(b"other", "checksum"), ("cut off", "cut off"), (503, "503")]
)
def test_a_bad_file_is_not_kept_and_the_download_resumes(
    mirror, publish, tmp_path, answer, message
):
    publish("svdb", FILES)
    mirror.routes["/svdb/1.0.0/801.dat"] = answer
    with pytest.raises(DownloadError, match=message):
        physionet_records("svdb")
    assert not (tmp_path / "svdb/801.dat").exists()
    publish("svdb", FILES)
    mirror.requests.clear()
    physionet_records("svdb")
    assert [path.rpartition("/")[2] for path in mirror.requests[1:]] == ["801.dat", "801.atr"]


def test_a_file_without_a_checksum_is_refused(mirror, publish):
    publish("svdb", FILES)
    digest = hashlib.sha256(FILES["RECORDS"]).hexdigest()
    mirror.routes["/svdb/1.0.0/SHA256SUMS.txt"] = f"{digest} RECORDS\n".encode()
    with pytest.raises(DownloadError, match=r"no checksum for 800\.hea"):
        physionet_records("svdb")


def test_a_record_outside_the_folder_is_refused(mirror, publish):
    publish("svdb", {"RECORDS": b"../800\n"})
    with pytest.raises(InputError, match="not a list of records"):
        physionet_records("svdb")


def test_ecg5000_comes_from_the_archives_zip(mirror):
    mirror.routes["/ECG5000.zip"] = b"<html>moved</html>"
    with pytest.raises(DownloadError, match="not the ECG5000 archive"):
        read_ecg5000("TRAIN")
    with zipfile.ZipFile(body := io.BytesIO(), "w") as archive:
        archive.writestr("ECG5000_TRAIN.txt", "   2.0000000e+00" + "  -1.5e-01" * 140 + "\r\n")
    mirror.routes["/ECG5000.zip"] = body.getvalue()
    beats, classes = read_ecg5000("TRAIN")
    assert beats.tolist() == [[-0.15] * 140]
    assert classes.tolist() == [2]
