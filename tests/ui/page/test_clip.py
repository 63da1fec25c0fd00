from playwright.sync_api import expect

from backend.media import ffmpeg
from backend.media.captions.reader import read_captions
from tests.support.browser import download, open_tab
from tests.support.visual import circle, watch
from tests.support.visual_steps import choose, field, press_and_wait, upload

ODD = "Hello <b>${there}</b>."


def test_a_storyboard_is_laid_out_edited_made_and_there_again_after_a_reload(page, app, tmp_path):
    photo = circle(tmp_path / "phone.jpg", (300, 400))
    ffmpeg.run_sync("-f", "lavfi", "-i", "sine=d=1", tune := tmp_path / "tune.wav")
    panel = open_tab(page, app, "Video")
    field(panel, "Narrated clip").check()
    field(panel, "Script").fill(f"{ODD}\nThis one goes.\nGood night.")
    upload(panel, "Add photos", photo)
    expect(field(panel, "Words of shot 3")).to_have_value("Good night.")
    expect(panel.get_by_label("Script")).to_be_hidden()

    panel.get_by_role("button", name="Remove this shot").nth(1).click()
    field(panel, "Words of shot 2").fill("Goodbye.")
    panel.get_by_role("button", name="Remove photo").nth(1).click()
    expect(panel.locator(".plan:visible").first).to_contain_text("Shot 2: There is nothing to show")
    upload(panel, "Photo of shot 2", photo)
    expect(panel.locator(".plan:visible").first).to_contain_text("720 × 1280 · 2 shots")
    field(panel, "Motion of shot 2").select_option("pan left")
    upload(panel, "Add music", tune)
    expect(panel.get_by_role("button", name="Remove tune.wav")).to_be_visible()
    field(panel, "1:1").check()
    choose(panel, "Resolution", "480p")
    press_and_wait(panel, "Make clip")

    assert watch(download(page, panel.get_by_role("link", name="MP4"), tmp_path)).size == (480, 480)
    subtitles = download(page, panel.get_by_role("link", name="SRT"), tmp_path)
    assert [cue.text for cue in read_captions(subtitles)] == [ODD, "Goodbye."]
    expect(panel.locator(".strip img")).to_have_count(2)
    page.reload()
    expect(field(panel, "Words of shot 1")).to_have_value(ODD)
    expect(field(panel, "Motion of shot 2")).to_have_value("pan left")
    expect(field(panel, "1:1")).to_be_checked()
    expect(panel.get_by_role("button", name="Remove tune.wav")).to_be_visible()
