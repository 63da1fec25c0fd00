import numpy as np
import pytest

from backend.errors import Refused
from backend.features.default_voice import default_voice_of
from backend.features.lesson.specs import LessonSpec
from backend.jobs.job import Job
from backend.media.captions.reader import read_captions
from backend.media.metadata import worth_keeping
from backend.media.probe import probe
from backend.media.timeline.montage import Montage
from backend.studio import LOCAL
from tests.support.slides import deck, presentation, stand_in_for_libreoffice
from tests.support.transcription import frame

NOTES = [("Tides", "The sea comes in."), ("Tides", ""), ("The moon", "[pause 1s] The moon pulls it.")]


@pytest.fixture
def lesson(studio, tmp_path):
    slides = deck(tmp_path / "deck.pdf", "One", "Two", "Three")

    def request(**fields):
        spec = LessonSpec.read({"slides": slides, "resolution": "480p"} | fields)
        return spec.request(studio.caller(LOCAL, scratch=tmp_path))

    return request


def test_slides_are_shown_whole_with_their_notes_and_one_changed_note_costs_one_slide(
    studio, lesson, tmp_path, monkeypatch
):
    def made(notes, **options):
        request = lesson(script=presentation(tmp_path / "deck.pptx", notes))
        job = studio.wait(studio.submit(request, LOCAL, **options).id, LOCAL)
        assert job.state == "done", job.error
        return job, [studio.file(job.id, name, LOCAL) for name in job.result.files]

    first, (video, captions, listed) = made(NOTES)

    assert first.result.notes == ("Slide 2 has no notes, and so 3 s of silence.",)
    opening, closing = read_captions(captions)
    assert (opening.text, closing.text) == ("The sea comes in.", "The moon pulls it.")
    (_, _, tides), (start, end, moon) = worth_keeping(video).chapters
    assert (tides, moon, end) == ("Tides", "The moon", pytest.approx(probe(video).duration, abs=0.15))
    assert closing.start - start == pytest.approx(1.6, abs=0.3)
    assert listed.read_text() == f"0:00 Tides\n0:{int(start):02} The moon\n"
    bare, captioned = (frame(video, at).astype(int).reshape(480, -1) for at in (0.1, opening.start + 0.5))
    rows, columns = np.nonzero(bare > 200)
    # The page is 600 by 800, and has all the height above the captions.
    assert (rows.min(), rows.max(), np.ptp(columns)) == (0, 417, pytest.approx(313, abs=1))
    assert np.nonzero(abs(captioned - bare) > 40)[0].min() > 417

    encode, filmed = Montage._encode, []
    monkeypatch.setattr(Montage, "_encode", lambda *given: filmed.append(given[1]) or encode(*given))
    made([("Tides", "The sea goes out again."), *NOTES[1:]], after=first.id)
    assert len(filmed) == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"notes": ["One.", "Two."]}, "deck.pdf has 3 slides, but the script has notes for 2"),
        ({"notes": ["", " ", ""]}, "No slide has any notes"),
        ({"notes": ["One.", "[pause 99s]", ""]}, r"Slide 2: \[pause 99s\] is too long"),
        ({"notes": ["One.", "", "[at 0:10] Three."]}, "Slide 3: Its words are prose and pauses"),
        ({"notes": ["One. [at 0:10]", "", "Three."]}, "Slide 1: Its words are prose and pauses"),
        ({"notes": ["One.", "Two.\n```\ncode\n```", ""]}, "Slide 2: Its words are prose and pauses"),
        ({"notes": ["A word. [pause 60s]" * 70] * 3}, "would last about 21. minutes"),
        ({}, "deck.pdf holds no notes"),
    ],
)
def test_a_refusal_names_its_cause(lesson, fields, cause):
    with pytest.raises(Refused, match=cause):
        lesson(**fields)


def test_a_lesson_keeps_the_default_voice_that_it_was_made_with(studio, tmp_path):
    caller = studio.caller(LOCAL, scratch=tmp_path).choosing("voice", "af_heart")
    spec = LessonSpec.read({"slides": deck(tmp_path / "deck.pdf", "One"), "notes": ["Hello."]})
    request = spec.request(caller)

    assert default_voice_of(Job("a", LOCAL, request.kind, "", lambda: request, 0)) == "af_heart"


def test_a_presentation_alone_is_stand_in_for_libreoffice_libreoffice_and_its_count_is_checked(
    studio, lesson, tmp_path, monkeypatch
):
    stand_in_for_libreoffice(tmp_path, monkeypatch, deck(tmp_path / "drawn.pdf", "One", "Two"))
    request = lesson(slides=presentation(tmp_path / "deck.pptx", NOTES))

    job = studio.wait(studio.submit(request, LOCAL).id, LOCAL)

    assert job.error.startswith("LibreOffice drew 2 of the 3 slides of deck.pptx")


def test_without_libreoffice_a_presentation_asks_for_its_pdf(lesson, tmp_path, monkeypatch):
    monkeypatch.setattr("backend.features.lesson.deck.libreoffice", lambda: None)
    with pytest.raises(Refused, match="without LibreOffice; export it as a PDF"):
        lesson(slides=presentation(tmp_path / "deck.pptx", NOTES))
