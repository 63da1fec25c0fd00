"""One window for all of these tests: a new one, with empty caches, costs as much as a test."""

from unittest import mock

import pytest

from tests.support.browser import DESKTOP, chromium


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def window(browser):
    return browser.new_page(**DESKTOP)


@pytest.fixture
def page(window, app):
    """With no listeners, storage or cookies from an earlier test."""
    with mock.patch.object(window, "on", wraps=window.on) as on:
        yield window
    for call in on.call_args_list:
        window.remove_listener(*call.args)
    window.goto(f"{app.url}/healthz")
    window.evaluate("localStorage.clear(); sessionStorage.clear()")
    window.context.clear_cookies()
