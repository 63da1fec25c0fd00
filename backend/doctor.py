"""What this machine has, what would serve each job, and one small real job for each tab."""

import importlib.metadata
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from huggingface_hub import constants
from PIL import Image

from backend.engine import weights
from backend.engine.hardware import GIB, free_gib
from backend.engine.model import Model
from backend.engine.plan import usual_pixels
from backend.errors import Refused
from backend.features.speech import request as speech
from backend.features.speech.voice import cloned_voice, make_sample
from backend.features.transcription.options import Options
from backend.features.transcription.request import transcription
from backend.features.visual.options import VisualOptions
from backend.features.visual.request import normalize
from backend.jobs.job import Job
from backend.machine import Machine
from backend.media import ffmpeg
from backend.studio import LOCAL, Studio

Row = tuple[str, ...]


def machine_rows(machine: Machine) -> list[Row]:
    found, settings = machine.hardware, machine.registry.settings
    gpu = found.gpu
    card = f"{gpu.name}, {gpu.gib:.0f} GiB" if gpu else "none"
    if gpu and not machine.gpu:
        card += f"; not used: {gpu.obstacle or 'QUARTET_ENGINE is cpu'}"
    return [
        ("GPU", card),
        ("Driver", f"NVIDIA {gpu.driver}, CUDA {gpu.cuda}" if gpu else "no NVIDIA driver"),
        (
            "vLLM",
            _version("vllm")
            or ("missing: install the gpu extra" if machine.gpu else "not installed, not needed"),
        ),
        ("Memory", f"{found.host_gib:.0f} GiB, with {found.cores} CPU cores"),
        ("Disk for data", _free(settings.data_dir)),
        ("Disk for models", _free(Path(constants.HF_HUB_CACHE))),
        ("ffmpeg", _ffmpeg()),
    ]


def model_rows(machine: Machine) -> list[Row]:
    rows: list[Row] = []
    for job, model in machine.registry.by_job().items():
        if model.obstacle:
            rows.append((job, str(model), "cannot run", model.obstacle))
        elif model.url:
            rows.append((job, model.family.label, model.url, "remote"))
        else:
            rows.append(
                (
                    job,
                    str(model),
                    "vLLM" if not model.family.runner else "GPU" if model.family.on_card else "CPU",
                    _download_state(model),
                )
            )
    return rows


def plan_rows(machine: Machine) -> list[Row]:
    plan = machine.plan
    if not machine.gpu:
        return []
    rows: list[Row] = [("Budget", f"{plan.budgets['gpu']:.1f} GiB", "")]
    for model in dict.fromkeys(machine.registry.by_job().values()):
        if model.obstacle:
            continue
        if model.cards and not model.url:
            rows.append((model.family.label, f"card {model.cards}", "stays loaded"))
        elif model.pool == "gpu":
            habit = "stays loaded" if plan.all_resident else "sleeps" if model in plan.sleepers else "stops"
            habit += "" if plan.all_resident else " to give way"
            if plan.is_tight(model):
                habit += f"; runs alone, with {' '.join(model.family.tight_flags) or 'less than it wants'}"
            measured = ", measured" if plan.measured and plan.measured.of(model) and not model.gib else ""
            rows.append(
                (model.family.label, f"{plan.gib(model, usual_pixels(model)):.1f} GiB{measured}", habit)
            )
    return rows


def _download_state(model: Model) -> str:
    if weights.downloaded(model):
        return "downloaded"
    return "folder not found" if weights.is_folder(model.name) else "not downloaded"


def _version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def _free(folder: Path) -> str:
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    return f"{shutil.disk_usage(existing).free / GIB:.0f} GiB free in {folder}"


def _ffmpeg() -> str:
    try:
        version = subprocess.check_output([ffmpeg.executable(), "-version"], text=True).split()[2]
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        return f"does not run ({error}); reinstall imageio-ffmpeg"
    return f"{version} at {ffmpeg.executable()}"


SENTENCE = "The studio is ready for its first visitor."
SCENE = {"prompt": "A red boat on a calm lake", "size": "320x192"}


@dataclass(frozen=True)
class SmokeTest:
    name: str
    job: Job | None = None
    skipped: str = ""  # why it cannot be asked for here
    host_gib: float = 0  # the peak of Quartet and all its models
    card_gib: float | None = None  # the peak of the whole card


def smoke_tests(studio: Studio, scratch: Path) -> Iterator[SmokeTest]:
    """The stock voice goes first: its recording is the input of the next two."""
    registry, unchecked = studio.registry, speech.Options(check=False)
    spoken = _attempt(
        studio, "Stock voice", lambda: speech.speech_request(registry, SENTENCE, options=unchecked)
    )
    yield spoken

    def recording() -> Path:
        if not spoken.job or spoken.job.error:
            raise Refused("It needs the stock voice's recording.")
        return studio.file(spoken.job.id, "speech.wav", LOCAL)

    def cloning() -> object:
        voice = cloned_voice(registry, make_sample(studio.settings, recording(), SENTENCE, consent=True))
        return speech.speech_request(registry, "Hello.", voice, options=unchecked)

    def video() -> object:
        if not registry.video().obstacle:
            return normalize(VisualOptions.read(SCENE | {"num_frames": 9, "steps": 4}), registry)
        Image.radial_gradient("L").save(scratch / "photo.png")
        return normalize(
            VisualOptions.read({"pan_zoom": "zoom in", "seconds": 1}), registry, [scratch / "photo.png"]
        )

    yield _attempt(studio, "Transcription", lambda: transcription([recording()], Options(), registry))
    yield _attempt(studio, "Cloned voice", cloning)
    yield _attempt(
        studio,
        "Image",
        lambda: normalize(VisualOptions.read(SCENE | {"output": "image", "steps": 4}), registry),
    )
    yield _attempt(studio, "Video", video)


def _attempt(studio: Studio, name: str, make_request: Callable[[], object]) -> SmokeTest:
    try:
        job = studio.submit(make_request(), LOCAL, attached=True)
    except Refused as error:
        return SmokeTest(name, skipped=str(error))
    gpu, host, card = studio.machine.gpu, 0.0, 0.0
    while not job.state.is_final:
        job = studio.wait(job.id, LOCAL, timeout=0.1)
        host = max(host, _host_gib())
        card = max(card, gpu.gib - free_gib(gpu) if gpu else 0)
    return SmokeTest(name, job, host_gib=host, card_gib=card if gpu else None)


def _host_gib() -> float:
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):  # it has just ended
            total += process.memory_info().rss
    return total / GIB
