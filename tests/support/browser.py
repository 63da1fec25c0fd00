"""Steps that every browser test takes."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.programs import missing

DESKTOP = {"viewport": {"width": 1280, "height": 900}, "reduced_motion": "reduce"}


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        missing("Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic", "--disable-gpu"])


def open_tab(page, app, label):
    """Loads the page and returns that tab's panel."""
    page.goto(app.url)
    page.get_by_role("tab", name=label, exact=True).click()
    return page.locator("#tabs > [role=tabpanel]:visible")


def wait_until_done(panel, seconds=600):
    """Fails at once, with the page's own words, if the job fails or is refused."""
    ended = panel.locator(".status[data-state=done], .problem").first
    expect(ended).to_be_visible(timeout=seconds * 1000)
    assert ended.get_attribute("data-state") == "done", ended.inner_text()


def download(page, link, folder):
    with page.expect_download() as started:
        link.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path
