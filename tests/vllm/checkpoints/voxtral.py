"""A random-weight Voxtral in Mistral's format. It always says: tiny words."""

import base64
import itertools
import json

import torch
from safetensors.torch import save_file

SPECIALS = """
    <unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS]
    [TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT]
    [/SYSTEM_PROMPT] [TOOL_CONTENT] [AUDIO] [BEGIN_AUDIO] [TRANSCRIBE]
""".split()  # noqa: SIM905


def rand(*shape):
    return torch.randn(*shape) * 0.1


def build(out):
    torch.manual_seed(0)
    D, FF, NSPECIAL = 64, 128, 128
    V = NSPECIAL + 256
    mel = dict(num_mel_bins=128, hop_length=160, window_size=400)
    (out / "tekken.json").write_text(
        json.dumps(
            dict(
                config=dict(
                    pattern=r"\s+|\S+",
                    num_vocab_tokens=256,
                    default_vocab_size=V,
                    default_num_special_tokens=NSPECIAL,
                    version="v7",
                ),
                vocab=[
                    dict(rank=i, token_bytes=base64.b64encode(bytes([i])).decode(), token_str=None)
                    for i in range(256)
                ],
                special_tokens=[dict(rank=i, token_str=s, is_control=True) for i, s in enumerate(SPECIALS)],
                audio=dict(
                    sampling_rate=16000, frame_rate=12.5, chunk_length_s=30.0, audio_encoding_config=mel
                ),
            )
        )
    )
    (out / "params.json").write_text(
        json.dumps(
            dict(
                dim=D,
                n_layers=1,
                head_dim=32,
                hidden_dim=FF,
                n_heads=2,
                n_kv_heads=2,
                rope_theta=1e8,
                norm_eps=1e-5,
                vocab_size=V,
                max_position_embeddings=32768,
                multimodal=dict(
                    whisper_model_args=dict(
                        downsample_args=dict(downsample_factor=4),
                        encoder_args=dict(
                            dim=D,
                            n_layers=1,
                            head_dim=32,
                            hidden_dim=FF,
                            n_heads=2,
                            vocab_size=51866,
                            max_source_positions=1500,
                            audio_encoding_args=dict(mel, sampling_rate=16000),
                        ),
                    )
                ),
            ),
            indent=1,
        )
    )

    w = {"norm.weight": torch.ones(D), "output.weight": rand(V, D)}
    for n in "qkvo":
        w[f"layers.0.attention.w{n}.weight"] = rand(D, D)
    for n, shape in dict(w1=(FF, D), w2=(D, FF), w3=(FF, D)).items():
        w[f"layers.0.feed_forward.{n}.weight"] = rand(*shape)
    w["layers.0.attention_norm.weight"], w["layers.0.ffn_norm.weight"] = torch.ones(D), torch.ones(D)
    mm = "mm_whisper_embeddings."
    w[mm + "tok_embeddings.weight"] = rand(V, D)
    w[mm + "audio_language_projection.0.weight"], w[mm + "audio_language_projection.2.weight"] = (
        rand(D, 4 * D),
        rand(D, D),
    )
    enc, layer = mm + "whisper_encoder.", "transformer.layers.0."
    shapes = {
        "conv_layers.0": (D, 128, 3),
        "conv_layers.1": (D, D, 3),
        "transformer.norm": (D,),
        layer + "attention_norm": (D,),
        layer + "ffn_norm": (D,),
        layer + "feed_forward.w1": (FF, D),
        layer + "feed_forward.w2": (D, FF),
        **{f"{layer}attention.w{n}": (D, D) for n in "qkvo"},
    }
    for name, shape in shapes.items():
        w[f"{enc}{name}.weight"] = torch.ones(shape) if len(shape) == 1 else rand(*shape)
        if not name.endswith(".wk"):
            w[f"{enc}{name}.bias"] = torch.zeros(shape[0])

    # Random weights never emit </s>. Give a few tokens their own embedding axis and wire the output head
    # as a chain, so that every transcription reads "tiny words." and stops.
    chain = (
        [SPECIALS.index("[TRANSCRIBE]")] + [NSPECIAL + b for b in b"tiny words."] + [SPECIALS.index("</s>")]
    )
    for axis, (token, following) in enumerate(itertools.pairwise(chain)):
        w[mm + "tok_embeddings.weight"][token, axis] = 50.0
        w["output.weight"][following, axis] = 5.0
    save_file({k: v.to(torch.bfloat16) for k, v in w.items()}, out / "consolidated.safetensors")
