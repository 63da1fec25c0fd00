"""The engine's own part, on real servers: sleep, wake and death."""

import psutil
import pytest

from backend.jobs.job import State
from backend.requests.speech.request import Options, speech_request
from backend.requests.speech.voice import cloned_voice, make_sample
from backend.requests.transcription import options
from backend.requests.transcription.transcription import transcription
from backend.studio import LOCAL
from tests.support.app import eventually
from tests.support.scripted import is_alive
from tests.visual.making import make, showing, submit


@pytest.fixture
def room_for_one(vllm_studio, monkeypatch):
    """On a CPU the sleep routes answer and pause, though they free nothing."""
    lineup, plan = vllm_studio.lineup, vllm_studio.machine.plan
    monkeypatch.setitem(plan.budgets, "gpu", 1)
    monkeypatch.setitem(
        vars(plan), "sleepers", {lineup.video(), lineup.clone(), lineup.voxtral(), lineup.whisper()}
    )


def test_each_model_gives_way_and_comes_back(vllm_studio, room_for_one, human):
    studio, lineup = vllm_studio, vllm_studio.lineup

    def run(request):
        job = studio.wait(studio.submit(request, LOCAL).id, LOCAL)
        assert job.state is State.DONE, job.error

    def transcribe(model):
        run(transcription([human.path], options.Options(language="en", model=model.name), lineup))

    voice = cloned_voice(lineup, make_sample(studio.settings, human.path, human.text, consent=True))
    uses = {
        lineup.clone(): lambda: run(speech_request(lineup, "Hello.", voice, options=Options(check=False))),
        lineup.voxtral(): lambda: transcribe(lineup.voxtral()),
        lineup.whisper(): lambda: transcribe(lineup.whisper()),
        lineup.video(): lambda: make(studio, "image", size="32x32", steps=1),
    }
    for use in uses.values():
        use()
    before = studio.process_ids()
    for model, use in uses.items():
        assert studio.models().get(model) == "asleep"
        use()
        assert [other for other in uses if studio.models().get(other) == "loaded"] == [model]
        assert studio.process_ids()[model] == before[model]


def test_a_killed_worker_fails_the_job_in_flight_leaves_no_process_and_the_next_job_runs(vllm_studio):
    model = vllm_studio.lineup.video()
    job = submit(vllm_studio, size="192x192", num_frames=33, steps=200)
    showing(vllm_studio, job, "Step")
    group = psutil.Process(vllm_studio.process_ids()[model]).children(recursive=True)
    max(group, key=lambda process: process.cpu_percent(0.2)).kill()

    error = vllm_studio.wait(job.id, LOCAL).error
    assert error.startswith(str(model))
    eventually(lambda: not any(is_alive(process.pid) for process in group))
    assert make(vllm_studio, "image", size="32x32", steps=1)
