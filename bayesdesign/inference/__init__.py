"""From data to estimates and evidence."""
