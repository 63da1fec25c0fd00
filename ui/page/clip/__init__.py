"""The Video tab's narrated clip."""
