"""One file per goal, with its settings, scorer, score and wording. See ``Goal`` in scoring/goal.py."""
