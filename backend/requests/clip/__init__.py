"""The rules of a narrated clip."""
