"""The Wiener first-passage density (Feller 1968), with far more terms than it needs."""

import numpy as np


def log_density(p, drift, choice, rt):
    """The upper bound is choice 1, and the start is halfway."""
    a, t, towards = p["boundary"], rt - p["non_decision"], drift if choice == 1 else -drift
    if t <= 0:
        return -np.inf
    u = t / a**2
    if u < 1:
        images = 0.5 + 2 * np.arange(-20, 21)
        series = np.log(np.sum(images * np.exp((0.25 - images**2) / (2 * u))) / np.sqrt(2 * np.pi * u**3)) - 0.125 / u
    else:
        k = np.arange(1, 41)
        series = np.log(np.pi * np.sum(k * np.exp(-(k**2) * np.pi**2 * u / 2) * np.sin(k * np.pi / 2)))
    return series - 2 * np.log(a) + towards * a / 2 - towards**2 * t / 2
