"""Chromium, watched for console errors and for requests to anywhere but the server."""

import shutil
import time

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_S = 120  # WebGL in software is slow on a busy machine
expect.set_options(timeout=1000 * PATIENCE_S)


# Playwright keeps an event loop running while it is open, which other modules' tests cannot bear.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=[offline, "--no-proxy-server"]
        )


@pytest.fixture
def api(start):
    """Under a prefix, as behind a proxy, so that an address which forgets it fails."""
    return start("/lab")


@pytest.fixture
def page(browser, api):
    """A page whose addresses are relative to the app. `refusals` lists the statuses to expect."""
    size = {"width": 1100, "height": 700}
    context = browser.new_context(base_url=f"{api.site}/", viewport=size, reduced_motion="reduce")
    context.set_default_timeout(1000 * PATIENCE_S)
    page, errors, addresses = context.new_page(), [], []
    page.refusals = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error.message))
    context.on("request", lambda request: addresses.append(request.url))
    yield page
    context.close()
    assert addresses
    assert [url for url in addresses if not url.startswith((api.site, "blob:", "data:"))] == []
    assert len(errors) == len(page.refusals), errors
    for error, status in zip(errors, page.refusals, strict=True):
        assert f"responded with a status of {status}" in error


@pytest.fixture
def until(page):
    """Return the first true answer of a check, which is repeated as the page draws."""

    def wait(check):
        deadline = time.monotonic() + PATIENCE_S
        while not (answer := check()):
            assert time.monotonic() < deadline, "the page never got there"
            page.evaluate("new Promise(requestAnimationFrame)")
        return answer

    return wait


@pytest.fixture
def choose(page):
    """Choose files in the page, each a name and its content."""

    def upload(*files):
        chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in files]
        page.set_input_files("#file", chosen)

    return upload


@pytest.fixture
def tab_to(page):
    """Press Tab until an element has the focus."""

    def press(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    return press


@pytest.fixture
def click_at(page):
    """Click an element at shares of its width and of its height."""

    def click(selector, across, down):
        box = page.locator(selector).bounding_box()
        page.click(selector, position={"x": across * box["width"], "y": down * box["height"]})

    return click
