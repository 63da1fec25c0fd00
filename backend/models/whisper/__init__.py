"""Whisper: on vLLM with a GPU, on ONNX Runtime without. Both take transformers checkpoints."""

from dataclasses import replace

from backend.models.roles.transcription import TranscriberFamily

ON_VLLM = TranscriberFamily(
    label="Whisper",
    roles=("whisper", "listener", "live"),
    default="openai/whisper-large-v3",  # not the turbo checkpoint, which was not trained to translate
    others=tuple(
        f"openai/whisper-{size}" for size in ("tiny", "base", "small", "large-v3-turbo", "large-v3")
    ),
    licence="MIT",
    # The manual's figures and the tests' bounds are of these weights.
    commits=(
        ("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"),
        ("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb"),
        ("openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d"),
        ("openai/whisper-large-v3-turbo", "41f01f3fe87f28c78e2fbf8b568835947dd65ed9"),
    ),
    download_gb=(("tiny", 0.15), ("base", 0.29), ("small", 1), ("turbo", 1.6), ("medium|large", 3.1)),
    marks=(("config.json", r'WhisperForConditionalGeneration|"model_type":\s*"whisper"'),),
    names="whisper",
    is_generic=True,
    files=("*.json", "*.txt", "model.safetensors", "model-*.safetensors"),
    legacy_files=("pytorch_model.bin", "pytorch_model-*.bin"),
    memory_gib=7,
    tight_gib=5.7,
    weights_gib=3.1,
    cache_gib=(2.6,),  # each slot's 1,500 positions of sound and 448 of text take 0.3 GiB
    tight_cache_gib=(1.3,),
    # vLLM's default is 448 for each slot, and a clip's 1,500 must fit in one batch.
    flags=("--max-num-batched-tokens", "3072"),
    plugin=("WhisperForConditionalGeneration", f"{__name__}.plugin:Whisper"),
    slots=8,
    # Its tokenizer spells these scripts a letter or a byte at a time.
    spelled_out="am as bn bo gu hi hy ka km kn lo ml mr my ne pa sa si ta te th yi".split(),  # noqa: SIM905
    hint_bytes=400,  # names and jargon share the decoder's 448 tokens with the transcript
    # Turbo and distilled checkpoints answer a request for English in the language that they hear.
    translating=r"(?!distil-|.*turbo)",
)
ON_CPU = replace(
    ON_VLLM,
    default="openai/whisper-base",
    memory_gib=1.5,
    larger=(("small", 0.5), ("turbo", 1), ("medium", 2), ("large(?!.*turbo)", 3.5)),
    tight_gib=0,
    weights_gib=0,
    runner=f"{__name__}.runner",
    converts=True,
    converted_suffix="-onnx-2",
    slots=4,
    times_words=True,
    takes_sampling=False,
)
FAMILIES = (ON_VLLM, ON_CPU)
