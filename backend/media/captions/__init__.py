"""Captions: shaping them for reading, their file formats, and putting them on a video."""
