"""What goals are built from: simulated people, statistics, intervals and typed scores."""
