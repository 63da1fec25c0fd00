"""Models as data: how each is fetched and started, its limits and its memory."""
