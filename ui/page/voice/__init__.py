"""The Voice cloning tab."""
