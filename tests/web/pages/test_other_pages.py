"""The sampler, kernel and API pages."""

import json

import pytest
from playwright.sync_api import expect


def test_pairs_are_drawn_probed_and_downloaded(page, api, tab_to, click_at):
    page.goto("sampler")
    expect(page.locator("#points strong")).to_have_text("1,000")
    tab_to("[name=n]")
    page.keyboard.type("5000")
    tab_to("[name=seed]")
    page.keyboard.type("7\n")
    totals = api.get("torsion/sample?n=5000&seed=7").json()["totals"]
    for name in ("rbf", "quantum"):
        expect(page.locator(f"#{name} small")).to_have_text(f"{totals[name]:,} of 5,000")

    tab_to("[data-name=rbf] .plane")
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator("[name=phi]")).to_have_value("-53")
    expect(page.locator("#answers dd:not(.wide)")).to_have_text(["allowed"] * 3)
    click_at("[data-name=quantum] .plane", 0.5, 0.75)
    angles = [float(page.input_value(f"[name={name}]")) for name in ("phi", "psi")]
    assert angles == pytest.approx([0, -90], abs=2)
    expect(page.locator("#answers dd:not(.wide)")).to_have_text(["disallowed"] * 3)

    page.click("#downloads summary")
    with page.expect_download() as download:
        page.click("[data-format=csv]")
    expected = api.get("torsion/sample?n=5000&seed=7&format=csv").content
    assert download.value.path().read_bytes() == expected


def test_a_point_is_moved_about_the_reference(page, api, tab_to):
    def expect_values(**query):
        values = api.get("kernel", params=query).json()
        for name in ("angle_factor", "gap_factor", "kernel"):
            expect(page.locator(f"#{name}")).to_have_text(f"{values[name]:.3f}")

    page.goto("kernel")
    expect_values(x1=0.6, x2=1.1)
    tab_to("#x")
    page.keyboard.press("Shift+ArrowLeft")
    expect_values(x1=-0.4, x2=1.1)

    page.hover("#x")
    page.mouse.down()
    page.mouse.move(0, 0, steps=4)  # past the corner of the plane
    page.mouse.up()
    expect_values(x1=-3, x2=3)
    page.select_option("[name=angle]", "fidelity")
    page.fill("[name=gamma]", "0.5")
    expect_values(x1=-3, x2=3, angle="fidelity", gamma=0.5)


def test_a_real_beat_shows_its_qubits(page, api):
    page.goto("kernel")
    expect(page.locator("#qubits svg")).to_have_count(11)
    beats = api.get("ecg/results/example/beats").json()
    index = beats["label"].index("N", beats["label"].index("V"))
    qubits = api.get(f"ecg/results/example/beats/{index}").json()["qubits"]
    page.click("#kinds >> text=Normal")
    turns = [f"turns it {qubit['turn_deg']:.0f}°" for qubit in qubits]
    expect(page.locator("#qubits small")).to_contain_text(turns)


def test_an_example_of_the_api_runs_in_place(page, api):
    page.goto("api")
    for button in page.locator(".example button").all():
        button.press("Enter")
    answers = page.locator(".answer:visible")
    expect(answers.filter(has_text="Running…")).to_have_count(0)
    assert all(text.startswith(("{", "phi,")) for text in answers.all_inner_texts())
    last = page.locator(".example").last
    assert json.loads(answers.last.inner_text()) == api.get(last.get_attribute("data-path")).json()


def test_no_page_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    for path, sign in {
        "sampler": "#answers dt",
        "kernel": "#qubits li",
        "api": ".endpoint",
        "ecg": "#reasons dt",
        "": "#tracks rect",
    }.items():
        page.goto(path)
        for example in page.locator("#example").all():
            example.click()
        expect(page.locator(sign).first).to_be_attached()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
