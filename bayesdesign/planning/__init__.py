"""The pipeline, and the loops around it: evaluate, search and sweep."""
