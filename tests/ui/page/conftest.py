"""One window for all of these tests: a new one, with empty caches, costs as much as a test."""

from contextlib import contextmanager
from unittest import mock

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import DESKTOP, launch_chromium, launch_firefox


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def browser(playwright):
    return launch_chromium(playwright)


@pytest.fixture(scope="package")
def window(browser):
    return browser.new_context(**DESKTOP).new_page()


@pytest.fixture(scope="package")
def firefox_window(playwright):
    return launch_firefox(playwright).new_page(viewport=DESKTOP["viewport"])


@contextmanager
def borrowed(window, app):
    """With no listeners, storage or cookies from an earlier test. An error in a script fails the test."""
    errors = []
    with mock.patch.object(window, "on", wraps=window.on) as on:
        window.on("pageerror", lambda error: errors.append(error))
        yield window
    for call in on.call_args_list:
        window.remove_listener(*call.args)
    window.goto(f"{app.url}/favicon.ico")
    window.evaluate("localStorage.clear(); sessionStorage.clear()")
    window.context.clear_cookies()
    assert not errors


@pytest.fixture
def page(window, app):
    with borrowed(window, app) as page:
        yield page


@pytest.fixture(params=["window", "firefox_window"], ids=["chromium", "firefox"])
def any_page(request, app):
    with borrowed(request.getfixturevalue(request.param), app) as page:
        yield page
