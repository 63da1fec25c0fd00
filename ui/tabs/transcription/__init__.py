"""The Transcription tab. Its caption editor runs in the browser: see assets/captions.js."""

from ui.tabs.transcription.tab import build

__all__ = ["build"]
