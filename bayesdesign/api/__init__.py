"""The public verbs. Each reads its input, refuses what is wrong with it, does the work and returns a result."""
