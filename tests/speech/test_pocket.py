"""Cloning without a GPU, through the real pocket-tts library on small random weights."""

import subprocess
import sys

import soundfile

from backend.requests.speech.request import Options, speech_request
from tests.speech.support import clone, done, lines_of, result, with_clone
from tests.support.app import ROOT


def test_a_clip_is_cloned_by_pocket_tts(studio, clip, tmp_path):
    subprocess.run([sys.executable, "-m", "tests.speech.tiny_pocket", tmp_path], cwd=ROOT, check=True)
    lineup = with_clone(studio.lineup, model=str(tmp_path))
    voice = clone(lineup, clip)
    job = done(studio, speech_request(lineup, "Hello there.", voice, options=Options(check=False, takes=1)))
    assert voice.model.family.label == "pocket-tts"
    assert voice.model in studio.models()
    assert soundfile.info(result(studio, job)).samplerate == 24000
    assert 0.3 < lines_of(studio, job)[0].end < 6
