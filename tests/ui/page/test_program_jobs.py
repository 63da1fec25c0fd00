"""A job that a program made opens on its tab, and the tab's controls come from the job's spec."""

import pytest
from pydantic import Field

from backend.features.brands import Brand
from backend.features.lesson.specs import LessonSpec
from backend.features.spec import read_spec
from backend.features.tasks import all_tasks
from backend.features.visual.specs import ImageSpec
from backend.jobs.job import Result
from backend.media.video.look import Look
from backend.settings import Settings
from backend.studio import LOCAL, Studio
from tests.support.program import data_url
from tests.support.slides import deck, presentation, stand_in_for_libreoffice
from ui.page.binding import Binding
from ui.page.form import with_spec_fields
from ui.page.image import ImageForm, ImageTab
from ui.page.layout import TABS


@pytest.fixture
def idle_studio(tmp_path):
    """Its jobs are done at once, with no model."""

    async def nothing(request, work):
        return Result()

    with Studio(Settings(data_dir=tmp_path / "data"), dict.fromkeys(all_tasks(), nothing)) as studio:
        yield studio


@pytest.fixture
def opened(idle_studio):
    def opened(given):
        with idle_studio.data.temporary_folder() as scratch:
            caller = idle_studio.caller(LOCAL, idle_studio.data.root / scratch)
            request, spec = read_spec(given, caller).resolved(caller)
            job = idle_studio.wait(idle_studio.submit(request, LOCAL, spec=spec).id, LOCAL)
        tab = TABS[idle_studio.projects.get(LOCAL, job.project).tab](idle_studio, LOCAL, job.project)
        tab.project.settle()
        assert tab.parts()
        return tab, job.request

    return opened


def test_speech_opens_with_its_cast_seed_and_takes(opened):
    cast = {"Ann": "en_US-ljspeech-medium", "Ben": "en_GB-cori-high"}
    given = {
        "text": "Ann: Hi.\nBen: Hello.",
        "cast": cast,
        "seed": 7,
        "takes": 2,
        "speed": 1.1,
        "format": "mp3",
    }

    tab, request = opened({"job": "speak", "title": "Greetings", "retakes": {"0:Hi.": 1}} | given)

    assert (tab.name, tab.form.seed, tab.form.takes, tab.form.book_title) == ("voice", "7", "2", "Greetings")
    assert tab.request() == request


def test_a_script_file_opens_as_its_text(opened):
    tab, request = opened(
        {"job": "speak", "script": "data:;name=a.txt;base64,SGVsbG8gdGhlcmUu", "voice": "alloy"}
    )

    assert tab.form.script == "Hello there."
    assert tab.request().lines == request.lines


def test_a_moving_photo_opens_with_its_picture(opened, photo):
    tab, request = opened(
        {"job": "video", "images": [data_url(photo)], "pan_zoom": "pan left", "size": "64x48"}
    )

    assert (tab.form.method, tab.form.size) == ("pan-zoom", "64x48")
    assert tab.request().options == request.options
    assert tab.request().picture.read_bytes() == photo.read_bytes()


def test_a_clip_opens_with_its_shots_laid_out(opened, photo):
    shots = [{"image": data_url(photo), "motion": "still"}]
    given = {"script": "One.\nTwo.", "shots": shots, "title": "Beans", "accent": "#ff6600", "fade": 0.5}

    tab, request = opened({"job": "clip"} | given)

    assert [shot.words for shot in tab.form.shots] == ["One.", "Two."]
    again = tab.request()
    assert (again.size, again.look, again.format.title, again.format.fade) == (
        request.size,
        request.look,
        "Beans",
        0.5,
    )


def test_a_lesson_of_a_presentation_alone_opens_with_its_slides_and_its_look(
    studio, tmp_path, monkeypatch, request
):
    stand_in_for_libreoffice(tmp_path, monkeypatch, deck(tmp_path / "drawn.pdf", "One", "Two"))
    slides = presentation(tmp_path / "deck.pptx", [("Tides", "The sea comes in."), ("The moon", "")])
    studio.brands(LOCAL).save(Brand("Sea", Look(colour="#00ffff")))
    request.addfinalizer(lambda: studio.brands(LOCAL).delete("Sea"))
    given = {"slides": slides, "brand": "Sea", "accent": "#ff6600", "highlight": True, "resolution": "480p"}
    lesson, spec = LessonSpec.read(given).resolved(studio.caller(LOCAL, tmp_path))
    job = studio.wait(studio.submit(lesson, LOCAL, spec=spec).id, LOCAL)

    tab = TABS["video"](studio, LOCAL, job.project)
    tab.project.settle()

    again = tab.request()
    assert again.deck.read_bytes() == (tmp_path / "drawn.pdf").read_bytes()
    assert again.slides == lesson.slides
    assert again.look == Look(colour="#00ffff", accent="#ff6600", highlight=True)


def test_a_transcription_opens_with_its_recording_and_options(opened, clip):
    tab, request = opened({"job": "transcribe", "files": [data_url(clip)], "names": "Siobhán", "speakers": 2})

    again = tab.request()
    assert (again.names, again.speakers, again.title) == ("Siobhán", "2", request.title)


def test_a_new_field_of_a_spec_is_on_the_page_and_reaches_the_spec(idle_studio):
    class GrainyImage(ImageSpec):
        grain: float = Field(0, title="Film grain", description="How coarse it is.")

    @with_spec_fields
    class GrainyForm(ImageForm, frozen=True):
        BINDINGS = (Binding(GrainyImage, ImageForm.BINDINGS[0].renamed, ImageForm.BINDINGS[0].apart),)

    class GrainyTab(ImageTab):
        form_type = GrainyForm

    html = GrainyTab.html(idle_studio)

    assert html.count('data-field="grain"') == 1
    assert "<b>Film grain</b><small>How coarse it is.</small>" in html
    assert GrainyImage.read(GrainyForm(grain="0.5").typed(file=None)).grain == 0.5
