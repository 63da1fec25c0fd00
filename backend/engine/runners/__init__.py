"""Models without vLLM, each in a child process that speaks vLLM's routes."""
