"""One small client for each thing a model can do, whichever server does it."""
