"""The structure page, with the real Mol* and Saguaro."""

import io
import re

import gemmi
import numpy as np
import pytest
from matplotlib.colors import rgb_to_hsv, to_rgb
from matplotlib.image import imread
from playwright.sync_api import expect

from qbiokernel import plotting

VIEWERS = """async () => {
  window.model = await import("./static/structure/viewer.js");
  window.tracks = await import("./static/structure/tracks.js");
}"""
# What Mol* finds under a grid of pixels: each one's place, with the residue that is drawn there.
SCAN = """() => {
  const { canvas3d } = model.viewer.plugin;
  const { StructureElement, StructureProperties: of } = molstar.lib.structure;
  const { clientWidth, clientHeight } = document.querySelector("#viewer canvas");
  const found = [];
  for (let x = 60; x < clientWidth - 60; x += 6) for (let y = 6; y < clientHeight; y += 6) {
    const id = canvas3d.identify([x, y])?.id;
    const loci = id && canvas3d.getLoci(id).loci;
    if (loci?.kind !== "element-loci") continue;
    const at = StructureElement.Loci.getFirstLocation(loci);
    const chain = of.chain.auth_asym_id(at).trim();
    found.push({ x, y, chain, resseq: of.residue.auth_seq_id(at) });
  }
  return found;
}"""
SELECTED_IN_BOTH = """([chain, resseq]) => {
  const { StructureElement, StructureProperties: of } = molstar.lib.structure;
  const chosen = [...model.viewer.plugin.managers.structure.selection.entries.values()]
    .map((entry) => StructureElement.Loci.getFirstLocation(entry.selection)).filter(Boolean)
    .map((at) => `${of.chain.auth_asym_id(at)} ${of.residue.auth_seq_id(at)}`);
  const [block] = tracks.board.getSelection("select");
  return `${chosen}` === `${chain} ${resseq}` && block?.rcsbFvTrackDataElement.begin === resseq;
}"""
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(autouse=True)
def _opened(page):
    page.goto("")
    page.evaluate(VIEWERS)


@pytest.fixture
def scan(page, until):
    """Wait until the viewer shows just these chains and is at rest, and say what is where."""

    def look(chains):
        expect(page.locator("#viewer-legend")).not_to_be_empty()
        expect(page.locator("#viewer-status")).to_be_hidden()
        page.locator("#viewer").scroll_into_view_if_needed()
        seen = [None]

        def is_settled():
            seen.append(page.evaluate(SCAN))
            is_moving = page.evaluate("model.viewer.plugin.canvas3d.camera.transition.inTransition")
            shown = {each["chain"] for each in seen[-1]}
            return shown == set(chains) and seen[-1] == seen[-2] and not is_moving

        until(is_settled)
        return seen[-1]

    return look


def pixels_of(page, *colours):
    """Count the pixels of the 3D model, clear of its legend, that have each colour's hue."""
    hsv = rgb_to_hsv(imread(io.BytesIO(page.locator("#viewer").screenshot()))[:-40, :, :3])
    hues = hsv[hsv[..., 1] > 0.2, 0]
    return [np.sum(abs(hues - rgb_to_hsv(to_rgb(colour))[0]) < 0.02) for colour in colours]


def expect_selected_everywhere(page, row):
    label = f"{row['chain']} {row['resseq']} {row['resname']}"
    expect(page.locator("#residue h2")).to_contain_text(label)
    expect(page.locator("#residue-table [aria-selected=true]")).to_contain_text(label)
    expect(page.locator("#track-chain option:checked")).to_have_text(row["chain"])
    page.wait_for_function(SELECTED_IN_BOTH, arg=[row["chain"], row["resseq"]])
    for name in (row["category"], "rbf", "quantum"):
        ring = page.locator(f'[data-name="{name}"] .ring')
        expect(ring).to_be_visible()
        left, top = ring.evaluate("({style}) => [style.left, style.top].map(parseFloat)")
        angles = 3.6 * left - 180, 180 - 3.6 * top
        assert angles == pytest.approx((row["phi"], row["psi"]), abs=0.01)


def test_the_example_is_drawn_and_a_click_in_any_view_selects_in_all(
    page, api, scan, until, click_at
):
    result = api.get("torsion/results/example").json()
    rows = {(row["chain"], row["resseq"]): row for row in result["residues"]}
    page.click("#example")
    for name in ("favored", "allowed", "outliers"):
        percent = f"{result['totals'][f'{name}_percent']:.2f}%"
        expect(page.locator(f"#{name} strong")).to_have_text(percent)
    worst_first = [f"{row['chain']} {row['resseq']} {row['resname']}" for row in result["outliers"]]
    expect(page.locator("#outlier-table td:first-child")).to_have_text(worst_first)

    scan(result["chains"])
    favored, outlying, disputed = pixels_of(page, plotting.SKY, plotting.VERMILION, plotting.PURPLE)
    assert (favored > 5000, outlying > 20, disputed < 5) == (True, True, True)
    page.select_option("#scheme", label="Disagreement")
    until(lambda: pixels_of(page, plotting.PURPLE)[0] > 20)

    drawn = scan(result["chains"])
    owners = {(each["x"], each["y"]): (each["chain"], each["resseq"]) for each in drawn}
    x, y = next(
        (x, y)
        for (x, y), key in owners.items()
        if owners.get((x + 6, y)) == owners.get((x, y + 6)) == key and rows[key]["verdict"]
    )
    page.click("#viewer canvas", position={"x": x + 2, "y": y + 2})
    expect_selected_everywhere(page, rows[owners[x, y]])

    page.click(f"#outlier-table >> text={worst_first[2]}")
    expect_selected_everywhere(page, result["outliers"][2])

    worst = result["outliers"][0]
    click_at("[data-name=quantum] .plane", (worst["phi"] + 180) / 360, (180 - worst["psi"]) / 360)
    expect_selected_everywhere(page, worst)

    page.locator("#tracks").scroll_into_view_if_needed()
    for title in ("Sequence", "DSSP", "wwPDB verdict", "Empirical", "RBF", "Quantum", "Disagree"):
        expect(page.locator("#tracks")).to_contain_text(title)
    page.locator(f'#tracks rect[fill="{plotting.ORANGE}"]').click()
    (allowed,) = [r for (chain, _), r in rows.items() if (chain, r["verdict"]) == ("G", "allowed")]
    expect_selected_everywhere(page, allowed)


def test_it_works_from_the_keyboard(page, api, tab_to):
    result = api.post("torsion", data={"id": "1tii_E"}).json()
    tab_to("#entry")
    page.keyboard.type("1tii_E\n")
    expect(page.locator("#name")).to_be_focused()
    tab_to("#downloads summary")
    with page.expect_download() as download:
        for key in ("Enter", "Tab", "Enter"):
            page.keyboard.press(key)
    expected = api.post("torsion", data={"id": "1tii_E", "format": "csv"}).content
    assert download.value.path().read_bytes() == expected

    page.keyboard.press("n")
    page.keyboard.press("n")
    second = result["outliers"][1]
    expect(page.locator("#residue h2")).to_contain_text(f"E {second['resseq']} ")
    tab_to("#tracks")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#residue h2")).to_contain_text(f"E {second['resseq'] + 1} ")
    page.keyboard.press("Escape")
    expect(page.locator("#residue")).to_contain_text("Pick a residue")

    tab_to("#residue-table th:nth-child(4) button")
    page.keyboard.press("Enter")
    page.keyboard.press("Home")
    lowest = min((row for row in result["residues"] if row["verdict"]), key=lambda row: row["phi"])
    expect(page.locator("#viewer-legend")).to_contain_text("outlier")
    expect_selected_everywhere(page, lowest)


def test_every_chain_shows_and_hostile_names_stay_text(page, chains, choose, scan, until):
    structure = gemmi.read_pdb_string(
        "REMARK 350 BIOMOLECULE: 1\nREMARK 350 APPLY THE FOLLOWING TO CHAINS: D\n"
        "REMARK 350   BIOMT1   1  1.000000  0.000000  0.000000        0.00000\n"
        "REMARK 350   BIOMT2   1  0.000000  1.000000  0.000000        0.00000\n"
        "REMARK 350   BIOMT3   1  0.000000  0.000000  1.000000        0.00000\n" + chains("DG")
    )
    structure.setup_entities()
    structure[0]["D"].name = ""  # as GROMACS and CHARMM leave it
    structure[0]["G"].name = MARKUP  # the chain that assembly 1 leaves out
    choose((f"{MARKUP}.cif", structure.make_mmcif_document().as_string().encode()))
    expect(page.locator("#name")).to_have_text(f"{MARKUP}.cif")

    drawn = [each for each in scan(["", MARKUP]) if each["chain"] == MARKUP]
    middle = drawn[len(drawn) // 2]
    page.hover("#viewer canvas", position={"x": middle["x"], "y": middle["y"]})
    expect(page.locator("#hovered")).to_contain_text(MARKUP)
    page.select_option("#chain", label="(blank)")
    expect(page.locator("#outlier-table")).to_contain_text("No residue is an outlier")
    expect(page.locator("#viewer-legend")).to_contain_text("other")
    until(lambda: pixels_of(page, plotting.SKY)[0] > 1000)
    page.select_option("#chain", label=MARKUP)
    expect(page.locator("#outlier-table")).to_contain_text(f"{MARKUP} 33 ASN")
    page.keyboard.press("n")
    expect(page.locator("#residue h2")).to_contain_text(f"{MARKUP} 33 ASN")
    page.locator("#tracks").scroll_into_view_if_needed()
    page.wait_for_function(SELECTED_IN_BOTH, arg=[MARKUP, 33])
    page.locator(f'#tracks rect[fill="{plotting.ORANGE}"]').hover()
    expect(page.locator("#tracks")).to_contain_text(f"{MARKUP} 32 ASN")

    page.refusals = [422]
    choose((MARKUP, b"no atoms"))
    expect(page.locator("#error")).to_contain_text(MARKUP)
    expect(page.locator("#result")).to_be_hidden()
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_dropped_ensemble_has_a_model_picker_and_is_forgotten_on_leaving(
    page, api, ensemble, scan, until
):
    dropped = page.evaluate_handle(
        """text => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([text], "nmr.pdb"));
          return transfer;
        }""",
        ensemble.decode(),
    )
    with page.expect_response("**/api/v1/torsion") as answer:
        page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    address = api.base_url.join(answer.value.headers["location"])
    expect(page.locator("#notes")).to_contain_text("Over all 2 models")
    expect(page.locator("#outlier-table")).to_contain_text(re.compile("A 33 ASN.*50% of models"))
    first = scan("A")

    page.select_option("#model", label="2")
    expect(page.locator("#outlier-table td:first-child")).to_have_text(["A 32 ASN", "A 35 ASP"])
    until(lambda: scan("A") != first)
    assert api.get(address).status_code == 200
    page.click("nav >> text=API")
    until(lambda: api.get(address).status_code == 404)


def test_a_fetch_shows_that_it_is_under_way_and_why_it_failed(page, archive, monkeypatch, until):
    def fetch(answer):
        archive.routes["/download/9XYZ.cif.gz"] = answer
        page.fill("#entry", "9xyz")
        page.press("#entry", "Enter")

    page.refusals = [404, 502, 502, 502]
    for answer, words in {404: "no entry 9xyz", 429: "too many", "cut off": "cut off"}.items():
        fetch(answer)
        expect(page.locator("#error")).to_contain_text(words)

    monkeypatch.setenv("QBIOKERNEL_TIMEOUT", "0.2")
    held = []
    page.route("**/api/v1/torsion", lambda route: held.append(route))
    with page.expect_request("**/api/v1/torsion"):
        fetch("silence")
    expect(page.locator("#status")).to_have_text("Fetching 9xyz…")
    expect(page.locator("#error")).to_be_hidden()
    until(lambda: held)[0].continue_()
    expect(page.locator("#error")).to_contain_text("timed out")
    expect(page.locator("#status")).to_be_empty()
