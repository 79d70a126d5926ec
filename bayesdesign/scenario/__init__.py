"""The whole scenario, which knows every goal and design, with its schema and its earlier formats."""
