"""The Video tab's lesson. The browser draws a card for each slide: see assets/js/slides.js."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from backend.errors import NotFound, QuartetError, Refused
from backend.features.default_voice import default_voice_of
from backend.features.lesson.deck import DeckConversion, libreoffice, slide_count, titles_in
from backend.features.lesson.notes import MOST_SLIDES, SlideNotes, is_presentation, read_notes
from backend.features.lesson.request import DRAWN_DECK, Lesson, expected_length
from backend.features.lesson.specs import LessonSpec, check_counts
from backend.features.speech.cast import Choices
from backend.features.styling import Styled
from backend.jobs.job import Job, StoredSpec
from backend.media.captions.chapters import read_chapters
from backend.media.text.language_detection import language_of
from backend.studio import Studio
from ui.page.binding import Binding
from ui.page.form import Adopt, Fields, file_name
from ui.page.tab import HelperJob, Reply
from ui.page.templates import macros
from ui.page.voice_form import pick_for
from ui.page.voice_picker import VoicePickerActions, WithVoice

LESSON_BINDING = Binding(
    LessonSpec,
    renamed={name: f"lesson_{name}" for name in ("title", "resolution", "captions", *Styled.model_fields)},
    apart=("highlight", "slides", "script", "notes", "titles", "voice"),
)


class LessonForm(WithVoice, frozen=True):
    deck: str = ""  # a PDF
    slide_count: int = 0
    lesson_title: str = ""
    lesson_brand: str = ""
    lesson_font: str = ""
    lesson_highlight: bool = False
    slide_notes: dict[str, str] = Field({})  # by the slide's number, from 1
    slide_titles: dict[str, str] = Field({})

    @classmethod
    def opening_lesson(cls, spec: StoredSpec, job: Job, studio: Studio, adopt: Adopt) -> Fields:
        fields = LESSON_BINDING.drafted(spec.fields, adopt)
        fields["lesson_highlight"] = bool(spec.fields.get("highlight"))
        if lesson := job.request_as(Lesson):
            fields |= _fields_of([SlideNotes(slide.words, slide.title) for slide in lesson.slides])
            voice = spec.fields.get("voice") or default_voice_of(job)
            fields["voice"] = pick_for(voice, studio.voices(job.owner))
            if not is_presentation(lesson.deck):
                fields |= {"deck": adopt(lesson.deck), "slide_count": len(lesson.slides)}
        return fields

    def result_fields(self, job: Job, studio: Studio, adopt: Adopt) -> Fields:
        """A program's lesson of a presentation alone has no slides to show until its job has drawn them."""
        if not self.deck and (lesson := job.request_as(Lesson)):
            with suppress(NotFound):
                deck = adopt(studio.file(job.id, DRAWN_DECK, job.owner))
                return {"deck": deck, "slide_count": len(lesson.slides)}
        return {}

    @property
    def lesson_name(self) -> str:
        return self.lesson_title or self.slide_titles.get("1") or file_name(self.deck)

    @property
    def spoken_notes(self) -> list[str]:
        """Lists the notes in order. Blank ones beyond the last slide do not count."""
        numbers = map(str, range(1, MOST_SLIDES + 1))
        count = max((int(number) for number in numbers if number in self.slide_notes), default=0)
        notes = [self.slide_notes.get(str(number), "") for number in range(1, count + 1)]
        while len(notes) > self.slide_count and not notes[-1].strip():
            notes.pop()
        return notes


@dataclass(frozen=True)
class LessonView:
    tab: VoicePickerActions[Any]
    form: LessonForm

    def spec(self) -> LessonSpec:
        form, notes = self.form, self._checked_notes()
        own = {
            "slides": self.tab.project.file(form.deck),
            "notes": notes,
            "titles": [form.slide_titles.get(str(number), "") for number in range(1, len(notes) + 1)],
            "voice": self._choices().narrator(form.voice),
            "highlight": form.lesson_highlight or None,  # Unticked, it leaves that to the brand.
        }
        return LessonSpec.read(LESSON_BINDING.typed(dict(form), self.tab.project.file) | own)

    def parts(self) -> dict[str, str]:
        html, choices, plan = macros("lesson"), self._choices(), ""
        pick, seconds = choices.narrator(self.form.voice), expected_length(self.form.spoken_notes)
        try:
            if self.form.deck or self.form.slide_notes:
                voice = choices.voice(self.tab.registry, pick)
                notices = self.tab.notices([voice.download, self.tab.registry.listener()])
                plan = html.facts(len(self._checked_notes()), seconds, notices)
        except QuartetError as error:
            plan = macros("fields").obstacle(error)
        voices, picker = macros("voice_picker"), self.tab.picker(choices)
        menu = voices.menu("voice", "Voice", picker, pick, seconds) + voices.offers(picker)
        brands = self.tab.studio.brands(self.tab.project.owner).names()
        return {
            "lesson-deck": html.deck(self.form.deck),
            "lesson-voice": menu,
            "lesson-brand": html.brand(brands, self.form),
            "lesson-plan": plan,
        }

    def result(self, job: Job | None) -> str:
        if not (job and job.result and job.kind == Lesson.kind):
            return ""
        listed = (self.tab.studio.file(job.id, name, job.owner) for name in job.result.named("report"))
        chapters = [each for path in listed for each in read_chapters(path.read_text("utf-8"), path.name)]
        return str(macros("lesson").result(job, chapters))

    def add(self, files: Sequence[str]) -> Reply | HelperJob:
        """Takes a PDF, a script, or both. A PPTX is drawn only if there is no PDF to show."""
        decks = [file for file in files if file.lower().endswith(".pdf")]
        scripts = [file for file in files if file not in decks]
        if len(decks) > 1 or len(scripts) > 1:
            raise Refused("A lesson has one PDF and one script; give one of each.")
        if decks or not scripts:
            return self._opened(*decks, *scripts)
        path = self.tab.project.file(scripts[0])
        if not (is_presentation(path) and libreoffice() and not self.form.deck):
            return self._with_notes(scripts[0])
        read_notes(path)  # A damaged or overlong file is refused before it is queued.

        def opened(job: Job) -> Reply:
            (name,) = job.result.files if job.result else ()
            deck = self.tab.project.adopt(self.tab.studio.file(job.id, name, job.owner))
            return self._opened(deck, scripts[0])

        return HelperJob(DeckConversion(path), opened)

    def _opened(self, deck: str, script: str = "") -> Reply:
        """Notes that are already there stay, since a revised deck usually has the same ones."""
        path, form = self.tab.project.file(deck), self.form
        count = slide_count(path)
        if script:
            notes = read_notes(self.tab.project.file(script), slides=count)
            check_counts(file_name(deck), count, file_name(script), len(notes))
        elif any(words.strip() for words in form.slide_notes.values()):
            typed = _by_number(form.spoken_notes)
            notes = [SlideNotes(words, form.slide_titles.get(number, "")) for number, words in typed.items()]
        else:
            notes = [SlideNotes("")] * count
        fields = _fields_of(notes)
        if not any(each.title for each in notes):
            fields["slide_titles"] = _by_number(titles_in(path))
        return Reply(fields | {"deck": deck, "slide_count": count}, unless_changed=("slide_notes",))

    def _with_notes(self, script: str) -> Reply:
        form = self.form
        notes = read_notes(self.tab.project.file(script), slides=form.slide_count or None)
        if form.deck:
            check_counts(file_name(form.deck), form.slide_count, file_name(script), len(notes))
        fields = _fields_of(notes)
        if not any(each.title for each in notes):
            del fields["slide_titles"]
        return Reply(fields, unless_changed=("slide_notes",))

    def _checked_notes(self) -> list[str]:
        form = self.form
        if not form.deck:
            raise Refused("There are no slides to show yet; export them as a PDF, and add that.")
        notes = form.spoken_notes
        check_counts(file_name(form.deck), form.slide_count, "the script", len(notes))
        return notes

    def _choices(self) -> Choices:
        sample = " ".join(self.form.spoken_notes[:20])
        library = self.tab.studio.voices(self.tab.project.owner)
        return Choices(library, language=language_of(sample), like=self.form.voice)


def _fields_of(notes: Sequence[SlideNotes]) -> Fields:
    return {
        "slide_notes": _by_number([each.words for each in notes]),
        "slide_titles": _by_number([each.title for each in notes]),
    }


def _by_number(texts: Sequence[str]) -> dict[str, str]:
    return {str(number): text for number, text in enumerate(texts, 1)}
