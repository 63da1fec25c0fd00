"""How format_1/data and format_1/Ada.qvoice were made. It imports the modules of commit 2c51880.

From a checkout of that commit: `PYTHONPATH=. python PATH/TO/make_format_1.py`. The fixture stands for folders
on people's disks, so never make it again with later code. Its speech is Piper's en_US-john-medium.
"""

import base64
import runpy
import shutil
import tempfile
import time
from pathlib import Path

from backend.menu import local_caller
from backend.requests.clip.request import Format, clip_request
from backend.requests.clip.storyboard import Panel
from backend.requests.prompts import request as prompts
from backend.requests.speech.request import Options, speech_request
from backend.requests.speech.voice import make_sample, reference_request
from backend.requests.transcription import captioning, options, question
from backend.requests.visual import ask, expansion, request
from backend.voices.library import Library

from backend.media import ffmpeg
from backend.settings import Settings
from backend.studio import LOCAL, Studio

HERE = Path(__file__).parent
support = runpy.run_path(str(HERE.parent / "support" / "vllm_stand_in.py"))
data, scratch = HERE / "format_1" / "data", Path(tempfile.mkdtemp())
EMBEDDING = tuple(number / 256 for number in range(192))


def run(made, tab=""):
    job = studio.wait(studio.submit(made, LOCAL, tab=tab).id, LOCAL)
    print(job.kind, job.state, job.error)
    return job


def visual(*pictures, **values):
    return request.normalize(ask.Ask.read({"size": "64x32", "seed": 7, **values}), lineup, pictures)


def prompt(**fields):
    return prompts.normalize(fields, "Line 1", local_caller(lineup, home, scratch, (scratch,)), {})


def held(text):
    """A job whose first line is spoken, and whose second never comes."""
    job = studio.submit(speech_request(lineup, text, ben, options=Options(check=False)), LOCAL, tab="voice")
    while not studio.job(job.id, LOCAL).result:
        time.sleep(0.05)
    return job


with support["stand_in"]() as server:
    remote = {role: {"url": server.url} for role in ("video", "clone", "voxtral", "chat")}
    remote["clone"]["slots"] = 4
    with Studio(settings := Settings(data_dir=data, engine="cpu", **remote)) as studio:
        lineup, home = studio.lineup, studio.folder(LOCAL)
        (photo := scratch / "red.png").write_bytes(support["png"]())
        (silent := scratch / "silent.mp4").write_bytes(support["mp4"]())
        (cues := scratch / "talk.srt").write_text("1\n00:00:00,000 --> 00:00:00,500\nHi there.\n")

        spoken = run(speech_request(lineup, "Hi there, my good friend."), "voice")
        said, talk = scratch / "said.flac", scratch / "talk.mp4"
        ffmpeg.run_sync("-i", studio.file(spoken.id, "speech.wav", LOCAL), "-ar", 16000, said)
        ffmpeg.run_sync("-i", silent, "-i", said, "-c:v", "copy", "-b:a", "24k", talk)

        library = Library(home)
        library.save("Ada", make_sample(settings, said, "Hi there, my good friend.", consent=True), settings)
        library.save("Ben", make_sample(settings, embedding=EMBEDDING, consent=True), settings)
        (data.parent / "Ada.qvoice").write_bytes(library.export("Ada"))
        ben = library.voice(lineup, "Ben")

        run(visual(prompt="A fox", output="image", style="anime", variations=2), "image")
        run(visual(photo, prompt="A fox", num_frames=5, fps=8), "video")
        run(visual(photo, pan_zoom="pan left", num_frames=4), "video")
        run(expansion.normalize(visual(prompt="A fox"), lineup.chat()), "video")
        shots = [Panel("Hi.", photo, motion="zoom in"), Panel(prompt="A fox")]
        run(clip_request(lineup, shots, None, Format(resolution="192p")), "video")
        run(reference_request(lineup, said))
        on_whisper = options.Options(model="openai/whisper-base", playable=True, on_video="soft")
        run(captioning.from_files([talk], on_whisper, lineup), "transcription")
        run(captioning.from_files([talk, cues], options.Options(playable=True), lineup), "transcription")
        run(question.question([said], "Who speaks?", options.Options(), lineup), "transcription")
        run(prompt(prompt="Hi", modalities="text"))
        information = {"speaker_embedding": list(EMBEDDING)}
        run(prompt(prompt_token_ids=[1], modalities="audio", additional_information=information))
        sound = f"data:audio/flac;base64,{base64.b64encode(said.read_bytes()).decode()}"
        run(prompt(encoder_prompt={"multi_modal_data": {"audio": sound}}, decoder_prompt=[50258, 50259]))

        run(visual(prompt="A broken fox", output="image"), "image")
        studio.wait(studio.cancel(held("Stopped. It never comes later.").id, LOCAL).id, LOCAL)
        held("Unfinished. The rest comes later.")

shutil.rmtree(data / "logs")
for lock in data.rglob("lock"):
    lock.unlink()
