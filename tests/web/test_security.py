"""Whom the server answers, what it will open, and what it gives away."""

import csv
import io

import pytest

from qbiokernel import torsion
from qbiokernel.web.app import create_app

PAGES = ["/", "/sampler", "/ecg", "/kernel", "/api"]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("LAB.test", 200),
        ("other.test", 400),
        ("localhost.other.test:8000", 400),
    ],
)
def test_only_known_names_are_answered(start, host, status):
    api = start(hosts=frozenset({"localhost", "::1", "lab.test"}))
    for address in (api.site, f"{api.site}/static/icon.svg", "kernel"):
        assert api.get(address, headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:1"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "http://localhost:8000"}, 200),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_pages_of_other_sites_may_link_but_not_post(api, headers, status):
    assert api.post("torsion", data={"id": "example"}, headers=headers).status_code == status
    assert api.get(api.site, headers=headers).status_code == 200


def test_every_page_is_confined_and_only_the_viewers_may_evaluate(api):
    for page in [*PAGES, "/missing"]:
        response = api.get(api.site + page)
        assert response.status_code == (200 if page in PAGES else 404)
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        policy = dict(
            part.split(" ", 1) for part in response.headers["Content-Security-Policy"].split("; ")
        )
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert policy["script-src"] == ("'self' 'unsafe-eval'" if page == "/" else "'self'")


def test_results_stay_out_of_caches_while_assets_are_kept(api):
    assert api.get("ecg/results/example/beats").headers["Cache-Control"] == "no-store"
    for address in (f"{api.site}/static/vendor/molstar/molstar.css", "torsion/backdrop"):
        seen = {"If-None-Match": api.get(address).headers["ETag"]}
        assert api.get(address, headers=seen).status_code == 304


def test_debug_mode_cannot_be_switched_on(monkeypatch):
    monkeypatch.setenv("FLASK_DEBUG", "1")
    assert not create_app().debug


def test_an_id_is_never_a_path_or_an_address(api, archive, chains, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1tii").write_text(chains("D"))
    for text in (str(tmp_path / "1tii"), "./1tii", f"{archive.url}/download/1TII.cif.gz"):
        for path in ("torsion", "ecg"):
            assert api.post(path, data={"id": text}).status_code == 422
    assert archive.requests == []
    assert len(api.post("torsion", data={"id": "1tii"}).json()["chains"]) == 7


@pytest.mark.parametrize("place", ["../", "{scratch}/"])
def test_a_wfdb_header_cannot_name_a_file_on_the_server(api, wfdb_files, scratch, place):
    place = place.format(scratch=scratch)
    for _, (name, content) in wfdb_files():
        (scratch / name).write_bytes(content)
    by_signal = wfdb_files(dat=f"{place}night.dat")[1]
    by_segment = ("file", ("all.hea", f"all/1 2 360 21600\n{place}night 21600\n".encode()))
    for header in (by_signal, by_segment):
        assert api.post("ecg", files=[header]).status_code == 422


def test_an_upload_cannot_choose_where_it_is_written(api, bare_csv, scratch):
    for name, status in {"../up.csv": 200, f"{scratch}/up.csv": 200, "..": 422}.items():
        response = api.post("ecg", files={"file": (name, bare_csv)}, data={"fs": 360})
        assert response.status_code == status
        assert not list(scratch.iterdir())


def test_names_stay_text_in_headers_and_spreadsheets(api, chains):
    structure = torsion.parse_structure(chains("D").encode(), "a").hierarchy
    structure[0][0].name = "=1+1"
    files = {"file": ("=SUM(A1); é<b>.cif", structure.make_mmcif_document().as_string().encode())}
    response = api.post("torsion", files=files, data={"format": "csv"})
    assert (
        response.headers["Content-Disposition"] == "attachment; filename=SUMA1_eb-ramachandran.csv"
    )
    row = next(csv.DictReader(io.StringIO(response.text)))
    assert (row["source"], row["chain"]) == ("'=SUM(A1); é<b>.cif", "'=1+1")


def test_a_crash_logs_its_place_but_nothing_that_was_sent(api, chains, monkeypatch, caplog):
    def crash(structure, **_):
        raise KeyError(structure.name)

    files = {"file": ("unpublished.pdb", chains("D").encode())}
    address = api.post("torsion", files=files, data={"keep": "true"}).headers["Location"]
    monkeypatch.setattr(torsion, "classify", crash)
    response = api.get(api.site + address)
    assert (response.status_code, response.json()["error"]) == (500, "internal")
    assert "KeyError in torsion.result" in caplog.text
    for secret in ("unpublished", address.rpartition("/")[2]):
        assert secret not in caplog.text + response.text
