"""File names that a person will recognise."""

import re


def title_stem(title: str, otherwise: str) -> str:
    """The title's first words."""
    return "-".join(re.findall(r"\w+", title.lower())[:6])[:40].rstrip("-") or otherwise
