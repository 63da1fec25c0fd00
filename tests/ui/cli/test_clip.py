import pytest

from backend.media.captions.reader import read_captions
from tests.support.visual import circle, watch


def test_photos_and_a_script_become_three_files(quartet, tmp_path):
    photos = [circle(tmp_path / name, (160, 90)).name for name in ("é 1.heic", "2.jpg")]
    (tmp_path / "script.txt").write_bytes("\ufeffTip: stay warm.\r\n\r\nGoodbye.\r\n".encode())
    flags = ("--voice", "en_US-ljspeech-medium", "--ratio", "1:1", "--resolution", "192p")
    done = quartet("clip", "--image", *photos, "--script", "script.txt", *flags, "-o", "ad.v2.mp4")

    assert done.stdout.split() == ["ad.v2.mp4", "ad.v2.no-captions.mp4", "ad.v2.srt"], done.stderr
    assert [cue.text for cue in read_captions(tmp_path / "ad.v2.srt")] == ["Tip: stay warm.", "Goodbye."]
    assert watch(tmp_path / "ad.v2.mp4").size == watch(tmp_path / "ad.v2.no-captions.mp4").size == (192, 192)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--image", "gone.jpg"], "Cannot open gone.jpg"),
        (["--image", "a", "b", "--image", "c"], "after one --image"),
    ],
)
def test_a_refusal_is_one_line(quartet, tmp_path, words, cause):
    (tmp_path / "script.txt").write_text("Hello.")
    done = quartet("clip", *words, "--script", "script.txt", "-o", "ad.mp4")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
