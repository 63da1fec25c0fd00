"""The Gradio page: what all tabs share, and a folder for each kind of work."""
