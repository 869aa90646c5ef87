"""The ECG page."""

import pytest
from playwright.sync_api import expect

INKED = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
  .filter((red, k, all) => k % 4 === 0 && red < 60 && all[k + 3] > 128).length"""
FRAME = "({style}) => [style.left, style.width].map(parseFloat)"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(autouse=True)
def _opened(page):
    page.goto("ecg")


def expect_beat(page, beat):
    minute, tenths = divmod(int(10 * beat["time_s"] + 1e-6), 600)
    title = f"({beat['label']}) at {minute}:{tenths / 10:04.1f}"
    expect(page.locator("#beat-name")).to_contain_text(title)


def test_the_example_is_explored_from_the_keyboard(page, api, tab_to, until):
    result = api.get("ecg/results/example").json()
    beats, worst = result["beats"], result["most_unusual"][0]
    odd = [beat for beat in beats if beat["flagged"] or beat["label"] != "N"]
    tab_to("#example")
    page.keyboard.press("Enter")
    expect(page.locator("#beats strong")).to_have_text(str(len(beats)))
    expect_beat(page, worst)
    expect(page.locator("#reasons dt")).to_have_text(worst["reason"].split(", "))
    until(lambda: page.locator("#strip canvas").evaluate(INKED) > 1000)

    after = odd[odd.index(worst) + 1]
    for key, beat in [("n", after), ("p", worst), (".", beats[worst["index"] + 1])]:
        page.keyboard.press(key)
        expect_beat(page, beat)

    left, width = page.locator(".window").evaluate(FRAME)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("-")
    moved, widened = page.locator(".window").evaluate(FRAME)
    assert widened == pytest.approx(2 * width, rel=1e-3)
    assert moved + widened / 2 > left + width / 2

    tab_to("#odd-table .table")
    page.keyboard.press("End")
    expect_beat(page, sorted(odd, key=lambda beat: -beat["anomaly"])[-1])


def test_the_strip_follows_the_pointer_and_the_beats_download(page, api, click_at):
    beats = api.get("ecg/results/example").json()["beats"]
    page.click("#example")
    expect(page.locator("#reasons dt").first).to_be_visible()

    def view_s():
        return [3 * percent for percent in page.locator(".window").evaluate(FRAME)]

    click_at("#timeline .u-over", 0.25, 0.5)
    assert view_s() == pytest.approx([70, 10], abs=0.5)
    page.hover("#strip .u-over")
    box = page.locator("#strip .u-over").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 50, steps=3)
    page.mouse.up()
    start_s, span_s = view_s()
    assert start_s == pytest.approx(73, abs=0.5)

    beat = next(beat for beat in beats if beat["time_s"] > start_s + 4)
    click_at("#strip .u-over", (beat["time_s"] - start_s) / span_s, 0.5)
    expect_beat(page, beat)
    page.click("#spans >> text=All")
    assert view_s() == pytest.approx([0, 300])

    page.click("#downloads summary")
    with page.expect_download() as download:
        page.click("[data-format=csv]")
    assert download.value.suggested_filename == "example-beats.csv"
    assert download.value.path().read_bytes() == api.get("ecg/results/example?format=csv").content


def test_a_missing_rate_is_asked_for_until_it_is_right(page, choose, bare_csv):
    page.refusals = [422, 422]
    choose((f"{MARKUP}.csv", bare_csv))
    expect(page.locator("#question")).to_contain_text(f"{MARKUP}.csv has no sampling rate")
    page.keyboard.type("9000\n")
    expect(page.locator("#question")).to_contain_text("no readable heartbeats")
    page.fill("[name=fs]", "360")
    page.keyboard.press("Enter")
    expect(page.locator("#about")).to_contain_text("360 Hz · 1 min")
    expect(page.locator("#name")).to_have_text(f"{MARKUP}.csv")
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_wfdb_record_is_several_files_and_its_lead_can_be_chosen(page, choose, wfdb_files):
    page.refusals = [422]
    choose(*(file for _, file in wfdb_files(["1", "2"])))
    expect(page.locator("#beat-name")).to_contain_text(" at ")
    expect(page.locator("#about")).to_contain_text("1 in mV")
    page.select_option("#lead", label="2")  # signal number 1, which is flat
    expect(page.locator("#question h2")).to_have_text("Which signal is the ECG?")
    page.select_option("[name=lead]", label="1")
    page.click("#question button")
    expect(page.locator("#question")).to_be_hidden()
    expect(page.locator("#lead")).to_be_visible()
    expect(page.locator("#lead option:checked")).to_have_text("1")
