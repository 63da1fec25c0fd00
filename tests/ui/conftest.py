"""A stand-in for Ming that an app or a command reaches at a URL."""

import threading
from types import SimpleNamespace

import pytest

from tests.support.program import WORDS
from tests.support.speech_server import scripted_speaker


@pytest.fixture(scope="session")
def stand_in(say):
    """It says WORDS, fails at the word "broken", and holds the word "later" back until `.go` is set."""
    ming = SimpleNamespace(asked=[], go=threading.Event())
    sound = say(WORDS).read_bytes()

    def answer(body):
        ming.asked.append(body)
        if "later" in body["input"]:
            ming.go.wait(60)
        return None if "broken" in body["input"] else sound

    with scripted_speaker(answer) as ming.url:
        yield ming


@pytest.fixture
def remote_ming(stand_in):
    stand_in.asked.clear()
    stand_in.go.clear()
    yield stand_in
    stand_in.go.set()
