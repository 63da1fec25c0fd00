"""Speech with Piper and Whisper, through a real studio: how soon, how fast, and how well it checks itself."""

import argparse
import random
import statistics
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from backend.features.speech.request import SpeechOptions, SpeechRequest, retaken, speech_request
from backend.features.speech.result import REPORT, SpokenLine, read_report
from backend.features.speech.voice import stock_voice
from backend.jobs.job import Job, State
from backend.media.text.reading import spoken
from backend.models.roles.speech import Reference, SpeechClient, Style
from backend.settings import Settings
from backend.studio import LOCAL, Studio

SCRIPT = Path(__file__).with_name("speech_script.txt").read_text(encoding="utf-8")
VOICES = ("en_US-john-medium", "en_US-ljspeech-medium")


def podcast(studio: Studio, text: str = SCRIPT, check: bool = True, swap: bool = False) -> SpeechRequest:
    voices = [stock_voice(studio.registry, name) for name in (VOICES[::-1] if swap else VOICES)]
    cast = dict(zip(("Ben", "Anna"), voices, strict=True))
    return speech_request(studio.registry, text, cast=cast, options=SpeechOptions(check=check))


def run(studio: Studio, request: SpeechRequest, after: str | None = None) -> tuple[Job, float]:
    """The finished job, and the seconds until it had something to play."""
    began = time.monotonic()
    job = studio.submit(request, LOCAL, after=after)
    while not job.result and not job.state.is_final:
        job = studio.wait(job.id, LOCAL, timeout=0.01)
    first_audio = time.monotonic() - began
    job = studio.wait(job.id, LOCAL)
    if job.state is not State.DONE:
        raise SystemExit(job.error)
    return job, first_audio


def lines_of(studio: Studio, job: Job) -> list[SpokenLine]:
    return read_report(studio.file(job.id, REPORT, LOCAL))


def speed(studio: Studio, rounds: int) -> None:
    run(studio, podcast(studio, "\n".join(SCRIPT.splitlines()[:2])))  # loads the three models
    times: dict[str, list[float]] = {}
    for _ in range(rounds):
        unchecked, first = run(studio, podcast(studio, check=False))
        checked, first_checked = run(studio, podcast(studio))
        again = retaken(checked.request, {checked.request.lines[39].key: 1})
        retake, _ = run(studio, again, after=checked.id)
        for name, seconds in (
            ("First audio (target 1 s)", max(first, first_checked)),
            ("Unchecked (target 20 s)", unchecked.seconds),
            ("Checked", checked.seconds),
            ("Retaking one line", retake.seconds),
        ):
            times.setdefault(name, []).append(seconds)
    lines = lines_of(studio, checked)
    print(f"{len(lines)} lines, {lines[-1].end:.0f} s of sound; median and range of {rounds}")
    for name, found in times.items():
        print(f"{name}: {statistics.median(found):.2f} s ({min(found):.2f} to {max(found):.2f})")
    ratio = statistics.median(times["Checked"]) / statistics.median(times["Unchecked (target 20 s)"])
    print(f"Checked against unchecked (target 1.3): {ratio:.2f}")


def spoiled(text: str, rng: random.Random) -> tuple[str, str]:
    """The kind of fault, and the text with three words in a row cut, repeated, or added from elsewhere."""
    words = text.split()
    kind = rng.choice(["cut", "cut", "added", "repeated"] if len(words) > 3 else ["added"])
    at = rng.randrange(len(words) - 2 if kind != "added" else len(words) + 1)
    if kind == "cut":
        del words[at : at + 3]
    else:
        source = words if kind == "repeated" else [word for word in SCRIPT.split() if word.isalpha()]
        start = at if kind == "repeated" else rng.randrange(len(source) - 2)
        words[at:at] = [word.strip(".?") for word in source[start : start + 3]]
    return kind, " ".join(words)


def check_once(studio: Studio, seed: int, counts: Counter[tuple[str, bool]]) -> None:
    """Piper is handed the wrong words for the first take of one line in ten. The checker is not told."""
    rng, request = random.Random(seed), podcast(studio, swap=bool(seed % 2))
    faults = {line.text: spoiled(line.text, rng) for line in request.lines[seed % 10 :: 10]}
    # A voice is given each line with its numbers spelled out.
    pending = {spoken(text, "en"): spoken(said, "en") for text, (_, said) in faults.items()}
    speak = SpeechClient.speak

    async def misspeak(
        self: SpeechClient, text: str, voice: Reference, style: Style, limit: float, _: int, language: str
    ) -> bytes:
        # A seed of its own, or every round would check the same good takes.
        return await speak(self, pending.pop(text, text), voice, style, limit, rng.getrandbits(32), language)

    with patch.object(SpeechClient, "speak", misspeak):
        job, _ = run(studio, replace(request, options=SpeechOptions(takes=2)))
    if pending:
        raise SystemExit(f"These lines were never spoiled: {list(pending)}")
    for line in lines_of(studio, job):
        kind, said = faults.get(line.text, ("good", line.text))
        counts[kind, line.takes > 1] += 1
        if (kind == "good") == (line.takes > 1):
            print(f"  {'retaken' if kind == 'good' else 'missed'}: {said}", flush=True)


def checking(studio: Studio, seeds: range) -> None:
    counts: Counter[tuple[str, bool]] = Counter()
    for seed in seeds:
        check_once(studio, seed, counts)
    for name, kinds in (
        ("Spoiled lines caught (target 95% or more)", ("cut", "added", "repeated")),
        ("Good lines retaken (target 5% or fewer)", ("good",)),
    ):
        again, kept = (sum(counts[kind, was] for kind in kinds) for was in (True, False))
        print(f"{name}: {again} of {again + kept}, {again / (again + kept):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["speed", "checking"], help="both, if left out")
    parser.add_argument(
        "--rounds", type=int, help="3 for speed; 10 for checking, which spoils each line once"
    )
    parser.add_argument("--seed", type=int, default=0)
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Studio(Settings(data_dir=Path(folder))) as studio:
        if chosen.part != "checking":
            speed(studio, chosen.rounds or 3)
        if chosen.part != "speed":
            checking(studio, range(chosen.seed, chosen.seed + (chosen.rounds or 10)))


if __name__ == "__main__":
    main()
