"""Our reading of a prompt against vLLM's own parser, over every mix of its fields."""

import itertools
from types import SimpleNamespace

import pytest
from vllm.renderers.inputs import preprocess

from backend.errors import Refused
from backend.features.prompts import forms, transcript

CHOICES = {
    "prompt": ["Hi", 7, ["Hi"]],
    "prompt_token_ids": [[1, 2]],
    "prompt_embeds": ["a tensor"],
    "multi_modal_data": [{"audio": "a clip"}],
    "mm_processor_kwargs": [{"size": 1}],
    "cache_salt": ["team"],
}
OBJECTS = [
    {key: value for key, value in zip(CHOICES, values, strict=True) if value is not None}
    for values in itertools.product(*([None, *values] for values in CHOICES.values()))
]
SINGLES = ["Hi", [1, 2], ["Hi"], [1.5], 7, None, *OBJECTS]
AUDIO = {"prompt": "", "multi_modal_data": {"audio": "a clip"}}


def theirs(prompt, is_encoder_decoder=False):
    try:
        return preprocess.parse_model_prompt(SimpleNamespace(is_encoder_decoder=is_encoder_decoder), prompt)
    except TypeError:
        return None


def ours(prompt, for_whisper=False):
    try:
        parsed = forms.parse(forms.spread(prompt))
        if for_whisper:
            transcript.decoder_words(parsed)
        return parsed
    except Refused:
        return None


def given(words):
    return words and words.model_dump(exclude_defaults=True)


def is_common_ground(prompt):
    """But for the two differences that the last tests pin."""
    if not isinstance(prompt, dict):
        return True
    has_words = prompt.keys() & set(forms.RANKED)
    return isinstance(prompt.get("prompt", ""), str) and (has_words or "multi_modal_data" not in prompt)


@pytest.mark.parametrize("for_whisper", [False, True])
def test_a_single_prompt_is_read_or_refused_alike(for_whisper):
    for prompt in filter(is_common_ground, SINGLES):
        expected = theirs(prompt, for_whisper)
        expected = expected and expected.get("encoder_prompt", expected)
        assert given(ours(prompt, for_whisper)) == expected, prompt


def test_a_pair_is_read_or_refused_alike():
    for decoder in filter(is_common_ground, SINGLES):
        if isinstance(decoder, dict) and ("cache_salt" in decoder or not decoder):
            continue  # Whisper's route has no salt, and an empty decoder prompt asks for nothing
        prompt = {"encoder_prompt": AUDIO, "decoder_prompt": decoder}
        expected, parsed = theirs(prompt, True), ours(prompt, True)

        assert (parsed is None) == (expected is None), prompt
        if parsed:
            assert parsed.multi_modal_data == expected["encoder_prompt"]["multi_modal_data"]
            assert given(parsed.decoder_prompt) == (expected["decoder_prompt"] or {"prompt": ""})


def test_a_pair_is_refused_for_a_decoder_only_model_alike():
    prompt = {"encoder_prompt": AUDIO, "decoder_prompt": None}

    assert theirs(prompt) is None
    with pytest.raises(Refused, match="decoder-only"):
        ours(prompt).refuse_all_but("multi_modal_data")


@pytest.mark.parametrize(
    "value", ["Hi", [1, 2], {"prompt": "Hi"}, ["A", "B"], [[1], [2]], ["A", [1], {}], [1, "A"]]
)
def test_a_list_is_one_prompt_or_several_alike(value):
    assert forms.prompts_in(value) == list(preprocess.prompt_to_seq(value))


@pytest.mark.parametrize(
    "prompt", [[1, "2"], [True], [], {"prompt": 7, "prompt_token_ids": [1]}, {"prompt": "Hi", "x": 1}]
)
def test_we_refuse_faults_that_vllm_lets_through(prompt):
    assert theirs(prompt) is not None
    assert ours(prompt) is None


def test_we_take_media_without_words_which_vllm_does_not():
    prompt = {"multi_modal_data": {"audio": "a clip"}}

    assert (theirs(prompt), given(ours(prompt))) == (None, prompt)
