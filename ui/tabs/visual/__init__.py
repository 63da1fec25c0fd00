"""The parts that the Video and Image tabs share."""
