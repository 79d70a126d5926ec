"""Trace, compile, simulate, maximise and run in parallel. Knows no learner, design or goal by name."""
