"""The memory plan, and the flags that come of it, for cards that this machine does not have."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from backend import doctor
from backend.engine import commands
from backend.engine.hardware import Gpu, Hardware
from backend.machine import survey
from backend.settings import Settings


def machine(card_gib, host_gib=128, gpu=None, **settings):
    card = replace(Gpu("Test card", "GPU-0", card_gib, "580.1", 13, (8, 9)), **gpu or {})
    return survey(Settings(engine="auto", **settings), Hardware(8, host_gib, card))


def flags(machine, model):
    words = commands.vllm_serve(model, Path("/weights"), 1, "key", machine.plan, Path("/scratch")).words
    return dict(zip(words, [*words[1:], ""], strict=True))


def test_on_80_gb_all_stay_loaded():
    plan = machine(80).plan
    assert plan.all_resident
    assert not plan.sleepers


@pytest.mark.parametrize("card", [16, 24, 48])
def test_on_smaller_cards_idle_models_sleep(card):
    plan = machine(card).plan
    assert not plan.all_resident
    assert {model.family.label for model in plan.sleepers} == {
        "LingBot-Video",
        "Ming-omni-tts",
        "Voxtral",
        "Whisper",
    }
    assert plan.budgets["gpu"] == pytest.approx(card * 0.92 - 4 * 0.6)


@pytest.mark.parametrize(("host", "sleepers"), [(30, {"Ming-omni-tts", "Voxtral", "Whisper"}), (12, set())])
def test_models_stop_where_host_memory_is_short(host, sleepers):
    assert {model.family.label for model in machine(24, host).plan.sleepers} == sleepers


@pytest.mark.parametrize(("card", "tiled"), [(16, True), (24, True), (48, False), (80, False)])
def test_video_is_tiled_where_it_would_not_fit(card, tiled):
    found = machine(card)
    assert ("--vae-use-tiling" in flags(found, found.registry.video())) == tiled


@pytest.mark.parametrize("card", [16, 24, 48, 80])
def test_each_server_is_given_its_budget_as_a_share_of_the_card(card):
    found = machine(card)
    voxtral, ming = found.registry.voxtral(), found.registry.clone()
    share = float(flags(found, voxtral)["--gpu-memory-utilization"])
    assert share * card == pytest.approx(min(voxtral.memory_gib, found.plan.budgets["gpu"]), abs=0.1)
    stages = json.loads(flags(found, ming)["--stage-overrides"])
    assert sum(stage["gpu_memory_utilization"] for stage in stages.values()) * card == pytest.approx(
        ming.memory_gib, abs=0.1
    )
    assert ("--enable-sleep-mode" in flags(found, ming)) == (card < 80)


def test_settings_override_the_estimates():
    assert not machine(80, gpu_gib=30).plan.all_resident
    assert machine(48, video={"gib": 10}).plan.all_resident
    assert not machine(24, sleep=False).plan.sleepers


def test_a_model_at_a_url_takes_none_of_the_card():
    assert machine(48, video={"url": "http://127.0.0.1:1"}).plan.all_resident


def test_a_model_with_a_card_of_its_own_is_started_there_and_leaves_the_shared_one_to_the_rest():
    found = machine(48, video={"gpu": "1", "flags": "--vae-use-tiling"}, voxtral={"gpu": "2,3"})
    assert found.plan.all_resident
    video, voxtral = found.registry.video(), found.registry.voxtral()
    command = commands.vllm_serve(video, Path("/w"), 1, "key", found.plan, Path("/s"))
    assert command.environment["CUDA_VISIBLE_DEVICES"] == "1"
    assert "--vae-use-tiling" in command.words
    assert "--gpu-memory-utilization" not in flags(found, voxtral)
    assert ("Voxtral", "card 2,3", "stays loaded") in doctor.plan_rows(found)


@pytest.mark.parametrize(
    ("gpu", "reason"), [({"cuda": 12}, "update the driver"), ({"capability": (7, 0)}, "too old")]
)
def test_a_gpu_that_cannot_run_vllm_is_left_alone_and_the_doctor_says_why(gpu, reason):
    found = machine(24, gpu=gpu)
    assert found.registry.transcriber().family.runner
    assert reason in dict(doctor.machine_rows(found))["GPU"]


def test_the_doctor_prints_the_plan():
    rows = {row[0]: row[2] for row in doctor.plan_rows(machine(24, 30))}
    assert rows["LingBot-Video"] == "stops to give way; runs alone, with --vae-use-tiling"
    assert rows["Voxtral"] == "sleeps to give way"


def test_vllm_stays_on_loopback_and_reports_to_nobody():
    found = machine(80)
    command = commands.vllm_serve(found.registry.video(), Path("/w"), 1, "secret", found.plan, Path("/s"))
    assert flags(found, found.registry.video())["--host"] == "127.0.0.1"
    assert command.environment["VLLM_NO_USAGE_STATS"] == "1"
    assert command.environment["PYTHONPATH"] == f"{commands.ENTRY_POINTS}:{commands.ROOT}"
    assert "secret" not in " ".join(command.words)
