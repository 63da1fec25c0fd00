"""The shared job view, the history and the login, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support import scripted_app
from tests.support.app import serving
from tests.support.browser import download, wait_until_done


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    data = tmp_path_factory.mktemp("view") / "data"
    with serving(data, "--auth", "host:password", command=scripted_app.main) as app:
        yield app


def sign_in(page, app):
    page.goto(app.url)
    page.get_by_label("User").fill("host")
    page.get_by_label("Password").fill("password")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_text("Nothing yet.")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())


def run(page, steps):
    page.get_by_label("Steps").fill(steps)
    page.get_by_role("button", name="Run", exact=True).click()


def test_a_job_shows_progress_survives_a_reload_and_downloads(page, app, tmp_path):
    sign_in(page, app)
    run(page, "<b>one</b> ${1+1} {{x}}, until reloaded")
    expect(page.locator("progress")).to_have_attribute("value", "0.500")
    expect(page.locator("#engine")).to_contain_text("model")
    page.reload()
    expect(page.locator(".status")).to_contain_text("Step 1 of 2")
    (app.data_dir.parent / "model" / "reloaded").touch()
    wait_until_done(page)
    expect(page.locator(".result-text")).to_have_text("<b>one</b> ${1+1} {{x}}, until reloaded")
    assert download(page, page.get_by_role("link", name="out.txt"), tmp_path).read_text().endswith("reloaded")


def test_a_waiting_job_shows_its_place_and_cancel_keeps_what_is_done(browser, page, app):
    sign_in(page, app)
    for steps in ("until free", "kept, until never"):
        run(page, steps)
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.locator(".result-text")).to_have_text("kept")
    with browser.new_context() as context:
        other = context.new_page()
        sign_in(other, app)
        run(other, "theirs")
        expect(other.locator(".status")).to_contain_text("Waiting, 2 jobs ahead")
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator(".status")).to_have_text("Cancelled")
        expect(page.locator(".result-text")).to_have_text("kept")
        wait_until_done(other)
        other.get_by_role("button", name="History").click()
        expect(other.locator(".history b")).to_have_text(["theirs"])
    (app.data_dir.parent / "model" / "free").touch()


def test_a_failure_is_one_message_and_the_form_keeps_its_text(page, app):
    sign_in(page, app)
    run(page, "")
    expect(page.get_by_role("alert")).to_have_text("There are no steps; type one.")
    run(page, "fail")
    expect(page.get_by_role("alert")).to_contain_text("the model said no")
    expect(page.get_by_label("Steps")).to_have_value("fail")


def test_history_reopens_reruns_and_deletes(page, app):
    sign_in(page, app)
    for steps in ("first", "second"):
        run(page, steps)
        expect(page.locator(".result-text")).to_have_text(steps)
    page.get_by_role("button", name="History").click()
    titles, rows = page.locator(".history b"), page.locator(".history li")
    expect(titles).to_have_text(["second", "first"])
    rows.last.get_by_role("button", name="Open").click()
    expect(page.locator(".result-text")).to_have_text("first")
    rows.last.get_by_role("button", name="Delete").click()
    expect(titles).to_have_text(["second"])
    expect(page.get_by_text("Nothing yet.")).to_be_visible()
    rows.last.get_by_role("button", name="Run again").click()
    expect(titles).to_have_text(["second", "second"])
    page.get_by_role("button", name="Your data").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Delete my data").click()
    page.get_by_role("button", name="History").click()
    expect(page.get_by_text("Your jobs will be listed here.")).to_be_visible()
