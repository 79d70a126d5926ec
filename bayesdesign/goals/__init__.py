"""From estimates and truth to a score with its interval."""
