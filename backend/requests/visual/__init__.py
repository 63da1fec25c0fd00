"""The rules for images and video, shared by the page, the command line and the API."""
