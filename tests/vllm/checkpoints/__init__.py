"""Tiny checkpoints of the real architectures: `python -m tests.vllm.checkpoints FOLDER` builds them."""
