import json

import pytest

from backend.errors import Refused
from backend.features.visual import structured
from backend.features.visual.options import MAX_SEED
from tests.support.speech import GPU, stored_again
from tests.support.visual import DIFFUSERS, ask_for, circle

CAPTION = {"comprehensive_description": "Un café, 咖啡"}
COMPACT = '{"comprehensive_description":"Un café, 咖啡"}'


def with_fields(**fields):
    return json.dumps({"caption": CAPTION, **fields})


def test_the_defaults_are_the_authors():
    request = ask_for()
    assert (request.mode, request.size, request.fps, request.num_frames) == ("t2v", (832, 480), 24, 121)
    assert (request.steps, request.guidance, request.shift, request.notes) == (40, 3, 3, ())


def test_the_mode_follows_the_output_and_the_picture(tmp_path):
    picture = circle(tmp_path / "a.png", (64, 64))
    assert (ask_for("image").mode, ask_for("image").num_frames) == ("t2i", 1)
    assert ask_for(references=[picture]).mode == "ti2v"
    with pytest.raises(Refused, match="as one to edit"):
        ask_for("image", references=[picture])
    with pytest.raises(Refused, match="one picture or clip, not 2"):
        ask_for(references=[picture, picture])
    with pytest.raises(Refused, match="too thin"):
        ask_for(references=[picture], size="4096x16")


@pytest.mark.parametrize(
    ("values", "size"),
    [
        ({"width": 640, "height": "320"}, (640, 320)),
        ({"size": "640x320"}, (640, 320)),
        ({"size": " 640 × 320 "}, (640, 320)),
        ({"resolution": "480p", "ratio": "16:9"}, (832, 480)),
        ({"resolution": "4K", "ratio": "9 : 16"}, (2176, 3840)),
        ({"resolution": "720p"}, (1280, 736)),
        ({"ratio": "3:4", "size": ""}, (480, 640)),
        ({"quality": "draft"}, (320, 192)),
    ],
)
def test_sizes(values, size):
    assert ask_for(**values).size == size


@pytest.mark.parametrize(
    ("values", "frames"),
    [
        ({"seconds": 5}, 121),
        ({"seconds": 2, "fps": 16}, 33),
        ({"seconds": "0.1"}, 5),
        ({"num_frames": 2}, 5),
        ({"num_frames": 81}, 81),
        ({"num_frames": 82, "seconds": 1}, 85),
    ],
)
def test_lengths_round_up_to_the_grid(values, frames):
    assert ask_for(**values).num_frames == frames


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"size": "1920x1080"}, "not a multiple of 16; try 1920x1088"),
        ({"size": "big"}, "WIDTHxHEIGHT"),
        ({"size": "8192x8192"}, "4096"),
        ({"size": "64x64", "ratio": "1:1"}, "given twice"),
        ({"width": 64}, "both width and height"),
        ({"ratio": "21:9"}, "ratio cannot be '21:9'.*'16:9'"),
        ({"num_frames": 1}, "at least two frames"),
        ({"seconds": 0}, "greater than 0"),
        ({"seconds": "nan"}, "finite"),
        ({"seconds": 61}, "at most 60 seconds"),
        ({"fps": 29.97}, "fps cannot be 29.97"),
        ({"fps": True}, "yes-or-no"),
        ({"steps": 201}, "1 to 200"),
        ({"flow_shift": 0}, "flow shift cannot be 0"),
        ({"shift": 2, "flow_shift": 3}, "given twice"),
        ({"seed": 2**63}, "seed cannot be"),
        ({"variations": 5}, "less than or equal to 4"),
        ({"prompt": " \n"}, "prompt is empty"),
        ({"prompt": "fox " * 6000}, "20000 characters"),
        ({"prompt": "half \ud83d"}, "prompt"),
        ({"prompt": '{"caption": "half \\ud83d"}'}, "broken character"),
        ({"prompt": '{"caption": {},\n "fps": 8}'}, "no caption"),
        ({"prompt": '{"fps": 8}'}, "no caption"),
        ({"prompt": '{\n“caption”: "A fox"}'}, "line 2, column 1"),
        ({"prompt": 'Here it is: {"caption": "A fox"}'}, "text before its JSON"),
        ({"prompt": '{"a":' + "[" * 15_000}, "JSON"),
        ({"prompt": f"[{with_fields()}, {with_fields()}]"}, "2 prompts"),
        ({"prompt": with_fields(seconds=1, duration=1)}, "keep one"),
        ({"prompt": with_fields(ratio="1:1")}, "both or neither"),
        ({"prompt": with_fields(duration="5s")}, "prompt's duration cannot be '5s'"),
        ({"output": "image", "seconds": 1}, "no length"),
        ({"output": "image", "prompt": with_fields(num_frames=5)}, "no length"),
        ({"output": "image", "model": DIFFUSERS, "shift": 2}, "has no shift"),
        ({"output": "image", "model": DIFFUSERS, "negative_prompt": "rain"}, "no negative prompt"),
    ],
)
def test_refusals_name_the_cause_in_one_line(values, message):
    with pytest.raises(Refused, match=message) as refusal:
        ask_for(**values)
    assert "\n" not in str(refusal.value)


def test_flow_shift_is_shift_and_zeroes_are_kept():
    request = ask_for(flow_shift="5", guidance=0, seed=0)
    assert (request.shift, request.guidance, request.seeds) == (5, 0, (0,))


def test_variations_count_up_from_the_seed():
    assert ask_for(seed=7, variations=3).seeds == (7, 8, 9)
    assert ask_for(seed=MAX_SEED, variations=2).seeds == (MAX_SEED, 0)
    assert len({ask_for(seed=-1).seeds for _ in range(4)}) > 1


@pytest.mark.parametrize(
    "prompt",
    [
        with_fields(duration=2),
        json.dumps({**CAPTION, "duration": 2}, indent=2).replace("\n", "\r\n"),
        f"\ufeff```json\n{with_fields(seconds='2')}\n```\n",
        f"[{with_fields(num_frames=48, fps=None)}]",
    ],
)
def test_run_time_fields_leave_the_caption_and_outrank_the_form(prompt):
    request = ask_for(prompt=prompt, seconds=5)
    assert (request.prompt, request.num_frames) == (COMPACT, 49)
    assert request.notes == ("The length comes from the structured prompt.",)


def test_a_ratio_in_a_prompt_keeps_lingbots_meaning_and_says_so():
    request = ask_for(prompt=with_fields(resolution="480p", ratio="16:9", seed=3), size="64x64")
    assert request.size == (480, 832)
    assert "height:width" in request.notes[1]
    assert request.notes[2] == "LingBot ignores these fields beside the caption: seed."


def test_a_prompt_file_is_utf8_with_or_without_a_mark(tmp_path):
    path = tmp_path / "prompt.json"
    path.write_text(COMPACT, encoding="utf-8-sig")
    assert ask_for(prompt=structured.read_file(path)).prompt == COMPACT
    path.write_text(COMPACT, encoding="utf-16")
    with pytest.raises(Refused, match="save it as UTF-8"):
        structured.read_file(path)


def test_a_request_survives_being_stored(tmp_path):
    request = ask_for(references=[circle(tmp_path / "a.png", (64, 64))], size="64x64", flow_shift=2)
    assert stored_again(request, GPU) == request
