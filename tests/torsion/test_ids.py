"""Ids, and fetching them from a local server that plays RCSB and AlphaFold DB."""

import json

import pytest

from qbiokernel.errors import DownloadError, InputError, NotFoundError
from qbiokernel.torsion import EXAMPLE, EntryId, classify, open_structure, parse_id


@pytest.fixture
def archive(service, monkeypatch, tmp_path):
    monkeypatch.setenv("QBIOKERNEL_RCSB_URL", service.url + "/")
    monkeypatch.setenv("QBIOKERNEL_ALPHAFOLD_URL", service.url)
    monkeypatch.setenv("QBIOKERNEL_DATA", str(tmp_path))
    monkeypatch.setenv("QBIOKERNEL_TIMEOUT", "0.5")
    service.routes["/download/1TII.cif.gz"] = EXAMPLE.read_bytes()
    return service


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        (" 1HV4 ", EntryId("1hv4")),
        ("1hv4_a", EntryId("1hv4", "a")),
        ("PDB_00001HV4_AB", EntryId("1hv4", "AB")),
        ("pdb_10021abc", EntryId("pdb_10021abc")),
        ("af-p69905", EntryId("AF-P69905-F1")),
        ("AF-A0A023GPI8-2-F3", EntryId("AF-A0A023GPI8-2-F3")),
    ],
)
def test_ids_are_parsed(text, entry):
    assert parse_id(text) == entry


@pytest.mark.parametrize("text", ["", "abcd", "1hv4.cif", "../1hv4", "1hv4_A/x", "AF-", "１hv4"])
def test_anything_else_is_no_id(text):
    with pytest.raises(InputError, match="is not an id"):
        parse_id(text)


def test_an_entry_is_downloaded_once(archive):
    assert len(classify("1tii").residues) == 712
    result = classify("pdb_00001TII_D")
    assert (result.source, set(result.residues.chain)) == ("pdb_00001TII_D", {"D"})
    assert archive.requests == ["/download/1TII.cif.gz"]


def test_a_file_wins_over_an_id_unless_the_id_is_parsed(
    archive, chain_lines, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1tii").write_text("\n".join(chain_lines("D")))
    assert len(classify("1tii").residues) == 98
    assert len(classify(parse_id("1tii")).residues) == 712


def test_an_extended_id_keeps_its_form(archive):
    archive.routes["/download/pdb_10021abc.cif.gz"] = EXAMPLE.read_bytes()
    assert open_structure("PDB_10021ABC").models == [1]


def predictions(base, *names):
    return json.dumps([{"cifUrl": f"{base}/files/{name}-model_v6.cif"} for name in names]).encode()


def test_alphafold_db_is_asked_for_the_current_file_of_the_right_isoform(archive):
    listed = predictions(archive.url, "AF-P69905-2-F1", "AF-P69905-F1")
    archive.routes["/api/prediction/P69905"] = listed
    archive.routes["/files/AF-P69905-F1-model_v6.cif"] = open_structure(EXAMPLE).to_mmcif().encode()
    assert len(classify("AF-P69905").residues) == len(classify("AF-P69905-F1").residues) == 712
    assert archive.requests == ["/api/prediction/P69905", "/files/AF-P69905-F1-model_v6.cif"]


def test_another_isoform_is_no_substitute(archive):
    archive.routes["/api/prediction/P69905"] = predictions(archive.url, "AF-P69905-2-F1")
    with pytest.raises(NotFoundError, match="no entry AF-P69905-F1"):
        open_structure("AF-P69905")


def test_a_file_on_another_host_is_not_fetched(archive):
    alias = archive.url.replace("127.0.0.1", "localhost")
    archive.routes["/api/prediction/P69905"] = predictions(alias, "AF-P69905-F1")
    with pytest.raises(DownloadError, match="another host"):
        open_structure("AF-P69905")
    assert len(archive.requests) == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (404, "the PDB has no entry 1tii"),
        (429, "too many requests"),
        ("silence", "timed out"),
        ("cut off", "cut off"),
        (b"<html>Sign in to the network</html>", "sent no structure"),
    ],
)
def test_a_failed_download_is_explained_and_not_cached(archive, answer, cause):
    archive.routes["/download/1TII.cif.gz"] = answer
    with pytest.raises(DownloadError, match=cause):
        open_structure("1tii")
    archive.routes["/download/1TII.cif.gz"] = EXAMPLE.read_bytes()
    assert open_structure("1tii").models == [1]
