"""The Voice tab's actions on what a visitor keeps for all their scripts: voices, and pronunciations."""

import base64
from typing import TYPE_CHECKING

from backend.features.speech.cast import NEW_CLONE, pick_of
from backend.features.speech.design import SAMPLE, voice_design
from backend.features.speech.request import audition_request
from backend.features.speech.voice import Voice
from backend.files import read_text
from backend.jobs.changes import Change
from backend.jobs.job import Job
from backend.media.reading.lexicon import Lexicon, entry
from backend.media.text_language import language_of
from ui.page.form import file_name
from ui.page.tab import Aside, Press, Reply, action

if TYPE_CHECKING:
    from ui.page.voice import VoiceTab


@action
def save_voice(tab: "VoiceTab", press: Press) -> Reply:
    form, sample = tab.form, tab.sample()
    if tab.library.has(form.voice_name) and not press.sure:
        old = tab.library.record(form.voice_name)
        if old.version != sample.version:
            return Reply(question=f"A voice called “{old.name}” is already saved. Replace it?")
    record = tab.library.save(form.voice_name, sample, tab.studio.settings)
    pick = pick_of(record.name, record)
    cast = {name: pick if picked == NEW_CLONE else picked for name, picked in form.cast.items()}
    return _told(tab, Reply({"voice": pick, "cast": cast}, note=f"Saved “{record.name}”."))


@action
def import_voice(tab: "VoiceTab", press: Press) -> Reply:
    path = tab.project.file(press.only_file)
    record = tab.library.add_exported(path, tab.studio.settings, consent=tab.form.import_consent)
    return _told(tab, Reply({"voice": pick_of(record.name, record)}))


@action
def rename_voice(tab: "VoiceTab", press: Press) -> Reply:
    tab.library.rename(press.name, press.to)
    return _told(tab, Reply())


@action
def delete_voice(tab: "VoiceTab", press: Press) -> Reply:
    if not press.sure:
        return Reply(question=f"Delete the voice “{press.name}”?")
    tab.library.delete(press.name)
    return _told(tab, Reply())


@action
def audition(tab: "VoiceTab", press: Press) -> Aside:
    return _heard(tab, tab.library.voice(tab.registry, press.name))


@action
def describe(tab: "VoiceTab", press: Press) -> Aside:
    def made(job: Job) -> Reply:
        """It is nobody's voice, so nobody need consent."""
        clip = tab.project.store(SAMPLE, tab.studio.file(job.id, SAMPLE, job.owner).read_bytes())
        words = job.result.text if job.result else ""
        sample = {"clip": clip, "transcript": words, "heard": words, "findings": "", "embedding": ""}
        return Reply(sample | {"consent": True, "voice": NEW_CLONE}, sound=tab.project.url("files", clip))

    return Aside(voice_design(tab.registry, tab.form.described, language_of(tab.form.script)), made)


@action
def add_entry(tab: "VoiceTab", press: Press) -> Reply:
    added = entry(tab.form.written, tab.form.said)
    tab.library.change_lexicon(lambda lexicon: lexicon.plus(added))
    return _told(tab, Reply({"written": "", "said": ""}))


@action
def remove_entry(tab: "VoiceTab", press: Press) -> Reply:
    """It goes back into the boxes, from where it can be corrected or added again."""
    said = dict(tab.library.lexicon().entries).get(press.name, "")
    tab.library.change_lexicon(lambda lexicon: lexicon.minus(press.name))
    return _told(tab, Reply({"written": press.name, "said": said}))


@action
def import_entries(tab: "VoiceTab", press: Press) -> Reply:
    given = Lexicon.parse(read_text(tab.project.file(press.only_file), 1_000_000), file_name(press.only_file))
    tab.library.change_lexicon(lambda lexicon: lexicon.plus(*given.entries))
    return _told(tab, Reply())


@action
def hear_entry(tab: "VoiceTab", press: Press) -> Aside:
    """Without a name, the one that is being typed."""
    _, said = entry(press.name or "-", dict(tab.library.lexicon().entries).get(press.name, tab.form.said))
    return _heard(tab, tab.first_voice(), said)


def _heard(tab: "VoiceTab", voice: Voice, text: str = "") -> Aside:
    def spoken(job: Job) -> Reply:
        wav = tab.studio.file(job.id, "speech.wav", job.owner).read_bytes()
        return Reply(sound=f"data:audio/wav;base64,{base64.b64encode(wav).decode()}")

    return Aside(audition_request(tab.registry, voice, text), spoken)


def _told(tab: "VoiceTab", reply: Reply) -> Reply:
    tab.studio.changes.tell(tab.project.owner, Change("voices"))
    return reply
