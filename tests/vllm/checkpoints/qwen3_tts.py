"""A random-weight Qwen3-TTS. It makes noise, and ends at about one frame in eight."""

import json

import torch
from safetensors.torch import save_file
from transformers import EncodecFeatureExtractor, Qwen3Config, Qwen3Model
from vllm_omni.model_executor.models.qwen3_tts.configuration_qwen3_tts import Qwen3TTSSpeakerEncoderConfig
from vllm_omni.model_executor.models.qwen3_tts.qwen3_tts_talker import Qwen3TTSSpeakerEncoder
from vllm_omni.model_executor.models.qwen3_tts.tokenizer_12hz.configuration_qwen3_tts_tokenizer_v2 import (
    Qwen3TTSTokenizerV2Config,
)
from vllm_omni.model_executor.models.qwen3_tts.tokenizer_12hz.modeling_qwen3_tts_tokenizer_v2 import (
    Qwen3TTSTokenizerV2Model,
)

from tests.vllm.checkpoints.lingbot import byte_tokenizer

WIDTH, CODES, GROUPS, VOCABULARY = 64, 64, 16, 3072
LAYERS = {
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 32,
}
SPECIAL = {
    "im_start": "<|im_start|>",
    "im_end": "<|im_end|>",
    "tts_pad": "<tts_pad>",
    "tts_bos": "<tts_text_bos>",
    "tts_eos": "<tts_text_eod>",
}


def speech_tokenizer(out):
    shared = {"codebook_size": CODES, "num_quantizers": GROUPS, **LAYERS}
    config = Qwen3TTSTokenizerV2Config(
        encoder_config=shared
        | {
            "num_filters": 2,
            "codebook_dim": 8,
            "vector_quantization_hidden_dimension": 8,
            "upsample_groups": WIDTH,
        },
        decoder_config=shared | {"latent_dim": WIDTH, "codebook_dim": 16, "decoder_dim": 32},
    )
    model = Qwen3TTSTokenizerV2Model(config)
    for name, values in model.decoder.named_parameters():  # or it would make silence
        if values.ndim > 1 and "embedding_sum" not in name:
            torch.nn.init.kaiming_normal_(values, nonlinearity="linear")
        elif "embedding_sum" in name:
            torch.nn.init.normal_(values)
    model.save_pretrained(out)
    EncodecFeatureExtractor().save_pretrained(out)


def build(out, kind):
    torch.manual_seed(0)
    tokenizer = byte_tokenizer(SPECIAL.values())
    tokenizer.save_pretrained(out)
    speech_tokenizer(out / "speech_tokenizer")
    # The server takes 2150 for the end, whatever the checkpoint says.
    marks = ("eos_token", "think", "nothink", "think_bos", "think_eos", "pad", "bos")
    speaker = {
        "enc_dim": WIDTH,
        "enc_channels": [16, 16, 16, 16, 48],
        "enc_attention_channels": 8,
        "enc_se_channels": 8,
    }
    talker = {
        **LAYERS,
        **{f"codec_{mark}_id": 2150 + number for number, mark in enumerate(marks)},
        "vocab_size": VOCABULARY,
        "text_vocab_size": len(tokenizer),
        "text_hidden_size": WIDTH,
        "num_code_groups": GROUPS,
        "position_id_per_seconds": 13,
        "rope_scaling": {"interleaved": True, "mrope_section": [8, 4, 4], "rope_type": "default"},
        "codec_language_id": {"english": 2050, "spanish": 2054},
        "spk_id": {},
        "spk_is_dialect": {},
        "code_predictor_config": {**LAYERS, "vocab_size": CODES, "num_code_groups": GROUPS},
    }
    config = {
        "model_type": "qwen3_tts",
        "architectures": ["Qwen3TTSForConditionalGeneration"],
        "tokenizer_type": "qwen3_tts_tokenizer_12hz",
        "tts_model_type": kind,
        "dtype": "bfloat16",
        "talker_config": talker,
        "speaker_encoder_config": speaker,
        **{f"{name}_token_id": tokenizer.convert_tokens_to_ids(token) for name, token in SPECIAL.items()},
    }
    (out / "config.json").write_text(json.dumps(config, indent=1))

    def layers():
        model = Qwen3Model(Qwen3Config(vocab_size=1, **LAYERS))
        del model.embed_tokens
        return model

    nn = torch.nn
    parts = {
        "talker.model": layers(),
        "talker.model.codec_embedding": nn.Embedding(VOCABULARY, WIDTH),
        "talker.model.text_embedding": nn.Embedding(len(tokenizer), WIDTH),
        "talker.text_projection.linear_fc1": nn.Linear(WIDTH, WIDTH),
        "talker.text_projection.linear_fc2": nn.Linear(WIDTH, WIDTH),
        "talker.codec_head": nn.Linear(WIDTH, VOCABULARY, bias=False),
        "talker.code_predictor.model": layers(),
        "talker.code_predictor.model.codec_embedding": nn.ModuleList(
            nn.Embedding(CODES, WIDTH) for _ in range(GROUPS - 1)
        ),
        "talker.code_predictor.lm_head": nn.ModuleList(
            nn.Linear(WIDTH, CODES, bias=False) for _ in range(GROUPS - 1)
        ),
        "speaker_encoder": Qwen3TTSSpeakerEncoder(Qwen3TTSSpeakerEncoderConfig(**speaker)),
    }
    with torch.no_grad():  # one large, constant dimension stands in for a bias towards the end
        parts["talker.model.codec_embedding"].weight[:, 0] = 100
        parts["talker.codec_head"].weight.zero_()[2150, 0] = 0.27
    weights = {
        f"{prefix}.{name}": values.to(torch.bfloat16).contiguous()
        for prefix, part in parts.items()
        for name, values in part.state_dict().items()
    }
    save_file(weights, out / "model.safetensors")
