"""Cutting speech into pieces."""

import numpy as np
import pytest

from backend.media.audio.pauses import Piece, pieces
from backend.media.audio.samples import SPEECH_RATE, decode
from backend.media.audio.voice_activity import FRAME
from backend.media.captions.transcript import Word
from benchmarks.recorded_speech import record


@pytest.fixture(scope="module")
def sound(human, tmp_path_factory):
    return decode(record(tmp_path_factory.mktemp("speech") / "speech.wav", 60).path)


@pytest.fixture(scope="module")
def cut(sound):
    return list(pieces(np.array_split(sound, 37), longest=15, first=8))


def test_pieces_fit_share_nothing_and_leave_out_only_silence(sound, cut):
    assert cut[0].seconds <= 8 and max(piece.seconds for piece in cut) <= 15
    kept = np.concatenate([piece.numbers for piece in cut])
    assert (np.diff(kept) > 0).all()
    frames = sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME)
    assert np.abs(np.delete(frames, kept[kept < len(frames)], axis=0)).max() < 0.02


def test_cuts_fall_in_pauses(sound, cut):
    for piece in cut[:-1]:
        assert piece.samples[-FRAME:].std() < sound.std() / 10


def test_a_word_goes_back_to_its_time_in_the_recording(human):
    clip, gap = decode(human.path), np.zeros(20 * SPEECH_RATE, np.float32)
    (piece,) = pieces([gap, clip, gap, clip], longest=30)
    seconds = len(clip) / SPEECH_RATE
    assert piece.seconds < 2 * seconds + 2
    (last,) = piece.placed([Word("conference", piece.seconds - 1, piece.seconds)])
    assert last.end == pytest.approx(40 + 2 * seconds, abs=0.4)
    # Whisper gives a pause to the word after it.
    (first,) = piece.placed([Word("You", piece.seconds / 2 - 0.1, piece.seconds / 2 + 0.6)])
    assert first.start == pytest.approx(40 + seconds, abs=0.3)


@pytest.mark.parametrize(
    ("before", "text", "is_after"),
    [("58,", "here", True), ("end.", "So", True), ("number", "58", False), ("Well,", "yes.", False)],
)
def test_a_word_that_spans_a_pause_goes_to_the_side_that_its_punctuation_shows(before, text, is_after):
    piece = Piece(np.zeros(100 * FRAME, np.float32), np.arange(100), phrases=((0, 50), (60, 100)))

    _, word = piece.placed([Word(before, 0.5, 1.2), Word(text, 1.2, 2.02)])

    assert (word.start, word.end) == ((1.92, 2.02) if is_after else (1.2, 1.6))


def test_speech_after_the_last_word_is_unheard_and_keeps_its_time(human):
    clip, gap = decode(human.path), np.zeros(20 * SPEECH_RATE, np.float32)
    (piece,) = pieces([clip, gap, clip], longest=30)
    first_end = piece.phrases[0][1] * FRAME / SPEECH_RATE
    rest = piece.unheard([Word("conference", first_end - 1, first_end - 0.3)])
    assert rest.start == pytest.approx(20 + len(clip) / SPEECH_RATE, abs=0.3) and rest.end == piece.end
    assert piece.unheard([Word("conference", piece.seconds - 1.5, piece.seconds - 0.7)]) is None
    assert piece.unheard([]) is None


def test_no_more_is_read_than_the_next_piece_needs(sound):
    blocks = iter(np.array_split(sound, 60))
    next(pieces(blocks, longest=10))
    assert len(list(blocks)) > 40


def test_a_phrase_that_one_word_is_stretched_across_is_set_apart(human):
    clip, gap = decode(human.path), np.zeros(SPEECH_RATE, np.float32)
    (piece,) = pieces([clip, gap, clip, gap, clip], longest=30)
    start, end = (frame * FRAME / SPEECH_RATE for frame in piece.phrases[1])
    parts = piece.around_a_skip([Word("a", start, end)])
    assert [len(part.phrases) for part in parts] == [1, 1, 1] and parts[2].end == piece.end
    assert not piece.around_a_skip([Word("a", start, start + 0.9), Word("$1,204.50", start, end)])
