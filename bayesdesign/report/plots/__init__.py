"""Plots. Each takes Matplotlib axes and part of a result's plain data, and draws."""
