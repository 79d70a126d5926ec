"""The pipeline that simulates and fits people, and what it says about one design."""
