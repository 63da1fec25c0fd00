"""Each visitor's saved voices."""
