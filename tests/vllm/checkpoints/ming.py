"""A random-weight Ming-omni-tts. It makes noise, and never stops before max_new_tokens.

vLLM-Omni checks the widths, the vocabulary and the special tokens' ids, so only depths can shrink.
"""

import json

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors.torch import save_file
from tokenizers.pre_tokenizers import ByteLevel
from transformers import Qwen2Config, Qwen2Model, Qwen2Tokenizer
from vllm_omni.model_executor.models.common.ming.aggregator import Aggregator
from vllm_omni.model_executor.models.common.ming.audio_vae import AudioVAE, AudioVAEConfig
from vllm_omni.model_executor.models.common.ming.cfm_head import FlowLoss


def build(out):
    torch.manual_seed(0)

    SPECIAL = {
        151643: "<|endoftext|>",
        151644: "<|im_start|>",
        151645: "<|im_end|>",
        151652: "<|vision_start|>",
        151653: "<|vision_end|>",
        151654: "<|vision_pad|>",
        151669: "<text_eos>",
        151704: "<end_of_audio>",
        151705: "<audioPatch>",
        151706: "<audio>",
        151707: "</audio>",
    }
    names = sorted(ByteLevel.alphabet()) + [
        SPECIAL.get(i, f"unused{i}") for i in range(256, max(SPECIAL) + 1)
    ]
    tok = Qwen2Tokenizer(vocab={n: i for i, n in enumerate(names)}, merges=[], unk_token=None)
    tok.add_special_tokens({"additional_special_tokens": list(SPECIAL.values())})
    assert all(tok.encode(n) == [i] for i, n in SPECIAL.items())
    tok.save_pretrained(out)

    llm = dict(
        model_type="qwen2",
        architectures=["Qwen2ForCausalLM"],
        vocab_size=151936,
        hidden_size=896,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=14,
        num_key_value_heads=2,
        max_position_embeddings=32768,
        tie_word_embeddings=True,
        eos_token_id=151645,
    )
    small = dict(
        model_type="qwen2",
        vocab_size=1,
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=4,
        num_attention_heads=2,
        num_key_value_heads=1,
    )  # 4 layers: the encoder's aggregator forces 4
    vae = dict(
        sample_rate=44100,
        patch_size=4,
        enc_kwargs=dict(backbone=small, input_dim=882, hop_size=882, latent_dim=64),
        dec_kwargs=dict(backbone=small, output_dim=882, latent_dim=64),
    )
    aggregator = dict(hidden_size=1024, depth=1, num_heads=16, mlp_ratio=0.25)
    dit = dict(aggregator, patch_size=4, history_patch_size=32)
    (out / "config.json").write_text(
        json.dumps(
            dict(
                model_type="dense",
                architectures=["BailingMMNativeForConditionalGeneration"],
                dtype="bfloat16",
                llm_config=llm,
                ditar_config=dit,
                aggregator_config=aggregator,
                audio_tokenizer_config=vae,
            ),
            indent=1,
        )
    )

    parts = {
        "model.model": Qwen2Model(Qwen2Config(**llm)),
        "audio": AudioVAE(AudioVAEConfig(**json.loads(json.dumps(vae)))),
        "linear_proj_audio": Aggregator(in_channels=64, llm_input_dim=896, **aggregator),
        "flowloss": FlowLoss(z_channels=64, llm_cond_dim=896, **dit),
        "stop_head": torch.nn.Linear(896, 2),
        "spk_head": torch.nn.Linear(192, 896),
    }
    weights = {
        f"{p}.{k}": v.to(torch.bfloat16).contiguous()
        for p, m in parts.items()
        for k, v in m.state_dict().items()
    }
    weights["stop_head.weight"].zero_()
    weights["stop_head.bias"][:] = torch.tensor([5.0, -5.0])
    save_file(weights, out / "model.safetensors")

    # Stand-in for CAM++: [1, T, 80] filter banks -> max over time -> 192 numbers.
    graph = helper.make_graph(
        [
            helper.make_node("ReduceMax", ["x"], ["m"], axes=[1], keepdims=0),
            helper.make_node("MatMul", ["m", "w"], ["y"]),
        ],
        "speaker",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, "T", 80])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, 192])],
        [numpy_helper.from_array(np.random.default_rng(0).normal(0, 0.02, (80, 192)).astype("float32"), "w")],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8),
        out / "campplus.onnx",
    )
