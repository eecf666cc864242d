"""From decision values to probabilities, by the two steps that LIBSVM takes."""

import math

import numpy as np
from scipy.special import expit, log_expit

from sparsesvr._arrays import Mask, Matrix, Vector, blocks
from sparsesvr._solvers.medians import quantiles

# In log odds for each standard deviation. Values that tell nothing still keep their order.
_LEAST_SLOPE = 1e-6
# Margins of about 1 that differ by less than this differ by a solver's rounding.
FLAT = 1e-7
_MAX_STEPS, _TOL = 100, 1e-14
_LEAST_PROBABILITY = 1e-7
# A value is far if it is beyond these quantiles by the distance between them.
_BULK = np.array([0.05, 0.95])


def fit_sigmoid(
    values: Vector, first: Mask, weights: Vector, n_classes: int = 2
) -> tuple[float, float]:
    """The intercept and the positive slope of the log odds that a row is of the ``first`` class.

    One far value can flatten a logistic fit. So the fit without such values is taken if it is
    clearly better, when no row can cost more than an event of probability 1 / n.
    """
    whole = _platt(values, first, weights, n_classes)
    low, high = quantiles(values, weights, _BULK)
    near = (values >= 2 * low - high) & (values <= 2 * high - low)
    if near.all() or first[near].all() or not first[near].any():
        return whole
    trimmed = _platt(values[near], first[near], weights[near], n_classes)
    signs, most = np.where(first, 1, -1), math.log(weights.sum() + 2)
    losses = [
        weights @ (-log_expit(signs * (a + b * values))).clip(max=most) for a, b in (whole, trimmed)
    ]
    return trimmed if losses[1] + most < losses[0] else whole


def _platt(values: Vector, first: Mask, weights: Vector, n_classes: int) -> tuple[float, float]:
    """Logistic regression on targets that fall short of 0 and 1 by Laplace's rule of succession.

    So it has a solution even where the values part the classes. A class's rivals share its
    shortfall, since coupling adds theirs up.
    """
    counts = np.where(first, weights[first].sum(), weights[~first].sum())
    shortfall = 1 / ((counts + 2) * (n_classes - 1))
    targets = np.where(first, 1 - shortfall, shortfall)
    shares = weights / weights.sum()
    centre = float(shares @ values)
    if (spread := math.sqrt(shares @ (values - centre) ** 2)) <= FLAT * abs(centre):
        values, spread = np.full(len(values), centre), abs(centre) or 1.0
    columns = np.array([np.ones(len(values)), (values - centre) / spread])

    def loss(coef: Vector) -> float:
        log_odds = coef @ columns
        return float(shares @ ((1 - targets) * log_odds - log_expit(log_odds)))

    mean = shares @ targets
    coef = np.array([math.log(mean / (1 - mean)), _LEAST_SLOPE])
    # The loss is convex, so its derivative at slope 0 gives the sign of the best slope.
    for _ in range(_MAX_STEPS if (shares * (targets - mean)) @ columns[1] > _LEAST_SLOPE else 0):
        p = expit(coef @ columns)
        gradient = columns @ (shares * (p - targets))
        step = np.linalg.solve((columns * (shares * p * (1 - p))) @ columns.T, gradient)
        while step @ gradient > _TOL and loss(coef - step) > loss(coef):
            step /= 2
        coef -= step
        if step @ gradient <= _TOL:
            break
    return coef[0] - coef[1] * centre / spread, coef[1] / spread


def couple(log_odds: Matrix) -> Matrix:
    """A row of probabilities for each class, from a row of log odds for each pair of classes.

    With ``r[i, j]`` the chance of i against j, they minimise the sum of
    ``(r[j, i] p[i] - r[i, j] p[j])^2``: the second method of Wu, Lin and Weng, solved exactly.
    """
    if len(log_odds) == 1:
        return expit(np.vstack([log_odds, -log_odds]))
    k = math.isqrt(2 * len(log_odds)) + 1
    first, second = np.triu_indices(k, 1)
    probabilities = np.empty((k, log_odds.shape[1]))
    for block in blocks(log_odds.shape[1], k * k):
        wins = expit(log_odds[:, block].T).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        r = np.zeros((len(wins), k, k))
        r[:, first, second], r[:, second, first] = wins, 1 - wins
        Q = -r * r.transpose(0, 2, 1)
        Q[:, range(k), range(k)] = np.sum(r**2, axis=1)
        # Adding 1 to every entry adds a constant where p sums to 1, and makes Q definite.
        p = np.linalg.solve(Q + 1, np.ones((len(wins), k, 1)))[..., 0].clip(min=0)
        probabilities[:, block] = p.T / p.sum(axis=1)
    return probabilities
