"""All that a scenario asks for: checked, timed and run."""
