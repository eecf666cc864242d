"""Data in which an effect has exactly the strength that a test needs."""

import numpy as np


def with_t(t, n=100):
    """``y`` and three columns: x1 is clear, x2 has about this t value, and x3 has exactly 0."""
    rng = np.random.default_rng(0)
    X, noise = rng.normal(size=(n, 3)), rng.normal(size=n)
    design = np.column_stack([np.ones(n), X])
    noise -= design @ np.linalg.lstsq(design, noise, rcond=None)[0]
    return X[:, 0] + t / np.sqrt(n) * X[:, 1] + noise / noise.std(), X
