"""Who spoke, and in which language."""

import numpy as np
import pytest

from backend.features.speech.voice import make_sample
from backend.features.transcription.diarization import Evidence, runs, speakers
from backend.media.captions.reader import read_captions
from backend.media.captions.transcript import Word
from backend.models.roles.transcription import TranscriptionClient
from backend.studio import LOCAL
from benchmarks.recorded_speech import plain_words, record
from tests.support.speech import CLIP_WORDS
from tests.support.transcription import TINY, made, transcribed

JOHN = "en_US-john-medium"


def joined(path, *sounds):
    inputs = [word for sound in sounds for word in ("-f", "g722") * (sound.suffix == ".g722") + ("-i", sound)]
    return made(path, *inputs, "-filter_complex", f"concat={len(sounds)}:0:1", "-ar", 16000)


def test_each_speaker_is_named_in_every_format_and_a_saved_voice_is_offered(studio, say, clip, tmp_path):
    first, last = say("I think we should leave before the tide turns tonight."), say("Very well then.")
    talk = joined(tmp_path / "talk.wav", first, say(CLIP_WORDS, JOHN), last)
    library = studio.voices(LOCAL)
    library.save("Linda", make_sample(studio.settings, clip, consent=True), studio.settings)
    try:
        done = transcribed(studio, talk, speakers="auto", model=TINY)
    finally:
        library.delete("Linda")
    turns = [paragraph.split(": ") for paragraph in done.files["talk.txt"].read_text().split("\n\n")]
    assert [(name, text.split()[0]) for name, text in turns] == [
        ("Speaker 1", "I"),
        ("Speaker 2", "The"),
        ("Speaker 1", "Very"),
    ]
    assert "\nSpeaker 2: The" in done.files["talk.srt"].read_text()
    named = [cue.speaker for cue in read_captions(done.files["talk.vtt"])]
    assert named == [segment["speaker"] for segment in done.json["segments"]]
    assert "Speaker 1 of talk.wav sounds like your voice “Linda”." in done.notes


@pytest.mark.parametrize(
    "layout",
    [
        ("-filter_complex", "[1]adelay=4000[b];[0]apad=whole_dur=7[a];[a][b]amerge"),
        ("-filter_complex", "[1]adelay=4000[b]", "-map", 0, "-map", "[b]"),
    ],
    ids=["channels", "tracks"],
)
def test_microphones_tell_even_twins_apart(studio, human, tmp_path, layout):
    path = made(tmp_path / "twins.mka", "-i", human.path, "-i", human.path, *layout, "-c:a", "flac")
    segments = transcribed(studio, path, speakers="auto", model=TINY).json["segments"]
    assert {(cue["start"] > 3.5, cue["speaker"]) for cue in segments} == {
        (False, "Speaker 1"),
        (True, "Speaker 2"),
    }


def piece_of(turns, heard_as, prints, start=0):
    """Builds a piece's evidence. A turn is a voice and a count of words. Segmentation hears `heard_as`."""
    voices = [voice for voice, words in turns for _ in range(words)]
    words = [Word(str(voice), start + 0.4 * n, start + 0.4 * (n + 1)) for n, voice in enumerate(voices)]
    # The two windows number their voices differently.
    activity = np.eye(3)[[[(heard_as[voice] + shift) % 3 for voice in voices] for shift in (0, 1)]]
    found = runs(words, activity)
    own = prints[[int(run.words[0].text) for run in found]]
    own = own + np.random.default_rng(start).normal(scale=0.012, size=own.shape)
    return Evidence.of_piece(found, own / np.linalg.norm(own, axis=1, keepdims=True), activity)


def voices_alike(likeness, count=2):
    """Returns voiceprints of which each two have that likeness."""
    return np.sqrt(likeness) * np.eye(256)[-1] + np.sqrt(1 - likeness) * np.eye(256)[:count]


def pairs_in(*parts, count=None):
    """Returns the pairs of a word's true voice and its label."""
    evidence = Evidence.joined(parts)
    labelled = zip(evidence.runs, speakers(evidence, count, levels=None), strict=True)
    return {(int(word.text), label) for run, label in labelled for word in run.words}


def test_voices_that_a_telephone_blurs_are_two_where_segmentation_hears_two():
    turns, prints = [(0, 12), (1, 12)] * 3, voices_alike(0.88)
    assert pairs_in(piece_of(turns, [0, 1], prints)) == {(0, 0), (1, 1)}
    assert pairs_in(piece_of(turns, [0, 0], prints)) == {(0, 0), (1, 0)}


def test_one_voice_stays_one_though_segmentation_hears_two():
    assert pairs_in(piece_of([(0, 12), (1, 12)] * 3, [0, 1], voices_alike(1))) == {(0, 0), (1, 0)}


def test_a_reply_of_one_word_goes_to_its_speaker_though_its_print_tells_nothing():
    first, second = voices_alike(0.7)
    prints = np.array([first, second, 0.52 * first + 0.48 * second])
    turns = [(0, 12), (1, 12), (0, 12), (2, 1), (0, 12)]
    assert pairs_in(piece_of(turns, [0, 1, 1], prints)) == {(0, 0), (1, 1), (2, 1)}


@pytest.mark.parametrize(("count", "found"), [(None, 3), (2, 2), (1, 1)])
def test_four_hours_of_voiceprints_fall_into_their_voices(count, found, four_hours):
    pairs = pairs_in(*four_hours, count=count)
    assert len({label for _, label in pairs}) == found and len(pairs) == 3


@pytest.fixture(scope="module")
def four_hours():
    rng, prints = np.random.default_rng(0), voices_alike(0.6, count=3)
    return [
        piece_of([(voice, 25) for voice in rng.integers(3, size=3)], [0, 1, 2], prints, start)
        for start in range(0, 4 * 3600, 30)
    ]


@pytest.mark.real_weights
@pytest.mark.parametrize("language", ["", "en"])
def test_each_passage_is_in_its_own_language(studio, human, spanish, tmp_path, language):
    done = transcribed(studio, joined(tmp_path / "both.wav", spanish, human.path), language=language)
    texts = {
        code: " ".join(cue["text"] for cue in done.json["segments"] if cue["language"] == code)
        for code in ("es", "en")
    }
    assert "por favor" in texts["es"].lower() and plain_words(texts["en"]) == plain_words(human.text)
    assert ("also has Spanish, first at 0:00" in done.notes) == bool(language)


def test_a_wrong_guess_at_the_first_seconds_does_not_set_the_language(studio, spanish, tmp_path, monkeypatch):
    """Whisper wavers between Spanish and Italian on this opening, so here it is made to choose wrongly."""
    transcribe = TranscriptionClient.transcribe

    async def wavering(self, samples, *, language, **options):
        is_opening = not language and len(samples) < 11 * 16_000
        return await transcribe(self, samples, language="it" if is_opening else language, **options)

    monkeypatch.setattr(TranscriptionClient, "transcribe", wavering)

    done = transcribed(studio, record(tmp_path / "a.wav", 61, seed=1, language="es").path)

    assert {cue["language"] for cue in done.json["segments"]} == {"es"}
