"""The steps that make heavy tails a weighted regression. ``table`` is ``errors.as_table``'s."""

import math

from numpy.random import Generator

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.foreign import generator_at

# Added to each squared residual, so that an exact fit keeps a variance above rounding error.
LEAST_VARIANCE = 1e-12


@compiled
def draw_errors(
    resid: Vector,
    counts: Vector,
    n: float,
    table: Matrix,
    prior_scale: float,
    variance: float,
    kind: int,
    rng: Generator,
) -> tuple[float, int]:
    """Metropolis steps in sigma squared and the errors' distribution, with no weights in sight."""
    current = -math.inf
    # The first step only evaluates; the second tries a neighbour in the table, the third any row.
    for step in range(3):
        other, proposed = kind, variance
        if step:
            other += 1 if rng.random() < 0.5 else -1
            if step == 2:
                other = int(rng.random() * len(table))
            if not 0 <= other < len(table):
                continue
            # At a fixed sigma, many rows would reject any change of distribution.
            proposed *= (table[kind, 3] / table[other, 3]) ** 2
            proposed *= math.exp(rng.standard_normal() / math.sqrt(n))
        share, scale, df = table[other, 0], table[other, 1], table[other, 2]
        density = -(n - 1) / 2 * math.log(proposed) - math.log(prior_scale**2 + proposed)
        height = _log_height(share, scale, df)
        for i in range(len(resid)):
            square = (resid[i] ** 2 + LEAST_VARIANCE) / proposed
            heavy = height - (df + 1) / 2 * math.log(1 + square / (df * scale**2))
            if share < 1:
                heavy = math.log(math.exp(heavy) + _clean(share, square))
            density += counts[i] * heavy
        if math.log(rng.random()) < density - current:
            current, variance, kind = density, proposed, other
    return variance, kind


@compiled
def settle_errors(
    resid: Vector,
    counts: Vector,
    n: float,
    table: Matrix,
    prior_scale: float,
    variance: float,
    kind: int,
    generator: tuple[int, ...],
) -> tuple[float, int]:
    """Enough steps to forget where they began."""
    rng = generator_at(generator)
    for _ in range(20):
        variance, kind = draw_errors(resid, counts, n, table, prior_scale, variance, kind, rng)
    return variance, kind


@compiled
def draw_weights(
    resid: Vector, counts: Vector, errors: Vector, variance: float, weights: Vector, rng: Generator
) -> None:
    """Each row's precision, summed over the copies that it counts as."""
    share, scale, df = errors[0], errors[1], errors[2]
    height = _log_height(share, scale, df)
    for i in range(len(resid)):
        square, n_heavy = (resid[i] ** 2 + LEAST_VARIANCE) / variance, counts[i]
        if share < 1:
            heavy = math.exp(height - (df + 1) / 2 * math.log(1 + square / (df * scale**2)))
            chance = 1 - _clean(share, square) / (heavy + _clean(share, square) + 1e-300)
            # Exact for whole counts. A fraction of a copy is gross as often as a whole one.
            copies = counts[i] - (counts[i] % 1 or 1.0)
            n_heavy = (counts[i] - copies) * (rng.random() < chance)
            n_heavy += _binomial(copies, chance, rng)
        weights[i] = counts[i] - n_heavy
        if n_heavy > 0:
            weights[i] += 2 * rng.standard_gamma(n_heavy * (df + 1) / 2) / (df * scale**2 + square)


@compiled
def _binomial(trials: float, chance: float, rng: Generator) -> float:
    """Count uniform numbers below ``chance``, by drawing their median and keeping one half.

    numba's own takes a second to compile.
    """
    count = 0.0
    while trials > 0:
        rank = (trials + 1) // 2
        below = rng.standard_gamma(rank)
        median = below / (below + rng.standard_gamma(trials + 1 - rank))
        if median < chance:
            count, trials, chance = count + rank, trials - rank, (chance - median) / (1 - median)
        else:
            trials, chance = rank - 1, chance / median
    return count


@compiled
def _log_height(share: float, scale: float, df: float) -> float:
    """The log of the t part of the density, at 0."""
    ratio = math.lgamma((df + 1) / 2) - math.lgamma(df / 2)
    return ratio + math.log(share / (scale * math.sqrt(df * math.pi)))


@compiled
def _clean(share: float, square: float) -> float:
    """The normal part of the density."""
    return (1 - share) * math.exp(-square / 2) / math.sqrt(2 * math.pi)
