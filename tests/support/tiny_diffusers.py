"""Writes the default image model's architecture, tiny and with random weights, to the folder given."""

import string
import sys

import torch
from diffusers import AutoencoderKL, LatentConsistencyModelPipeline, LCMScheduler, UNet2DConditionModel
from diffusers.pipelines.stable_diffusion import StableDiffusionSafetyChecker
from transformers import CLIPConfig, CLIPImageProcessor, CLIPTextConfig, CLIPTextModel, CLIPTokenizer

WIDTH = 16
CLIP = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}


def build(folder):
    torch.manual_seed(0)
    letters = [letter + end for letter in string.ascii_lowercase + ".," for end in ("", "</w>")]
    vocabulary = {token: index for index, token in enumerate(["<|startoftext|>", "<|endoftext|>", *letters])}
    text = CLIPTextConfig(vocab_size=len(vocabulary), bos_token_id=0, eos_token_id=1, **CLIP)
    vision = {"image_size": 32, "patch_size": 16, **CLIP}
    pipeline = LatentConsistencyModelPipeline(
        tokenizer=CLIPTokenizer(vocab=vocabulary, merges=[], model_max_length=77),
        text_encoder=CLIPTextModel(text),
        unet=UNet2DConditionModel(
            block_out_channels=(8, 8),
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
            sample_size=64,
            layers_per_block=1,
            norm_num_groups=2,
            attention_head_dim=2,
            cross_attention_dim=WIDTH,
            time_cond_proj_dim=WIDTH,
        ),
        vae=AutoencoderKL(
            block_out_channels=(4,) * 4,
            down_block_types=("DownEncoderBlock2D",) * 4,
            up_block_types=("UpDecoderBlock2D",) * 4,
            norm_num_groups=2,
        ),
        scheduler=LCMScheduler(),
        safety_checker=StableDiffusionSafetyChecker(
            CLIPConfig(text_config=text.to_dict(), vision_config=vision, projection_dim=WIDTH)
        ),
        feature_extractor=CLIPImageProcessor(size=32, crop_size=32),
    )
    pipeline.save_pretrained(folder)
    lora = {}
    for name, layer in pipeline.unet.named_modules():
        if name.endswith("to_v"):
            lora[f"{name}.lora_A.weight"] = torch.randn(2, layer.in_features)
            lora[f"{name}.lora_B.weight"] = torch.randn(layer.out_features, 2)
    pipeline.save_lora_weights(f"{folder}/loras", lora, weight_name="ink.safetensors")


if __name__ == "__main__":
    build(sys.argv[1])
