"""Sound, pictures, video and captions. Knows nothing of models or jobs."""
