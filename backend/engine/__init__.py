"""Owns the GPU and every model's process."""
