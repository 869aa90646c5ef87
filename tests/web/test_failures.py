"""Every failure is JSON with a cause and a fitting status."""

import errno
import gzip
import http.client
import json

import pytest

from qbiokernel import torsion
from qbiokernel.web.settings import MB


def cause(response):
    assert response.headers["Content-Type"] == "application/json"
    return response.status_code, response.json()["error"]


def test_ids_are_fetched_once_from_the_configured_hosts(api, archive, chains):
    file = "/files/AF-P69905-F1-model_v6.cif"
    archive.routes["/api/prediction/P69905"] = json.dumps([{"cifUrl": archive.url + file}]).encode()
    archive.routes[file] = torsion.parse_structure(chains("A").encode(), "a").to_mmcif().encode()
    for entry, expected in {"1tii": "DEFGHAC", " 1TII_C ": "C", "AF-P69905": "A"}.items():
        assert api.post("torsion", data={"id": entry}).json()["chains"] == list(expected)
    assert archive.requests == ["/download/1TII.cif.gz", "/api/prediction/P69905", file]


@pytest.mark.parametrize(
    ("answer", "expected", "words"),
    [
        (404, (404, "no_such_entry"), "no entry 1tii"),
        (429, (502, "download_failed"), "too many requests"),
        ("silence", (502, "download_failed"), "timed out"),
        ("cut off", (502, "download_failed"), "cut off"),
    ],
)
def test_a_failed_fetch_is_explained_and_may_be_repeated(
    api, archive, monkeypatch, answer, expected, words
):
    with monkeypatch.context() as patch:
        patch.setitem(archive.routes, "/download/1TII.cif.gz", answer)
        if answer == "silence":
            patch.setenv("QBIOKERNEL_TIMEOUT", "0.2")
        response = api.post("torsion", data={"id": "1tii"})
    assert cause(response) == expected
    assert words in response.json()["message"]
    assert api.post("torsion", data={"id": "1tii"}).status_code == 200


@pytest.mark.parametrize("path", ["torsion", "ecg"])
@pytest.mark.parametrize(
    "content", [b"", b"<html></html>", bytes(range(256)), gzip.compress(b"ATOM" * 99, mtime=0)[:20]]
)
def test_a_file_of_another_kind_is_refused_by_its_own_name(api, scratch, path, content):
    response = api.post(path, files={"file": ("C:\\Users\\me\\mine.txt", content)})
    assert response.status_code == 422
    assert "mine.txt" in response.json()["message"]
    assert "Users" not in response.text
    assert scratch.name not in response.text
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("method", "path", "form", "expected", "field"),
    [
        ("GET", "nothing", None, (404, "not_found"), None),
        ("PUT", "ecg", None, (405, "method_not_allowed"), None),
        ("POST", "torsion", None, (422, "bad_input"), None),
        ("POST", "ecg", None, (422, "bad_input"), None),
        ("POST", "ecg", {"id": "example", "fs": 250}, (422, "bad_input"), None),
        ("POST", "torsion", {"id": "example", "chain": "Z"}, (422, "bad_input"), None),
        ("POST", "torsion", {"id": "example", "chian": "A"}, (422, "invalid_field"), "chian"),
        ("POST", "torsion", {"id": ["example", "1tii"]}, (422, "invalid_field"), "id"),
        ("POST", "torsion?chain=A", {"id": "example"}, (422, "invalid_field"), "chain"),
        ("POST", "ecg", {"file": "night.edf"}, (422, "invalid_field"), "file"),
        ("GET", "torsion/sample?n=100001", None, (422, "invalid_field"), "n"),
        ("GET", "torsion/probe?phi=nan&psi=0", None, (422, "invalid_field"), "phi"),
        ("GET", "ecg/results/example/beats/9999", None, (404, "not_found"), None),
    ],
)
def test_a_wrong_request_is_refused(api, method, path, form, expected, field):
    response = api.request(method, path, data=form)
    assert (cause(response), response.json().get("field")) == (expected, field)


def test_what_a_recording_does_not_settle_is_asked_for(api, bare_csv, wfdb_files):
    response = api.post("ecg", files={"file": ("a.csv", bare_csv)})
    assert (cause(response), response.json()["field"]) == ((422, "sampling_rate_needed"), "fs")
    assert "--" not in response.json()["message"]
    for names, fields in [(["RESP", "ABP"], {}), (["II", "V1"], {"lead": "V1"})]:
        response = api.post("ecg", files=wfdb_files(names), data=fields)
        assert cause(response) == (422, "lead_needed")
        assert (response.json()["field"], response.json()["choices"]) == ("lead", names)


def test_files_that_are_not_one_whole_recording_are_refused(api, wfdb_files, bare_csv):
    dat, header = wfdb_files()
    for files, words in [
        ([dat], "send its .hea file"),
        ([header], "needs the file night.dat"),
        ([header, dat, dat], "given twice"),
        ([header, ("file", ("night.dat", dat[1][1][:1000]))], "The file ends early"),
        ([("file", (name, bare_csv)) for name in ("a.csv", "b.csv")], "not one recording"),
    ]:
        response = api.post("ecg", files=files)
        assert cause(response) == (422, "bad_input")
        assert words in response.json()["message"]


def test_a_long_upload_is_refused_before_it_is_sent(start):
    api = start(upload_bytes=MB)
    connection = http.client.HTTPConnection(api.base_url.host, api.base_url.port, timeout=60)
    connection.request("POST", "/api/v1/ecg", headers={"Content-Length": str(2 * MB)})
    with connection.getresponse() as response:
        assert (response.status, json.load(response)["error"]) == (413, "too_large")


def test_each_limit_gives_413(start, wfdb_files):
    api = start(upload_files=2, structure_bytes=MB, recording_bytes=MB, samples=10**6, days=1)
    packed = gzip.compress(b"0.5\n" * 2 * MB)

    def record(fs, samples):
        header = f"night 1 {fs} {samples}\nnight.dat 16\n".encode()
        return [wfdb_files()[0], ("file", ("night.hea", header))]

    for path, files, fields in [
        ("torsion", {"file": ("a.pdb.gz", packed)}, {}),
        ("ecg", {"file": ("a.csv.gz", packed)}, {"fs": 360}),
        ("ecg", [("file", (f"{k}.dat", b"")) for k in range(20)], {}),
        ("ecg", record(360, 10**6 + 1), {}),
        ("ecg", record(1, 86_401), {}),
    ]:
        assert cause(api.post(path, files=files, data=fields)) == (413, "too_large")
    assert api.post("ecg", files=wfdb_files()).status_code == 200


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (OSError(errno.ENOSPC, "No space left"), (507, "cannot_write")),
        (MemoryError(), (503, "out_of_memory")),
    ],
)
def test_an_exhausted_server_says_so(api, wfdb_files, scratch, monkeypatch, error, expected):
    def fail(*_):
        raise error

    monkeypatch.setattr("werkzeug.datastructures.FileStorage.save", fail)
    assert cause(api.post("ecg", files=wfdb_files())) == expected
    assert not list(scratch.iterdir())
