"""A narrated, captioned clip."""
