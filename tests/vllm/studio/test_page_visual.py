"""The Image and Video tabs in Chromium, on the real LingBot server."""

import json
import re

from PIL import Image
from playwright.sync_api import expect

from backend.features.visual import parameters
from tests.support.browser import download, open_new
from tests.support.visual import watch
from tests.support.visual_steps import choose, describe, field, press_and_wait


def test_a_variation_is_animated_and_the_clip_extended(page, vllm_app, tmp_path):
    panel = open_new(page, vllm_app, "Image")
    describe(panel, "A fox", "64x96", steps=2)
    choose(panel, "Style", "Cartoon")
    caption = field(panel, "What the model reads")
    expect(caption).to_have_value(re.compile("A fox. A cartoon"))
    caption.fill(caption.input_value().replace("A fox", "A wolf"))
    panel.get_by_label("2", exact=True).check()
    press_and_wait(panel, "Make image")
    picture = download(page, panel.get_by_role("link", name="PNG").nth(1), tmp_path)
    assert Image.open(picture).size == (64, 96)
    assert json.loads(parameters.read(picture).prompt)["comprehensive_description"].startswith("A wolf")
    expect(panel.locator(".plan").first).to_contain_text("Draft takes about")

    panel.get_by_role("button", name="Animate this").nth(1).click()
    expect(panel.locator(".plan:visible").first).to_contain_text("Picture to video 480 × 640")
    expect(panel.locator(".source")).to_contain_text(picture.name)
    describe(panel, "It runs", "64x96", steps=2)
    panel.get_by_placeholder("From seconds").fill("4")
    press_and_wait(panel, "Make video")

    panel.get_by_role("button", name="Extend").click()
    expect(panel.locator(".plan:visible").first).to_contain_text("Extension 64 × 96 · 4 more frames")
    press_and_wait(panel, "Make video")
    clip = watch(download(page, panel.get_by_role("link", name="MP4"), tmp_path))
    assert (clip.size, len(clip.frames), clip.fps) == ((64, 96), 9, 24)


def test_the_bar_moves_step_by_step_until_cancel(page, vllm_app):
    panel = open_new(page, vllm_app, "Video")
    describe(panel, "A fox", "480x480", steps=200)
    field(panel, "Seconds").fill("1")
    panel.get_by_role("button", name="Make video").click()

    expect(panel.locator(".status")).to_contain_text(re.compile(r"Step \d+ of 200 · about"), timeout=300_000)
    panel.get_by_role("button", name="Cancel").click()
    expect(panel.locator(".status")).to_have_text("Cancelled")
