"""``python -m bayesdesign``."""

from bayesdesign.cli import main

main()
