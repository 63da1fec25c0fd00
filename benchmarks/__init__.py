"""Speed, measured. Run one with python -m benchmarks.NAME."""
