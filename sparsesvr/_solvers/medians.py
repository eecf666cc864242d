"""Medians, ranks and robust spreads in which a weight counts rows."""

import numpy as np

from sparsesvr._arrays import Matrix, Vector

# The median absolute deviation of a standard normal variable.
NORMAL_MAD = 0.6744897501960817
# From this share of tied values, the MAD falls fast, to 0 at one half.
_MANY_TIED = 0.4


def median(values: Vector, weights: Vector) -> float:
    """The weighted median, or the midpoint of the interval of them."""
    if weights.min() == weights.max():
        lower, upper = (len(values) - 1) // 2, len(values) // 2
        ordered = np.partition(values, upper)
        return float(ordered[: lower + 1].max() + ordered[upper]) / 2
    order = values.argsort()
    below = weights[order].cumsum()
    ends = below.searchsorted(below[-1] * (0.5 + np.array([-1e-13, 1e-13])))
    return float(values[order[ends]].mean())


def quantiles(values: Vector, weights: Vector, levels: Vector | float) -> Vector:
    """For each level, the least value that has that share of the weight at or below it."""
    order = values.argsort()
    below = weights[order].cumsum()
    return values[order[below.searchsorted(np.multiply(levels, below[-1] * (1 - 1e-11)))]]


def midranks(values: Vector, weights: Vector) -> Vector:
    """The share of the weight below each value, and half of that at it."""
    places = np.unique(values, return_inverse=True)[1]
    tied = np.bincount(places, weights / weights.sum())
    return (tied.cumsum() - tied / 2)[places]


def upper_quartile(X: Matrix, weights: Vector) -> Vector:
    """Each column's least value that has three quarters of the weight at or below it."""
    if weights.min() == weights.max():
        rank = (3 * len(X) - 1) // 4
        return np.partition(X, rank, axis=0)[rank]
    order = X.argsort(axis=0)
    first = (weights[order].cumsum(axis=0) >= 0.75 * weights.sum() * (1 - 1e-13)).argmax(axis=0)
    columns = np.arange(X.shape[1])
    return X[order[first, columns], columns]


def robust_spread(values: Vector, weights: Vector) -> float:
    """R's ``mad``, or the untied values' times their share if ties leave it under half of that."""
    deviations = np.abs(values - median(values, weights))
    near = deviations <= (spread := median(deviations, weights))
    untied = values != median(values[near], weights[near])
    if 0 < (rest := weights[untied].sum()) <= (1 - _MANY_TIED) * weights.sum():
        of_rest = median(deviations[untied], weights[untied]) * rest / weights.sum()
        spread = of_rest if of_rest > 2 * spread else spread
    return spread / NORMAL_MAD


def tube_center(resid: Vector, weights: Vector, epsilon: float) -> float:
    """The best shift of the tube; where an interval is best, its midpoint, as libsvm takes."""
    edges = np.concatenate([resid - epsilon, resid + epsilon])
    return median(edges, np.concatenate([weights, weights]))
