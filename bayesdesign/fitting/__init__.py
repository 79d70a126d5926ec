"""Apply the models and the analysis to real data."""
