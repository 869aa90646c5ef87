"""The API gives the command line's numbers, and the library's."""

import gzip
import io
import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from pathlib import Path

import gemmi
import numpy as np
import pytest
import wfdb
from matplotlib.image import imread

from qbiokernel import ecg, torsion
from qbiokernel.kernels import AngleDistanceKernel, QubitEncoding
from qbiokernel.web.api.kernel import SCALE


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def same_as_command(cli):
    def check(response, format, *arguments):
        run = cli(*arguments, "--format", format)
        assert (response.status_code, run.status) == (200, 0)
        parse = json.loads if format == "json" else str.splitlines
        assert parse(response.text) == parse(run.out)

    return check


@pytest.mark.parametrize("format", ["json", "csv"])
class TestTheCommandLineAgrees:
    def test_on_a_structure(self, api, same_as_command, format):
        content = torsion.EXAMPLE.read_bytes()
        Path("a.pdb.gz").write_bytes(content)
        response = api.post(
            "torsion", files={"file": ("a.pdb.gz", content)}, data={"format": format}
        )
        same_as_command(response, format, "torsion", "classify", "a.pdb.gz")

    def test_on_an_ensemble(self, api, same_as_command, format, ensemble):
        Path("nmr.pdb").write_bytes(ensemble)
        fields = {"format": format, "all_models": "true"}
        response = api.post("torsion", files={"file": ("nmr.pdb", ensemble)}, data=fields)
        same_as_command(response, format, "torsion", "classify", "nmr.pdb", "--all-models")

    def test_on_an_id(self, api, same_as_command, format):
        response = api.post("torsion", data={"id": "1tii_D", "format": format})
        same_as_command(response, format, "torsion", "classify", "1tii_D")

    def test_on_a_sample(self, api, same_as_command, format):
        response = api.get("torsion/sample", params={"n": 200, "seed": 7, "format": format})
        same_as_command(response, format, "torsion", "sample", "-n", 200, "--seed", 7)

    def test_on_an_edf_file(self, api, same_as_command, format):
        content = ecg.EXAMPLE.read_bytes()
        Path("a.edf").write_bytes(content)
        response = api.post("ecg", files={"file": ("a.edf", content)}, data={"format": format})
        same_as_command(response, format, "ecg", "analyze", "a.edf")

    def test_on_a_wfdb_record(self, api, same_as_command, format, wfdb_files):
        for _, (name, content) in wfdb_files():
            Path(name).write_bytes(content)
        response = api.post("ecg", files=wfdb_files(), data={"format": format})
        same_as_command(response, format, "ecg", "analyze", "night.hea")

    def test_on_a_table_of_samples(self, api, same_as_command, format, bare_csv):
        Path("a.csv").write_bytes(bare_csv)
        fields = {"format": format, "fs": 360}
        response = api.post("ecg", files={"file": ("a.csv", bare_csv)}, data=fields)
        same_as_command(response, format, "ecg", "analyze", "a.csv", "--fs", 360)


def test_the_map_is_the_command_lines(api, same_as_command):
    same_as_command(api.get("torsion/map?format=csv"), "csv", "torsion", "map")


def test_a_record_of_many_segments_is_one_recording(api, data):
    folder = data / "ecg-files" / "wfdb" / "multi-segment" / "041s"
    files = [("file", (path.name, path.read_bytes())) for path in folder.iterdir()]
    beats = api.post("ecg", files=files).json()["beats"]
    assert [beat["sample"] for beat in beats] == ecg.analyze(folder / "041s").beats.sample.tolist()


@pytest.mark.parametrize("name", ["ECG 9.41\u202fAM.csv", "心電図.csv", "я" * 125 + ".csv"])
def test_any_name_that_a_file_can_have_will_do(api, bare_csv, name):
    response = api.post("ecg", files={"file": (name, bare_csv)}, data={"fs": 360})
    assert response.json()["source"].endswith(name[-50:])


def test_a_probe_answers_as_the_sample_did(api):
    points = api.get("torsion/sample?n=1&seed=3").json()["points"]
    angles = {name: points[name][0] for name in ("phi", "psi")}
    assert api.get("torsion/probe", params=angles).json()["points"] == points


@pytest.mark.parametrize("name", ["rbf", "quantum", "empirical", "general"])
def test_a_backdrop_has_phi_to_the_right_and_psi_upwards(api, name):
    picture = imread(io.BytesIO(api.get("torsion/backdrop", params={"name": name}).content))

    def is_shaded(phi, psi):
        return (
            picture[len(picture) * (180 - psi) // 360, len(picture) * (phi + 180) // 360, 0] < 0.9
        )

    assert is_shaded(-140, 110)
    assert not any(is_shaded(*each) for each in [(140, 110), (-140, -110), (140, -110)])


def test_a_kept_structure_gives_its_chains_models_and_coordinates(api, ensemble):
    response = api.post("torsion", files={"file": ("nmr.pdb", ensemble)}, data={"keep": "true"})
    address = api.site + response.headers["Location"]
    assert api.get(address).json() == response.json()
    second = api.get(address, params={"model": 2, "chain": "A"}).json()
    assert {(row["model"], row["chain"]) for row in second["residues"]} == {(2, "A")}

    brief = api.get(address, params={"all_models": "true", "brief": "true"}).json()
    assert "residues" not in brief
    assert (brief["outliers"][0]["resseq"], brief["outliers"][0]["outlier_share"]) == (33, 0.5)

    text = api.get(address, params={"model": 2, "format": "cif"}).text
    drawn = gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])[0]
    assert drawn[0][0][0].pos.dist(gemmi.read_pdb_string(ensemble)[1][0][0][0].pos) < 1e-3


@pytest.mark.parametrize(
    ("path", "name", "magic"),
    [
        ("torsion/results/example?format=pdf", "1tii-ramachandran.pdf", b"%PDF"),
        ("torsion/sample?n=9&seed=2&format=svg", "sample-9-seed-2.svg", b"<?xml"),
        ("ecg/results/example?format=png", "example-beats.png", b"\x89PNG"),
    ],
)
def test_pictures_download(api, path, name, magic):
    response = api.get(path)
    assert response.headers["Content-Disposition"] == f"attachment; filename={name}"
    assert response.content.startswith(magic)


@pytest.mark.parametrize("viewer", ["coot", "pymol", "chimerax"])
def test_scripts_of_the_outliers_download(api, viewer):
    result = torsion.classify(torsion.open_structure(torsion.EXAMPLE, name="1tii"))
    response = api.get("torsion/results/example", params={"format": viewer})
    assert response.text == getattr(torsion, f"{viewer}_script")(result)


def test_a_kept_recording_outlives_its_files(api, wfdb_files, signal, scratch):
    response = api.post("ecg", files=wfdb_files(), data={"keep": "true"})
    address, beats = api.site + response.headers["Location"], response.json()["beats"]
    assert not list(scratch.iterdir())

    close = api.get(f"{address}/trace", params={"start_s": 1, "stop_s": 2}).json()
    assert close["values"] == pytest.approx(signal[360:720], abs=0.003)
    whole = api.get(f"{address}/trace", params={"points": 100}).json()
    assert len(whole["values"]) == 100
    assert max(whole["values"]) == pytest.approx(signal.max(), abs=0.003)

    timeline = api.get(f"{address}/beats").json()
    assert timeline == {name: [beat[name] for beat in beats] for name in timeline}
    index = timeline["label"].index("V")
    detail = api.get(f"{address}/beats/{index}").json()
    assert detail["beat"] == pytest.approx(beats[index], abs=1e-4)
    assert detail["reasons"][0]["text"] in beats[index]["reason"]
    assert np.linalg.norm([q["bloch"] for q in detail["qubits"]], axis=1) == pytest.approx([1] * 11)

    Path("night.qbk").write_bytes(api.get(address, params={"format": "wfdb"}).content)
    assert list(wfdb.read_annotations("night.qbk").sample) == [beat["sample"] for beat in beats]


@pytest.mark.parametrize("angle", ["reference", "origin", "fidelity"])
def test_the_kernel_is_the_librarys_and_the_product_of_its_parts(api, angle):
    fixed = {"y1": -1, "y2": 2, "gamma": 2, "angle": angle}
    pair = api.get("kernel", params=fixed | {"x1": 2, "x2": 0}).json()
    kernel = AngleDistanceKernel(QubitEncoding(SCALE), 2, angle).fit([[-1, -1], [1, 1]])
    assert pair["kernel"] == pytest.approx(kernel([[2, 0]], [[-1, 2]]).item())
    assert pair["angle_factor"] == pytest.approx((1 + np.cos(np.radians(pair["theta_deg"]))) / 2)
    assert pair["gap_factor"] == pytest.approx(np.exp(-2 * pair["gap"]))
    assert pair["kernel"] == pytest.approx(pair["angle_factor"] * pair["gap_factor"])
    field = api.get("kernel/field", params=fixed | {"side": 3}).json()  # cells at −2, 0 and 2
    assert field["kernel"][1][2] == pytest.approx(pair["kernel"], abs=1e-3)


def test_clients_at_once_each_get_their_own_result(api, chains, signal):
    def ask(k):
        if k % 2:
            content = gzip.compress(chains("DEFGHAC"[k // 2]).encode())
            return api.post("torsion", files={"file": (f"{k}.pdb.gz", content)}).json()
        content = "\n".join(map(str, signal[360 * k :])).encode()
        return api.post("ecg", files={"file": ("same-name.csv", content)}, data={"fs": 360}).json()

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(ask, range(12)))
    assert together == [ask(k) for k in range(12)]
    assert not any("error" in answer for answer in together)


def test_the_examples_on_the_api_page_work(api, capsys):
    page = api.get(f"{api.site}/api").text
    blocks = re.findall(r'<code class="(shell|python)">(.*?)</code>', page, re.DOTALL)
    *commands, python = (unescape(re.sub("<.*?>", "", text)) for _, text in blocks)
    assert len(commands) >= 10
    for command in commands:
        _, address, *words = shlex.split(command)
        options = list(zip(words[::2], words[1::2], strict=True))
        form = {
            name: (value[1:], Path(value[1:]).read_bytes()) if value[0] == "@" else (None, value)
            for name, value in (text.split("=") for option, text in options if option == "-F")
        }
        response = api.post(address, files=form) if form else api.get(address)
        assert response.status_code == 200, command
        Path(dict(options).get("-o", "printed")).write_bytes(response.content)
    exec(python, {})
    assert capsys.readouterr().out.startswith("G 33 ")
