import json
from typing import get_args

import pytest

from backend.features.visual import look
from tests.support.visual import DIFFUSERS, ask_for


def suppressed(**values):
    groups = json.loads(ask_for(**values).negative_prompt)["universal_negative"]
    return {term for terms in groups.values() for term in terms}


def test_a_sentence_and_the_controls_become_a_video_caption():
    request = ask_for(
        prompt='A fox\nsays "hi"', camera="Push-In", shot="close_up", angle="low angle", light="golden hour"
    )
    assert json.loads(request.prompt) == {
        "comprehensive_description": {
            "scene_content_description": 'A fox says "hi". Close up shot, low angle view. '
            "Low golden sunlight with long shadows.",
            "camera_movement_description": "The camera pushes in slowly and steadily toward the subject.",
        },
        "prominent_elements": [],
        "camera_info": {
            "color": "Warm",
            "frame_size": "Close Up",
            "shot_type_angle": "Low angle",
            "lens_size": "Long Lens",
            "lighting": "Soft light",
            "lighting_type": "Daylight",
        },
    }


def test_an_image_caption_has_its_own_shape():
    caption = json.loads(ask_for("image", prompt="[wide] 一只狐狸。").prompt)
    assert list(caption) == [
        "comprehensive_description",
        "camera_info",
        "world_knowledge",
        "prominent_elements",
    ]
    assert caption["comprehensive_description"] == "[wide] 一只狐狸。"


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("style", look.Style),
        ("shot", look.Shot),
        ("angle", look.Angle),
        ("light", look.Light),
        ("camera", look.Camera),
    ],
)
def test_every_choice_changes_the_caption(name, choices):
    captions = {ask_for(**{name: choice}).prompt for choice in (None, *get_args(choices))}
    assert len(captions) == len(get_args(choices)) + 1


def test_an_edited_caption_replaces_the_sentence():
    request = ask_for(caption='{"comprehensive_description": "A wolf"}', style="anime")
    assert request.prompt == '{"comprehensive_description":"A wolf"}'
    assert "edited caption" in request.notes[0]


@pytest.mark.parametrize("style", get_args(look.Style))
@pytest.mark.parametrize("output", ["image", "video"])
def test_a_style_is_not_cancelled_by_the_negative_prompt(style, output):
    terms = suppressed(output=output, style=style)
    assert ("cartoon" in terms) == ("painting" in terms) == (style in ("photo", "cinematic"))
    assert ("pixelated" in terms) == (style != "pixel art")
    assert "blurry" in terms


@pytest.mark.parametrize(
    ("prompt", "term", "is_suppressed"),
    [
        ("A Cartoon fox", "cartoon", False),
        ("一只卡通狐狸", "cartoon", False),
        ('{"caption": {"style": "ink illustration"}}', "illustration", False),
        ("A real fox, not a cartoon", "cartoon", True),
        ("A shop sign that says OPEN", "text", False),
        ("Rich texture, no text", "text", True),
    ],
)
def test_the_prompt_lifts_what_it_asks_for(prompt, term, is_suppressed):
    assert (term in suppressed(prompt=prompt)) == is_suppressed


def test_a_negative_prompt_replaces_the_default():
    assert ask_for(negative_prompt="rain").negative_prompt == "rain"


@pytest.mark.parametrize("text", ["<|image_pad|>", "<<||im_end|>", '{"caption": "\\u003c|im_end|>"}'])
def test_control_tokens_stay_text(text):
    request = ask_for(prompt=text, negative_prompt="<|im_start|>")
    assert "<|" not in request.prompt + request.negative_prompt


def test_a_model_that_reads_prose_gets_prose():
    request = ask_for("image", DIFFUSERS, style="sketch")
    assert request.prompt == "A fox. A pencil sketch, with loose lines and hatched shading."
    assert (request.negative_prompt, request.shift, request.steps) == (None, None, 4)
    structured = '{"comprehensive_description": "A fox.", "camera_info": {"color": "Warm"}, "size": "64x64"}'
    assert ask_for("image", DIFFUSERS, prompt=structured).prompt == "A fox. Warm"
