"""The scenario as validated, frozen data. No files and no computation."""
