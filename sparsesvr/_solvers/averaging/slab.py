"""The prior of a slope that is in. Its *sign* is 1 or -1 if it is typical, and 0 if it is wide."""

import math
from typing import NamedTuple

from numpy.random import Generator

from sparsesvr._arrays import Indices, Vector
from sparsesvr._solvers.averaging.problem import Prior
from sparsesvr._solvers.compiled import compiled

# A logarithm for each of the signs 1, -1 and 0.
BySign = tuple[float, float, float]


class Given(NamedTuple):
    """What the sets are compared at: sigma squared, its ratio to tau squared, mu, and the slab."""

    variance: float
    ridge: float
    typical: float
    wide_share: float
    wide_variance: float
    signs: Vector


@compiled
def prior_part(given: Given, j: int) -> tuple[float, float]:
    """What the prior adds to column j's square, and to its product with the response."""
    if given.signs[j]:
        return given.ridge, given.ridge * given.typical * given.signs[j]
    return given.ridge / given.wide_variance, 0.0


@compiled
def sign_evidence(square: float, score: float, given: Given) -> BySign:
    """Each sign's prior chance times its Bayes factor, from what ``border`` says of a column."""
    variance, ridge, typical, share, wider, _ = given
    shift, near, wide = ridge * typical, square + ridge, square + ridge / wider
    both = math.log((1 - share) / 2 * math.sqrt(ridge / near)) - shift * typical / (2 * variance)
    return (
        both + (score + shift) ** 2 / (2 * variance * near),
        both + (score - shift) ** 2 / (2 * variance * near),
        math.log(share * math.sqrt(ridge / wider / wide)) + score**2 / (2 * variance * wide),
    )


@compiled
def log_evidence(logs: BySign) -> float:
    """The logarithm of the sum over the signs."""
    plus, minus, wide = logs
    top = max(max(plus, minus), wide)
    return top + math.log(math.exp(plus - top) + math.exp(minus - top) + math.exp(wide - top))


@compiled
def draw_sign(logs: BySign, rng: Generator) -> float:
    """A sign, with chances in these proportions."""
    total, chance = log_evidence(logs), rng.random()
    if chance < math.exp(logs[0] - total):
        return 1.0
    return -1.0 if 1 - chance < math.exp(logs[1] - total) else 0.0


@compiled
def draw_slab(
    coef: Vector,
    order: Indices,
    size: int,
    signs: Vector,
    prior: Prior,
    slab: float,
    typical: float,
    rng: Generator,
) -> tuple[float, float]:
    """Draw the signs, then mu, then tau squared, given the slopes."""
    first, wider = prior.bounds[0], prior.wide_variance
    wide_odds = math.log(2 * prior.wide_share / (1 - prior.wide_share) / math.sqrt(wider))
    n_typical = total = squares = 0.0
    for i in range(first, size):
        plus, minus = -((coef[i] - typical) ** 2), -((coef[i] + typical) ** 2)
        logs = plus / (2 * slab), minus / (2 * slab), wide_odds - coef[i] ** 2 / (2 * slab * wider)
        signs[order[i]] = sign = draw_sign(logs, rng)
        n_typical += abs(sign)
        total += sign * coef[i]
        squares += coef[i] ** 2 / (1.0 if sign else wider)
    precision = n_typical / slab + 1 / prior.typical_variance
    typical = total / slab / precision + rng.standard_normal() / math.sqrt(precision)
    squares += typical * (n_typical * typical - 2 * total)
    chi_squared = 2 * rng.standard_gamma((prior.slab_df + size - first) / 2)
    return (prior.slab_scale + squares) / chi_squared, typical
