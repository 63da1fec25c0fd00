"""Images and video: generated, or a pan and zoom over a photo."""
