"""The Voice cloning tab."""

from ui.tabs.voice.files import routes
from ui.tabs.voice.tab import build

__all__ = ["build", "routes"]
