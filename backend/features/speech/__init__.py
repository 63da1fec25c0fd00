"""Speech from a script, in stock, saved or cloned voices."""
