"""What each kind of result shows, and in which order."""
