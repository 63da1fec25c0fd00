"""Which tab is in view, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_tab, wait_until_saved


@pytest.mark.parametrize("picked", ["Video", "Voice cloning"])
def test_a_reload_comes_back_to_its_tab_unless_another_is_picked_while_it_loads(page, app, picked):
    selected = page.get_by_role("tab", selected=True)
    panel = open_tab(page, app, "Image")
    page.reload()
    expect(selected).to_have_text("Image")

    held = []
    with page.route("**/modules/header.js", lambda route: held.append(route)):
        page.reload(wait_until="commit")
        page.get_by_role("tab", name=picked, exact=True).click()
        while not held:
            page.wait_for_timeout(20)
        held[0].continue_()
        wait_until_saved(panel)

    assert selected.inner_text() == picked
