"""The Transcription tab. Its caption editor runs in the browser: see assets/js/captions.js."""
