"""Jobs, and the one queue in which they take turns."""
