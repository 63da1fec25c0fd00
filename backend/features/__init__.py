"""A folder for each thing that people make: its request, its rules, its task and its result."""
