"""The Video and Image tabs, and the parts that they share."""
