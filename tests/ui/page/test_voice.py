"""The Voice cloning tab in Chromium, with real Piper and Whisper."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import download, open_tab, wait_until_done
from tests.support.program import Program
from tests.support.speech import CLIP_WORDS, faults

SCRIPT = "Anna: Good morning to you.\nBen: The <b>boats</b> are back. It is a fine day."


@pytest.fixture
def tab(page, app):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield open_tab(page, app, "Voice cloning")
    assert not errors


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True)


def speak(tab, last_line):
    button(tab, "Speak").click()
    expect(tab.locator(".lines [role=textbox]").last).to_have_text(last_line, timeout=300_000)
    wait_until_done(tab)


def takes(tab, app):
    """The sound of each line of the recording in view, once an edit has ended."""
    expect(tab.locator(".recording")).to_have_count(1, timeout=300_000)
    folder = f"results/{tab.locator('.recording').get_attribute('data-job')}"
    with app.client() as client:
        return [
            client.get(f"{folder}/{line['file']}").content
            for line in client.get(f"{folder}/lines.json").json()
        ]


def edited(tab, app, action):
    before = tab.locator(".recording").get_attribute("data-job")
    action()
    expect(tab.locator(f".recording:not([data-job='{before}'])")).to_be_visible(timeout=300_000)
    return takes(tab, app)


def test_typed_text_comes_back_as_speech_that_whisper_reads_back(page, tab, app, tmp_path):
    tab.get_by_label("Text or script").fill(CLIP_WORDS)
    speak(tab, CLIP_WORDS)
    speech = download(page, tab.get_by_text("speech.wav"), tmp_path)
    assert not faults(CLIP_WORDS, Program(app.url).hear(speech.name, speech.read_bytes()))
    button(tab, "Send to Transcription").click()
    expect(page.locator("#transcription-tab").get_by_label("speech.wav").first).to_be_visible()


def test_a_podcast_outlasts_a_reload_and_its_lines_are_edited_alone(page, tab, app, tmp_path):
    (tmp_path / "script.txt").write_text(SCRIPT, encoding="utf-8-sig", newline="\r\n")
    with page.expect_file_chooser() as chooser:
        button(tab, "Open a script").click()
    chooser.value.set_files(tmp_path / "script.txt")
    tab.get_by_label("Voice of Anna").select_option("en_US-ljspeech-medium")
    speak(tab, "It is a fine day.")

    tab = open_tab(page, app, "Voice cloning")
    expect(tab.get_by_label("Text or script")).to_have_value(SCRIPT)
    expect(tab.get_by_label("Voice of Anna")).to_have_value("en_US-ljspeech-medium")
    expect(tab.get_by_label("Line 2", exact=True)).to_have_text("The <b>boats</b> are back.")
    first = takes(tab, app)

    tab.get_by_label("Line 2", exact=True).fill("...")
    button(tab, "Retake line 2").click()
    expect(tab.locator(".problem")).to_contain_text("no words")
    tab.get_by_label("Line 2", exact=True).fill("The ships are back.")
    second = edited(tab, app, button(tab, "Retake line 3").click)
    assert [old == new for old, new in zip(first, second, strict=True)] == [True, False, False]
    assert edited(tab, app, button(tab, "MP3").click) == second
    expect(tab.get_by_text("speech.mp3")).to_be_visible()
    assert "Ben: The ships are back." in download(page, tab.get_by_text("speech.srt"), tmp_path).read_text()


def test_a_clip_is_transcribed_saved_renamed_exported_deleted_and_imported(page, tab, human, tmp_path):
    tab.get_by_role("button", name="Clone a voice").click()
    tab.locator("#voice-clip input[type=file]").set_input_files(human.path)
    expect(tab.get_by_label("What the clip says")).to_have_value(human.text, timeout=300_000)
    tab.get_by_placeholder("Name it to keep it").fill("../x")
    button(tab, "Save voice").click()
    expect(tab.locator("#voice-saved")).to_contain_text("consent")
    tab.get_by_label("I have the speaker's consent").check()
    button(tab, "Save voice").click()
    expect(tab.locator("#voice-choice input")).to_have_value("../x")

    tab.get_by_role("button", name="Voice library").click()
    page.on("dialog", lambda dialog: dialog.accept("Голос 声"))
    button(tab, "Rename").click()
    expect(tab.locator("#voice-choice input")).to_have_value("Голос 声")
    exported = download(page, tab.get_by_role("link", name="Export"), tmp_path)
    assert exported.name == "Голос 声.qvoice"
    button(tab, "Delete").click()
    expect(tab.locator(".shelf")).not_to_contain_text("Голос")

    tab.get_by_label("whose voice I import").check()
    with page.expect_file_chooser() as chooser:
        button(tab, "Import a voice").click()
    chooser.value.set_files(exported)
    tab.get_by_label("Text or script").fill("голос 声: Hello.\nBen: Hi.")
    expect(tab.get_by_label("Voice of голос 声")).to_have_value("Голос 声")
    button(tab, "Delete").click()
    expect(tab.get_by_label("Voice of голос 声")).to_have_value("en_US-john-medium")

    button(tab, "Audition").first.click()
    expect(tab.locator(".lines")).to_contain_text("This is how I sound", timeout=300_000)
