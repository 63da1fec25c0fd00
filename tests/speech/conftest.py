"""A reference clip, and a stand-in for Ming that speaks with Piper."""

from types import SimpleNamespace

import pytest

from tests.speech.scripted import scripted_speaker
from tests.speech.support import CLIP_WORDS, clone, with_clone


@pytest.fixture(scope="session")
def clip(say):
    return say(CLIP_WORDS)


@pytest.fixture
def ming(studio, say, clip, tmp_path):
    """`.asked` lists the requests. `.answers[text]` lists what to give in turn, before the right speech."""
    stand_in = SimpleNamespace(asked=[], answers={})

    def answer(body):
        stand_in.asked.append(body)
        planned = stand_in.answers.get(body["input"])
        given = planned.pop(0) if planned else body["input"]
        return say(given).read_bytes() if isinstance(given, str) else given

    with scripted_speaker(answer) as stand_in.url:
        stand_in.lineup = with_clone(studio.lineup, url=stand_in.url, model=str(tmp_path / "no-checkpoint"))
        stand_in.voice = clone(stand_in.lineup, clip, CLIP_WORDS)
        yield stand_in
