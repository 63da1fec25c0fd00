"""How soon the caption editor answers with 3,000 cues, in Chromium: from an edit to the next frame."""

import statistics
import tempfile
from pathlib import Path

from tests.support.app import serving
from tests.support.browser import DESKTOP, chromium, open_new, press, wait_until_done, wait_until_saved
from tests.support.transcription import caption_file, made

CUES = 3000
_TIMED = """async (field, step) => {
    const began = performance.now();
    field.focus();
    if (step === "type") document.execCommand("insertText", false, "a");
    else field.closest("quartet-captions").querySelector(`[data-edit=${step}]`).click();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - began;
}"""


def main() -> None:
    cues = ((n, n + 0.9, f"This is caption number {n},\nand it has two lines.") for n in range(CUES))
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(Path(scratch, "data")) as app,
        chromium() as browser,
    ):
        sound = made(Path(scratch, "a.wav"), "-f", "lavfi", "-i", f"sine=r=8000:d={CUES}")
        panel = open_new(browser.new_page(**DESKTOP), app, "Transcription")
        panel.locator("input[type=file]").first.set_input_files(
            [sound, caption_file(Path(scratch, "a.srt"), *cues)]
        )
        press(panel, "Open captions")
        wait_until_done(panel)
        (field := panel.locator(".cue textarea").nth(CUES // 2)).click()
        for step in ("type", "strike"):
            times = []
            for _ in range(7):
                times.append(field.evaluate(_TIMED, step))
                wait_until_saved(panel)
            print(f"{step}: {statistics.median(times):.0f} ms")


if __name__ == "__main__":
    main()
