"""Our rules against vLLM-Omni's own. docs/video-and-image.md lists where they differ on purpose."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import event, example, given, settings
from hypothesis import strategies as st
from PIL import Image

from backend.errors import Refused
from tests.support.visual import ask_for

RESOLUTIONS = ["192p", "480p", "720p", "1080p", "2k", "4K"]
RATIOS = ["1:1", "16:9", "9:16", "4:3", "3:4"]
AUTHORS_DEFAULTS = {
    "default_width": 832,
    "default_height": 480,
    "default_num_frames": 121,
    "default_guidance_scale": 3,
}


def mostly(good, *bad):
    """Sometimes wrong, in a way that both sides must refuse."""
    return st.sampled_from([good] * 11 + [st.sampled_from(bad)]).flatmap(lambda strategy: strategy)


def merged(*strategies):
    return st.tuples(*strategies).map(
        lambda parts: {key: value for part in parts for key, value in part.items()}
    )


def some(**fields):
    return st.fixed_dictionaries({}, optional=fields)


sides = st.integers(2, 256).map(lambda n: n * 16)
any_sides = mostly(sides, 100, 0, -16, 64.5, "wide", True)
seconds = st.floats(2, 12) | st.integers(2, 12)
frames = st.integers(2, 1441)
fps = st.integers(1, 120)
words = st.text('ab é狐🦊"\\\n{}', min_size=1).filter(str.strip)
captions = st.dictionaries(
    st.sampled_from(["comprehensive_description", "camera_info", "prominent_elements"]),
    st.recursive(
        words | st.integers(), lambda inner: st.lists(inner) | some(fps=inner, name=inner), max_leaves=4
    ),
    min_size=1,
)
sizes = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"width": any_sides, "height": any_sides}),
    st.fixed_dictionaries(
        {"size": st.builds("{}x{}".format, any_sides, any_sides) | st.tuples(sides, sides)}
    ),
    st.fixed_dictionaries(
        {
            "resolution": mostly(st.sampled_from(RESOLUTIONS), "360p"),
            "ratio": mostly(st.sampled_from(RATIOS), "21:9"),
        }
    ),
)
rates = some(fps=mostly(fps | fps.map(str) | st.none(), 0, 29.97, "fast", True))
lengths = some(seconds=seconds, duration=seconds | seconds.map(str), num_frames=mostly(frames, 0, 2.5))
bodies = captions | st.fixed_dictionaries(
    {"caption": mostly(captions | words, "", {})}, optional={"id": words}
)
forms = merged(
    st.just({}) | st.fixed_dictionaries({"width": sides, "height": sides}),
    some(fps=fps, steps=st.integers(1, 200), guidance=st.floats(0, 20), negative_prompt=words),
    st.just({}) | st.dictionaries(st.sampled_from(["shift", "flow_shift"]), st.floats(0.1, 100), max_size=1),
)


@pytest.fixture(scope="module")
def upstream():
    from vllm_omni.diffusion.models.lingbot_video import pipeline_lingbot_video
    from vllm_omni.inputs.data import OmniDiffusionSamplingParams

    def normalize(output, prompt, form, pictures):
        """A form's values go where the server's HTTP routes put them."""
        extra = {name: form[name] for name in ("shift", "flow_shift", "seconds") if name in form}
        sampling = OmniDiffusionSamplingParams(
            **{name: form[name] for name in ("width", "height", "fps", "num_frames") if name in form},
            num_inference_steps=form.get("steps"),
            extra_args=extra,
        )
        sampling.guidance_scale, sampling.guidance_scale_provided = form.get("guidance"), "guidance" in form
        envelope = {
            "prompt": prompt,
            "modalities": [output],
            "negative_prompt": form.get("negative_prompt"),
            "multi_modal_data": {"image": [Image.open(path) for path in pictures]},
        }
        return pipeline_lingbot_video.normalize_lingbot_request(
            SimpleNamespace(prompt=envelope, sampling_params=sampling),
            default_negative_prompt=pipeline_lingbot_video.DEFAULT_NEGATIVE_PROMPT,
            default_image_negative_prompt=pipeline_lingbot_video.DEFAULT_NEGATIVE_PROMPT_IMAGE,
            **AUTHORS_DEFAULTS,
        )

    return normalize


@pytest.fixture(scope="module")
def landscape(tmp_path_factory):
    Image.new("RGB", (160, 90)).save(path := tmp_path_factory.mktemp("rules") / "landscape.png")
    return path


@st.composite
def requests(draw):
    output = draw(st.sampled_from(["video", "video", "image"]))
    is_video = output == "video"
    length = draw(lengths if is_video else mostly(some(num_frames=st.just(1)), {"duration": 2}))
    second_size = draw(mostly(st.just({}), {"size": "64x64"}, {"width": 64}, {"ratio": "1:1"}))
    prompt = {**draw(bodies), **draw(sizes), **second_size, **draw(rates), **length}
    form = draw(forms) | draw(some(num_frames=frames) if is_video else st.just({}))
    if is_video and not {"seconds", "duration"} & set(prompt):
        form |= draw(some(seconds=seconds))
    return output, prompt, form, draw(mostly(st.integers(0, int(is_video)), 1, 2))


@settings(max_examples=1000, derandomize=True, database=None, deadline=None)
@given(requests())
@example(("video", {"caption": "a", "resolution": "480p", "ratio": "16:9"}, {"width": 64, "height": 64}, 1))
@example(("video", {"caption": "a", "duration": 2, "fps": 8}, {"num_frames": 50, "fps": 30}, 0))
def test_we_agree_with_vllm_omni_on_what_to_make_and_what_to_refuse(upstream, landscape, request_):
    output, prompt, form, pictures = request_
    text, references = json.dumps(prompt), [landscape] * pictures
    try:
        theirs = upstream(output, prompt, form, references)
    except (ValueError, TypeError):
        event("refused")
        with pytest.raises(Refused):
            ask_for(output, references=references, prompt=text, **form)
        return

    ours = ask_for(output, references=references, prompt=text, **form)

    event(ours.mode)
    assert (ours.mode, ours.prompt, ours.size) == (theirs.mode, theirs.prompt, (theirs.width, theirs.height))
    assert (ours.num_frames, ours.fps, ours.steps) == (
        theirs.num_frames,
        theirs.fps,
        theirs.num_inference_steps,
    )
    assert (ours.guidance, ours.shift) == (theirs.guidance_scale, theirs.shift)
    assert ours.negative_prompt == theirs.negative_prompt


@pytest.mark.parametrize("resolution", RESOLUTIONS)
@pytest.mark.parametrize("ratio", RATIOS)
def test_a_ratio_in_our_forms_is_the_other_way_up(upstream, resolution, ratio):
    preset = {"resolution": resolution, "ratio": ratio}
    theirs = upstream("video", {"caption": "a", **preset}, {}, [])
    assert ask_for(**preset).size == (theirs.height, theirs.width)
