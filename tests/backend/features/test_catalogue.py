"""Which models are offered, and to whom. No model runs."""

import pytest
from huggingface_hub import scan_cache_dir

from backend.engine import weights
from backend.errors import Refused
from backend.features.catalogue import offer_named, offers
from backend.models import klein, lingbot, qwen3_tts, z_image
from backend.models.registry import Registry
from backend.settings import Settings
from backend.studio import LOCAL

KLEIN, Z_IMAGE = klein.FAMILY.default, z_image.FAMILY.default


def names(purpose, has_vllm=True, **settings):
    return [offer.model.name for offer in offers(Registry(Settings(**settings), has_vllm), purpose)]


def test_a_private_studio_offers_what_can_run_and_a_public_one_what_its_host_says():
    assert names("image")[:3] == [lingbot.FAMILY.default, KLEIN, Z_IMAGE]
    assert qwen3_tts.CLONING.default in names("clone")
    assert len(names("image", has_vllm=False)) == len(names("image", public=True)) == 1
    assert names("image", public=True, image={"offered": f" {Z_IMAGE}, "}) == [
        lingbot.FAMILY.default,
        Z_IMAGE,
    ]


def test_an_offer_tells_its_size_licence_and_fit():
    small, large = (
        offer_named(offers(Registry(Settings(), True, gib), "image"), KLEIN, is_host=True) for gib in (14, 44)
    )

    assert (large.model.download_gb, large.licence, large.is_downloaded, large.fit) == (
        16,
        "Apache-2.0",
        False,
        "fits this card",
    )
    assert small.fit == "wants 19 GiB: a tight fit for this card"


def test_a_visitor_starts_no_download_and_names_nothing_else():
    for name, cause in ((KLEIN, "The host has not downloaded"), ("/etc", "does not offer")):
        with pytest.raises(Refused, match=cause):
            offer_named(offers(Registry(Settings(), has_vllm=True), "image"), name, is_host=False)


def test_only_the_host_removes_a_model_and_no_other_goes_with_it(studio, tmp_path, monkeypatch):
    for name in ("openai--whisper-large-v3-turbo", "ada--other"):
        (snapshot := tmp_path / f"models--{name}" / "snapshots" / (name[0] * 40)).mkdir(parents=True)
        (snapshot / "config.json").write_text("{}")
        (tmp_path / f"models--{name}" / "refs").mkdir()
        (tmp_path / f"models--{name}" / "refs" / "main").write_text(snapshot.name)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(weights, "scan_cache_dir", lambda: scan_cache_dir(tmp_path))
    model = studio.registry.whisper("openai/whisper-large-v3-turbo")

    with pytest.raises(Refused, match="Only the host"):
        studio.remove_model(model, "visitor")
    studio.remove_model(model, LOCAL)

    assert [path.name for path in tmp_path.glob("models--*")] == ["models--ada--other"]
