"""The panel where a clip or an embedding becomes a voice."""

from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from backend.errors import NotFound, QuartetError
from backend.features.speech.embedding import read_embedding
from backend.features.speech.voice import Sample, make_sample, reference_request
from ui.page import results
from ui.page.context import QUICK, Page
from ui.page.job_view import POLL_SECONDS, Values
from ui.page.voice.cast import UNSAVED
from ui.web.visitors import owner_of
from ui.wording import status_line


class Cloning:
    """`saved` holds the name of the voice that was last saved here."""

    def __init__(self, page: Page, voice: gr.Dropdown) -> None:
        self._studio, self._voice = page.studio, voice
        model = page.studio.registry.clone()
        obstacle, needs = model.obstacle, "a Hugging Face login" if model.family.gate else "setting up"
        label = f"Clone a voice (needs {needs})" if obstacle else "Clone a voice"
        with gr.Accordion(label, open=False, elem_id="voice-cloning") as self._panel:
            if obstacle:
                gr.HTML(f'<p class="notice">{escape(obstacle)}</p>', apply_default_css=False)
            self._clip = gr.Audio(
                label="Reference clip: 5 to 30 s of one person speaking",
                sources=["upload", "microphone"],
                type="filepath",
                format=None,
                editable=False,
                buttons=[],
                elem_id="voice-clip",
            )
            self._findings = gr.HTML(elem_id="voice-findings", apply_default_css=False)
            self._transcript = gr.Textbox(
                "",
                label="What the clip says",
                placeholder="Filled in for you; correct it or clear it",
                lines=2,
            )
            with gr.Accordion("Or use a speaker embedding", open=False, visible=bool(model.family.encoder)):
                self._embedding = gr.File(label="192 numbers, as JSON, text or .npy", height=110)
            self._consent = gr.Checkbox(label="I have the speaker's consent to clone this voice")
            with gr.Row(elem_classes="inline-form"):
                self._name = gr.Textbox(
                    "", label="Voice name", placeholder="Name it to keep it", container=False
                )
                save = gr.Button("Save voice", size="md", scale=0, min_width=120)
            self._outcome = gr.HTML(elem_id="voice-saved", apply_default_css=False)
        self.inputs = {self._clip, self._transcript, self._embedding, self._consent}
        self.saved = gr.State()
        self.save_event = save.click(
            self._save, {*self.inputs, self._name}, [self._outcome, self.saved], **QUICK
        )
        self._listen_to_clips()
        page.offer("voice.clip", self._clip)

    def sample(self, values: Values) -> Sample:
        clip, embedding = values[self._clip], values[self._embedding]
        return make_sample(
            self._studio.settings,
            Path(clip) if clip else None,
            values[self._transcript],
            read_embedding(Path(embedding)) if embedding else (),
            consent=values[self._consent],
        )

    def _save(self, values: Values, request: gr.Request) -> Values:
        try:
            library = self._studio.voices(owner_of(request))
            record = library.save(values[self._name], self.sample(values), self._studio.settings)
        except QuartetError as error:
            return {self._outcome: results.problem(str(error)), self.saved: None}
        return {
            self._outcome: f'<p class="notice">Saved “{escape(record.name)}”.</p>',
            self.saved: record.name,
        }

    def _listen_to_clips(self) -> None:
        self._job_id, self._heard = gr.State(), gr.State("")
        self._timer = gr.Timer(POLL_SECONDS, active=False)
        state: set[Any] = {self._job_id, self._heard, self._transcript}
        shown = [*state, self._findings, self._timer, self._voice, self._consent, self._panel]
        self._clip.change(self._start, {*state, self._clip}, shown, trigger_mode="always_last", **QUICK)
        self._timer.tick(self._poll, state, shown, **QUICK)
        self._voice.change(
            lambda name: gr.update(open=True) if name == UNSAVED else gr.skip(),
            self._voice,
            self._panel,
            **QUICK,
        )
        self._embedding.upload(lambda: UNSAVED, outputs=self._voice, **QUICK)

    def _start(self, values: Values, request: gr.Request) -> Values:
        owner = owner_of(request)
        if values[self._job_id]:
            with suppress(NotFound):  # a poll has just finished with it
                self._studio.delete(values[self._job_id], owner)
        # Another clip may be another person, and says other words.
        updates: Values = {self._job_id: None, self._findings: "", self._consent: False}
        if values[self._transcript] == values[self._heard]:
            updates[self._transcript] = ""
        if not values[self._clip]:
            return updates
        try:
            listening = reference_request(self._studio.registry, Path(values[self._clip]))
            job = self._studio.submit(listening, owner, attached=True)
        except QuartetError as error:
            return updates | {self._findings: results.problem(str(error))}
        return updates | {
            self._job_id: job.id,
            self._findings: '<p class="note">Listening to the clip</p>',
            self._timer: gr.update(active=True),
            self._voice: UNSAVED,
            self._panel: gr.update(open=True),
        }

    def _poll(self, values: Values, request: gr.Request) -> Values:
        try:
            job = self._studio.job(values[self._job_id] or "", owner_of(request))
        except NotFound:
            return {self._timer: gr.update(active=False)}
        if not job.state.is_final:
            return {self._findings: f'<p class="note">{escape(status_line(job))}</p>'}
        self._studio.delete(job.id, job.owner)
        if not job.result:
            return {self._job_id: None, self._findings: results.problem(status_line(job))}
        updates: Values = {
            self._job_id: None,
            self._findings: results.notes(job),
            self._heard: job.result.text,
        }
        return updates if values[self._transcript] else updates | {self._transcript: job.result.text}
