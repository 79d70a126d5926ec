"""Everything read from or written to disk, except plots and the report."""
