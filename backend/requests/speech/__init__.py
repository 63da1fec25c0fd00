"""Scripts, voices and styles, checked before they queue."""
