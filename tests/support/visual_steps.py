"""What a person does on the Video and Image tabs."""

from playwright.sync_api import expect

from tests.support.browser import wait_until_done

_DROP = """(target, [name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    target.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def field(panel, label):
    return panel.get_by_label(label).filter(visible=True).first


def choose(panel, label, option):
    field(panel, label).click()
    panel.page.get_by_role("option", name=option, exact=True).click()


def describe(panel, prompt, size, steps):
    field(panel, "Prompt").fill(prompt)
    for section in ("Look and caption", "Seed and sampling", "Exact size"):
        panel.get_by_role("button", name=section).click()
    panel.get_by_placeholder("Width x height").fill(size)
    field(panel, "Steps").fill(str(steps))


def upload(panel, button, *paths):
    with panel.page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name=button).click()
    chooser.value.set_files(paths)


def drop(panel, path):
    panel.locator(".job-view").evaluate(_DROP, [path.name, list(path.read_bytes())])


def press_and_wait(panel, button, seconds=300):
    """An earlier job may still be in view, so this waits for a link to another."""
    links = panel.locator(".job-result a.download")
    earlier = links.first.get_attribute("href") if links.count() else "none"
    panel.get_by_role("button", name=button).click()
    fresh = panel.locator(f'.job-result:not(:has(a[href="{earlier}"])) a.download, .problem')
    expect(fresh.first).to_be_visible(timeout=seconds * 1000)
    wait_until_done(panel, seconds)
