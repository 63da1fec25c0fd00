"""The Voice cloning tab in Chromium, with real Piper and Whisper."""

import pytest
from playwright.sync_api import expect

from tests.support.books import epub
from tests.support.browser import download, open_new, open_tab, press, unfold, wait_until_saved
from tests.support.program import Program
from tests.support.speech import CLIP_WORDS, faults
from tests.support.transcription import report
from tests.support.visual_steps import press_and_wait, upload

SCRIPT = "Anna: Good morning to you.\nBen: The <b>boats</b> are back. It is a fine day."
LINDA, JOHN, CORI = "en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"


@pytest.fixture
def tab(page, app):
    return open_new(page, app, "Voice cloning")


def line(tab, number):
    return tab.get_by_label(f"Line {number}", exact=True)


def picked(tab, label):
    return tab.get_by_label(label, exact=True).locator("option:checked")


def takes(tab, app):
    """The sound of each line of the recording in view."""
    folder = f"results/{tab.locator('.recording').get_attribute('data-job')}"
    with app.client() as client:
        return [
            client.get(f"{folder}/{said['file']}").content
            for said in client.get(f"{folder}/lines.json").json()
        ]


def test_typed_text_comes_back_as_speech_that_whisper_reads_back(page, tab, app, tmp_path):
    tab.get_by_label("Text or script").fill(CLIP_WORDS)
    press_and_wait(tab, "Speak")
    speech = download(page, tab.get_by_text("speech.wav"), tmp_path)
    assert not faults(CLIP_WORDS, Program(app.url).hear(speech.name, speech.read_bytes()))
    press(tab, "Send to Transcription")
    expect(page.locator("#transcription-tab .files")).to_contain_text("speech.wav")


def test_the_script_and_its_lines_are_two_views_of_one_draft(any_page, app):
    tab = open_new(any_page, app, "Voice cloning")
    script = tab.get_by_label("Text or script")
    script.fill(SCRIPT)
    tab.get_by_label("Voice of Anna").select_option(CORI)
    line(tab, 1).fill("Good day. [pause 3s]")
    line(tab, 2).click()
    line(tab, 2).press("Control+a")
    line(tab, 2).press("Delete")
    expect(script).to_have_value("Anna: Good day. [pause 3s]\nBen: It is a fine day.")
    script.focus()
    expect(tab.locator(".lines [role=textbox]")).to_have_text(["Good day. [pause 3s]", "It is a fine day."])
    press(tab, "Undo")
    expect(line(tab, 2)).to_have_text("The <b>boats</b> are back.")

    script.fill("Sue: Hi.\nTom: Hi.\nAnna: Hi.\nJo: Hi.")
    for name, voice in {"Sue": JOHN, "Tom": LINDA, "Anna": CORI, "Jo": JOHN}.items():
        expect(tab.get_by_label(f"Voice of {name}")).to_have_value(voice)
    expect(tab.get_by_text("Sue has this voice too.")).to_be_visible()


def test_a_podcast_outlasts_a_reload_and_its_lines_are_edited_alone(page, tab, app, tmp_path):
    (tmp_path / "script.txt").write_text(SCRIPT, encoding="utf-8-sig", newline="\r\n")
    upload(tab, "Open a script", tmp_path / "script.txt")
    tab.get_by_label("Voice of Anna").select_option(LINDA)
    unfold(tab, "Style and output")
    tab.get_by_label("Check the speech").uncheck()
    press_and_wait(tab, "Speak")

    tab = open_tab(page, app, "Voice cloning")
    expect(tab.get_by_label("Text or script")).to_have_value(SCRIPT)
    expect(tab.get_by_label("Voice of Anna")).to_have_value(LINDA)
    expect(tab.get_by_label("Check the speech")).not_to_be_checked()
    expect(line(tab, 2)).to_have_text("The <b>boats</b> are back.")
    first = takes(tab, app)

    line(tab, 2).fill("[pause soon]")
    press(tab, "Retake line 2")
    expect(tab.locator(".problem")).to_contain_text("is not a pause")
    line(tab, 2).fill("The ships are back.")
    press_and_wait(tab, "Retake line 3")
    second = takes(tab, app)
    assert [old == new for old, new in zip(first, second, strict=True)] == [True, False, False]
    press_and_wait(tab, "MP3")
    assert takes(tab, app) == second
    expect(tab.get_by_text("speech.mp3")).to_be_visible()
    line(tab, 1).fill("Good evening.")
    captions = download(page, tab.get_by_text("speech.srt"), tmp_path).read_text()
    assert "Anna: Good evening." in captions and "Ben: The ships are back." in captions
    expect(page.locator(".card").first).to_contain_text("4 versions")


def test_a_clip_is_transcribed_saved_renamed_exported_deleted_and_imported(page, tab, human, tmp_path):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept("Голос 声")))
    tab.locator("#voice-clip input[type=file]").set_input_files(human.path)
    expect(tab.get_by_label("What the clip says")).to_have_value(human.text, timeout=300_000)
    tab.get_by_placeholder("Name it to keep it").fill("../x")
    wait_until_saved(tab)
    page.reload()
    press(tab, "Save voice")
    expect(tab.get_by_role("alert")).to_contain_text("consent")
    tab.get_by_label("I have the speaker's consent").check()
    tab.get_by_label("Voice name").press("Enter")
    expect(picked(tab, "Voice")).to_have_text("../x")
    tab.get_by_label("What the clip says").clear()
    with page.expect_response(lambda reply: '"sure":true' in (reply.request.post_data or "")):
        press(tab, "Save voice")
    assert asked == ["A voice called “../x” is already saved. Replace it?"]

    unfold(tab, "Voice library")
    press(tab, "Rename")
    expect(picked(tab, "Voice")).to_have_text("Голос 声")
    exported = download(page, tab.get_by_role("link", name="Export"), tmp_path)
    assert exported.name == "Голос 声.qvoice"
    press(tab, "Delete")
    expect(picked(tab, "Voice")).to_have_text("../x (deleted)")
    tab.get_by_label("Text or script").fill("Hello.")
    press(tab, "Speak")
    expect(tab.get_by_role("alert")).to_contain_text("has been deleted; pick another")

    tab.get_by_label("whose voice I import").check()
    upload(tab, "Import a voice", exported)
    # A speaker keeps the voice that it was first shown with, so the import has to come first.
    expect(tab.get_by_label("Voice", exact=True)).to_contain_text("Голос 声")
    tab.get_by_label("Text or script").fill("голос 声: Hello.\nBen: Hi.")
    expect(picked(tab, "Voice of голос 声")).to_have_text("Голос 声")
    tab.get_by_role("button", name="Audition").first.click()
    expect(tab.get_by_role("alert")).to_be_in_viewport()  # nothing here can clone
    press(tab, "Delete")
    expect(picked(tab, "Voice of голос 声")).to_have_text("Голос 声 (deleted)")

    with page.expect_response("**/audition", timeout=300_000) as audition:
        tab.get_by_role("button", name="Audition").first.click()
    assert audition.value.json()["sound"].startswith("data:audio/wav;base64,UklGR")


def test_a_book_opens_and_a_pronunciation_shows_in_its_lines(page, tab, tmp_path):
    upload(tab, "Open a script", epub(tmp_path / "a.epub"))
    expect(tab.get_by_text("Said as: Henry the eighth paid five dollars.")).to_be_visible()
    unfold(tab, "Pronunciation")
    tab.get_by_label("Written").fill("Henry")
    tab.get_by_label("Said", exact=True).fill("Harry")
    page.keyboard.press("Enter")
    expect(tab.get_by_text("Said as: Harry the eighth")).to_be_visible()
    unfold(tab, "Style and output")
    tab.get_by_label("Check the speech").uncheck()
    press_and_wait(tab, "Speak")
    press(tab, "Change or remove Henry")
    expect(tab.get_by_text("Not spoken yet")).to_have_count(1)
    saved = download(page, tab.get_by_text("A _Tale_.m4b"), tmp_path)
    assert saved.name == "A _Tale_.m4b"
    described = report(saved)
    assert "A <Tale>" in described and "attached pic" in described
    expect(tab.get_by_text("Not spoken yet")).to_have_count(0)

    unfold(tab, "Voice library")
    tab.get_by_label("Stock voices").select_option("fr")
    expect(tab.locator(".voices li", has_text="Siwis · French (FR), medium")).to_contain_text("63 MB")
    press(tab, "Close the book")
    tab.get_by_label("Text or script").fill("Bonjour à tous, nous sommes très heureux de vous voir ici.")
    expect(tab.get_by_label("Voice", exact=True)).to_have_value("fr_FR-siwis-medium")
