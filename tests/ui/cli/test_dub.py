from tests.support.transcription import caption_file, made, picture, report


def test_a_dub_that_does_not_fit_is_written_and_fails_only_when_strict(quartet, tmp_path):
    made(tmp_path / "v.mp4", *picture(1))
    caption_file(tmp_path / "v.srt", (0, 1, "This is far too much to say in one second."))
    done = quartet("dub", "v.mp4", "v.srt", "--no-check", "--strict", "-o", "out.mp4")
    assert done.returncode == 1 and "Line 1: It is" in done.stderr and "1 line still wrong" in done.stderr
    assert "Audio: aac" in report(tmp_path / "out.mp4") and (tmp_path / "out.srt").exists()
    assert quartet("inspect", "out.mp4").stdout == "Label: AI-generated\nWatermark: none\n"


def test_translating_without_a_chat_model_says_what_to_set(quartet, tmp_path):
    done = quartet("dub", made(tmp_path / "v.mp4", *picture(1)), "--to", "de", "-o", "out.mp4")
    assert done.returncode == 2 and "set QUARTET_CHAT_URL" in done.stderr
