"""Which family a checkpoint is of, and which model fills each role. No model runs."""

import itertools
import json
import re

import pytest

from backend import doctor
from backend.engine import checkpoints
from backend.engine.hardware import Gpu, Hardware
from backend.errors import Refused
from backend.features.visual.options import VisualOptions
from backend.features.visual.request import normalize
from backend.machine import survey
from backend.models import diffusers, klein, lingbot, ming, pocket, qwen3_tts, voxtral, whisper, z_image
from backend.models.registry import Registry, families_for
from backend.settings import Settings

URL = "http://127.0.0.1:1"
ROLES = ("video", "image", "clone", "voxtral", "whisper", "listener")
INDEX = "model_index.json"


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    """The telling files of repositories that are not downloaded, by name."""
    repositories = {}
    monkeypatch.setattr(checkpoints, "on_the_hub", lambda name, _: repositories.get(name, {}))
    return repositories


def model_of(role, gpu=False, **settings):
    return getattr(Registry(Settings(**{role: settings}), has_vllm=gpu), role)()


def checkpoint(folder, file, **content):
    folder.mkdir()
    (folder / file).write_text(json.dumps(content))
    return str(folder)


@pytest.mark.parametrize(("role", "gpu", "url"), list(itertools.product(ROLES, [False, True], [None, URL])))
def test_every_mix_of_model_url_and_gpu_is_served_or_explained(role, gpu, url):
    card = Gpu("Test card", "GPU-0", 80, "580", 13, (9, 0)) if gpu else None
    for family in (None, *families_for(role)):
        settings = Settings(engine="auto", **{role: {"model": family and family.default, "url": url}})
        machine = survey(settings, Hardware(8, 64, card))
        model = getattr(machine.registry, role)()
        assert model.url == url
        runs_as = diffusers.FAMILY if family and family.has_fallback and not (gpu or url) else family
        assert not family or (model.name, model.family.label) == (family.default, runs_as.label)
        if url or gpu or model.family.runner:
            assert model.obstacle is None or "HF_TOKEN" in model.obstacle
        else:
            assert re.search(r"needs an NVIDIA GPU; set QUARTET_\w+_URL", model.obstacle)
        assert len(doctor.model_rows(machine)) == 7


def test_defaults_follow_the_hardware():
    roles = ("image", "clone", "whisper", "listener")
    on_gpu, on_cpu = ([model_of(role, gpu).family for role in roles] for gpu in (True, False))
    assert on_gpu == [lingbot.FAMILY, ming.FAMILY, whisper.ON_VLLM, whisper.ON_CPU]
    assert on_cpu == [diffusers.FAMILY, pocket.FAMILY, whisper.ON_CPU, whisper.ON_CPU]


def test_images_share_the_video_model_unless_they_have_their_own():
    for settings, gpu in ({}, True), ({"video": {"url": URL}}, False):
        registry = Registry(Settings(**settings), has_vllm=gpu)
        assert registry.image() == registry.image(lingbot.FAMILY.default) == registry.video()
        own = Registry(Settings(**settings, image={"url": f"{URL}0"}), has_vllm=gpu).image()
        assert (own.url, own.family) == (f"{URL}0", diffusers.FAMILY)


def test_a_listener_at_a_url_checks_speech_and_the_cpu_still_times_words():
    registry = Registry(Settings(listener={"url": URL}), has_vllm=False)
    assert (registry.listener().url, registry.listener().family.times_words) == (URL, False)
    assert (registry.aligner().url, registry.aligner().family.times_words) == (None, True)


@pytest.mark.parametrize(
    ("role", "file", "content", "family"),
    [
        ("image", INDEX, {"_class_name": "LingBotVideoPipeline"}, lingbot.FAMILY),
        ("image", INDEX, {"_class_name": "StableDiffusionXLPipeline"}, diffusers.ON_GPU),
        ("image", INDEX, {"_class_name": "Flux2KleinPipeline"}, klein.FAMILY),
        ("image", INDEX, {"_class_name": "ZImagePipeline"}, z_image.FAMILY),
        ("clone", "config.json", {"tts_model_type": "base"}, qwen3_tts.CLONING),
        ("clone", "config.json", {"architectures": ["BailingMMNativeForConditionalGeneration"]}, ming.FAMILY),
        ("clone", "pocket.yaml", {}, pocket.FAMILY),
        ("transcriber", "params.json", {"multimodal": {"whisper_model_args": {}}}, voxtral.FAMILY),
        ("transcriber", "config.json", {"model_type": "whisper"}, whisper.ON_VLLM),
    ],
)
def test_files_tell_the_family_whatever_the_name(tmp_path, hub, role, file, content, family):
    choose = getattr(Registry(Settings(), has_vllm=True), role)
    folder = checkpoint(tmp_path / "ming-voxtral-whisper-lingbot-pocket", file, **content)
    hub["ada/mine"] = {file: json.dumps(content)}
    for model in choose(folder), choose("ada/mine"):
        assert (model.family, model.obstacle) == (family, None)


def test_a_name_tells_the_family_of_what_is_not_downloaded():
    registry = Registry(Settings(), has_vllm=True)
    assert registry.image("ada/LingBot-foxes").family == lingbot.FAMILY
    assert registry.image("ada/whispering-woods").required().family == diffusers.ON_GPU
    assert registry.transcriber("ada/Voxtral-legal").family == voxtral.FAMILY
    assert registry.transcriber("ada/ears").required().family == whisper.ON_VLLM
    assert model_of("clone", model="whatever-it-is-called", url=URL).required().family == ming.FAMILY


def test_an_unknown_checkpoint_is_refused_with_the_families_that_exist(tmp_path):
    registry = Registry(Settings(), has_vllm=True)
    other = checkpoint(tmp_path / "other", INDEX, _class_name="CogVideoXPipeline")
    for name in (other, "ada/mine", str(tmp_path), ming.FAMILY.default):
        for dry_run in (False, True):
            with pytest.raises(Refused, match="the video model must be a checkpoint of LingBot-Video"):
                normalize(VisualOptions(prompt="A fox"), registry, model_name=name, dry_run=dry_run)
    text = checkpoint(tmp_path / "text", "config.json", model_type="llama")
    assert "no family that Quartet can recognise" in registry.transcriber(text).obstacle
    assert "Ming-omni-tts or Qwen3-TTS or pocket-tts" in registry.clone(text).obstacle
