"""A random-weight LingBot-Video in the diffusers layout. It makes noise of the right size and length."""

import json

import torch
from diffusers import AutoencoderKLWan
from tokenizers.pre_tokenizers import ByteLevel
from transformers import (
    Qwen2Tokenizer,
    Qwen2VLImageProcessor,
    Qwen3VLConfig,
    Qwen3VLForConditionalGeneration,
    Qwen3VLProcessor,
    Qwen3VLVideoProcessor,
)
from vllm_omni.diffusion.models.lingbot_video.lingbot_video_transformer import LingBotVideoTransformer3DModel
from vllm_omni.diffusion.models.schedulers import FlowUniPCMultistepScheduler


def byte_tokenizer(specials):
    """Qwen2's kind, with no merges: one token for each byte."""
    vocab = {ch: i for i, ch in enumerate(sorted(ByteLevel.alphabet()))}
    vocab["<|endoftext|>"] = len(vocab)
    tok = Qwen2Tokenizer(vocab=vocab, merges=[])
    tok.add_special_tokens({"additional_special_tokens": list(specials)})
    return tok


def build(out):
    torch.manual_seed(0)
    tok = byte_tokenizer(
        ["<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"]
    )
    tid = tok.convert_tokens_to_ids
    patches = dict(patch_size=16, temporal_patch_size=2, merge_size=2)
    Qwen3VLProcessor(
        image_processor=Qwen2VLImageProcessor(**patches),
        tokenizer=tok,
        video_processor=Qwen3VLVideoProcessor(**patches),
    ).save_pretrained(out / "processor")
    Qwen3VLForConditionalGeneration(
        Qwen3VLConfig(
            text_config=dict(
                vocab_size=len(tok),
                hidden_size=32,
                intermediate_size=64,
                num_hidden_layers=2,
                num_attention_heads=2,
                num_key_value_heads=1,
                head_dim=16,
                rope_parameters=dict(
                    rope_type="default", rope_theta=1e4, mrope_section=[4, 2, 2], mrope_interleaved=True
                ),
            ),
            vision_config=dict(
                depth=2,
                hidden_size=32,
                intermediate_size=64,
                num_heads=2,
                out_hidden_size=32,
                patch_size=16,
                num_position_embeddings=64,
                deepstack_visual_indexes=[0],
            ),
            image_token_id=tid("<|image_pad|>"),
            video_token_id=tid("<|video_pad|>"),
            vision_start_token_id=tid("<|vision_start|>"),
            vision_end_token_id=tid("<|vision_end|>"),
        )
    ).save_pretrained(out / "text_encoder")
    AutoencoderKLWan(base_dim=4, z_dim=16, dim_mult=[1, 1, 1, 1], num_res_blocks=1).save_pretrained(
        out / "vae"
    )
    dit = LingBotVideoTransformer3DModel(
        hidden_size=32,
        num_attention_heads=1,
        depth=1,
        intermediate_size=64,
        text_dim=32,
        freq_dim=32,
        axes_dims=(8, 12, 12),
    )
    dit.save_pretrained(out / "transformer")
    FlowUniPCMultistepScheduler(shift=1.0).save_pretrained(out / "scheduler")
    (out / "model_index.json").write_text(
        json.dumps(
            {
                "_class_name": "LingBotVideoPipeline",
                "_diffusers_version": "0.40.0",
                "transformer": ["diffusers", "LingBotVideoTransformer3DModel"],
                "vae": ["diffusers", "AutoencoderKLWan"],
                "text_encoder": ["transformers", "Qwen3VLForConditionalGeneration"],
                "processor": ["transformers", "Qwen3VLProcessor"],
                "scheduler": ["diffusers", "FlowUniPCMultistepScheduler"],
            },
            indent=1,
        )
    )
