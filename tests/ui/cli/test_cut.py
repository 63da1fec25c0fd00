from benchmarks.recorded_speech import plain_words
from tests.support.transcription import TINY, transcribed


def test_a_recording_is_cut_to_its_edited_transcript(quartet, studio, human, tmp_path):
    (tmp_path / "short.srt").write_text("00:00,000 --> 00:04,000\nYou are the only person.")
    done = quartet("cut", human.path, "short.srt", "--model", TINY, "-o", "short.mp3")
    assert done.stdout.split() == ["short.mp3", "short.cut.srt", "short.otio"], done.stderr
    heard = transcribed(studio, tmp_path / "short.mp3").json["text"]
    assert plain_words(heard) == plain_words("You are the only person.")
    assert human.path.as_uri() in (tmp_path / "short.otio").read_text()


def test_a_cut_never_goes_over_its_source(quartet, human):
    done = quartet("cut", human.path, "--fillers", "-o", human.path)
    assert (done.returncode, "is also an input" in done.stderr) == (2, True)
