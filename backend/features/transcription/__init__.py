"""What can be asked of a recording: its transcript, an answer about it, or its captions written again."""
