"""Where the page's CSS, scripts and examples are."""

from pathlib import Path

ASSETS = Path(__file__).parents[1] / "assets"
EXAMPLES = ASSETS / "examples"
