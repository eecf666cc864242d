"""The sampler's steps, in the notation of the book's chapter on averaging."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._solvers.averaging.cholesky import (
    Factor,
    Rows,
    border,
    dot,
    fill_residuals,
    move_last,
    set_pivot,
    solve,
)
from sparsesvr._solvers.averaging.problem import Prior
from sparsesvr._solvers.averaging.slab import (
    Given,
    draw_sign,
    draw_slab,
    log_evidence,
    prior_part,
    sign_evidence,
)
from sparsesvr._solvers.averaging.weights import LEAST_VARIANCE, draw_errors, draw_weights
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import row_products
from sparsesvr._solvers.foreign import generator_at

# An excluded column is tried this many times as often as its score and best sign would let it in,
_EAGERNESS = 8.0
# and a sweep tries about this many others, since a score understates a collinear column.
_BLIND_TRIES = 20.0
# A function is compiled anew for each of Python's own True and False.
_NEW, _OLD = np.True_, np.False_


class State(NamedTuple):
    """Where a chain is: sigma squared, tau squared, mu, and the errors' row in the prior."""

    variance: float
    slab: float
    typical: float
    kind: int


class Trace(NamedTuple):
    """What a run of sweeps writes: a row of each of the first three, and sums in the last two."""

    coef: Matrix
    sigma: Vector
    kind: Indices
    inclusion: Vector
    mean: Vector


@compiled
def run(
    rows: Rows,
    counts: Vector,
    n: float,
    n_idle: int,
    prior: Prior,
    swaps: Matrix,
    factor: Factor,
    included: Mask,
    signs: Vector,
    resid: Vector,
    state: State,
    trace: Trace,
    sweeps_a_weighting: int,
    generator: tuple[int, ...],
) -> tuple[float, float, float, int]:
    """Fill ``trace``, and return the last sweep's state.

    ``included``, ``signs`` and ``resid`` are left as that sweep left them.
    """
    rng = generator_at(generator)
    variance, slab, typical, kind = state
    bounds, order, coef = prior.bounds, factor.order, factor.work
    for sweep in range(len(trace.sigma)):
        reweighted = prior.robust and sweep % sweeps_a_weighting == 0
        if reweighted:
            variance, kind = draw_errors(
                resid, counts, n, prior.errors, prior.noise_scale, variance, kind, rng
            )
            draw_weights(resid, counts, prior.errors[kind], variance, rows.weights, rng)
            if len(rows.gram):
                gram = row_products(rows.columns, rows.weights)
                rows = Rows(rows.columns, rows.weights, gram, rows.weighted, rows.scores)

        given = Given(
            variance, variance / slab, typical, prior.wide_share, prior.wide_variance, signs
        )
        size = bounds[0]
        # The columns that are always in have no ridge, so only new weights change their part.
        if reweighted or sweep == 0:
            for j in range(size):
                square, score = border(rows, factor, j, j)
                set_pivot(factor, j, square, score)
        for group in range(len(included)):
            if included[group]:
                size = _enter(
                    rows, factor, size, bounds[group], bounds[group + 1], given, _OLD, rng
                )
        size = _scan(rows, factor, size, bounds, included, prior.odds, given, trace.inclusion, rng)
        size = _swap(rows, factor, size, bounds, included, swaps, given, rng)

        solve(factor.R, size, factor.z, coef)
        for i in range(size):
            trace.mean[order[i]] += coef[i]
        squares = _response_square(rows) + _draw_coefficients(factor, size, bounds[0], given, rng)
        # Each idle direction adds a square that no row accounts for.
        variance = _draw_variance(squares, n + n_idle, prior.noise_scale, variance, rng)
        slab, typical = draw_slab(coef, order, size, signs, prior, slab, typical, rng)
        for i in range(size):
            trace.coef[sweep, order[i]] = coef[i]
        trace.sigma[sweep], trace.kind[sweep] = math.sqrt(variance), kind
        if prior.robust and (
            (sweep + 1) % sweeps_a_weighting == 0 or sweep + 1 == len(trace.sigma)
        ):
            fill_residuals(rows.columns, order, size, coef, resid)
    return variance, slab, typical, kind


@compiled
def _draw_coefficients(
    factor: Factor, size: int, n_always: int, given: Given, rng: Generator
) -> float:
    """Leave a draw in ``factor.work``, and return what it adds to the response's sum of squares.

    That follows from the factor, with no pass over the rows.
    """
    R, z, order, coef = factor
    change = 0.0
    for i in range(size):
        shift = math.sqrt(given.variance) * rng.standard_normal()
        coef[i] = z[i] + shift
        change += shift**2 - z[i] ** 2
    solve(R, size, coef, coef)
    for i in range(n_always, size):
        ridge, shift = prior_part(given, order[i])
        change -= coef[i] * (ridge * coef[i] - 2 * shift)
    return change


@compiled
def _draw_variance(
    squares: float, n: float, noise_scale: float, variance: float, rng: Generator
) -> float:
    """A half-Cauchy sigma is an inverse chi-squared variance whose scale is itself random."""
    squares = max(squares, 0.0) + n * LEAST_VARIANCE
    scale = 2 * rng.standard_gamma(1.0) / (1 / variance + 1 / noise_scale**2)
    return (scale + squares) / (2 * rng.standard_gamma((1 + n) / 2))


@compiled
def _response_square(rows: Rows) -> float:
    if len(rows.gram):
        return rows.gram[-1, -1]
    total = 0.0
    for i in range(len(rows.weights)):
        total += rows.weights[i] * rows.columns[-1, i] ** 2
    return total


@compiled
def _scan(
    rows: Rows,
    factor: Factor,
    size: int,
    bounds: Indices,
    included: Mask,
    odds: Vector,
    given: Given,
    inclusion: Vector,
    rng: Generator,
) -> int:
    """Draw whether each group is in, with all coefficients integrated out; return the new size.

    Most excluded columns have no chance, so each is tried only with a probability ``attention``,
    which does not depend on whether it is in. Dividing its odds by that keeps the draw exact.
    """
    columns, weights, gram, _, scores = rows
    n_groups, n_in, stale = len(included), 0, True
    for group in range(n_groups):
        n_in += included[group]
    # The columns are standardised, so all have about the intercept's weighted square.
    square = gram[0, 0] if len(gram) else dot(columns, np.intp(0), weights)
    for group in range(n_groups):
        first, end, was_in = bounds[group], bounds[group + 1], included[group]
        n_others = n_in - was_in
        prior_odds = odds[n_others]
        if was_in:
            for j in range(first, end):
                move_last(factor, size, j)
            score = _own_part(factor, size - 1, given)[1]
        elif size + end - first > len(factor.z):
            continue
        else:
            if stale:
                _fill_scores(rows, factor, size)
                stale = False
            score = scores[first] if len(gram) else dot(columns, first, scores)
        attention = 1.0
        if end - first == 1:
            plus, minus, wide = sign_evidence(square, score, given)
            guess = _EAGERNESS * prior_odds * math.exp(max(max(plus, minus), wide))
            attention = min(1.0, guess + _BLIND_TRIES / n_groups)
        if not was_in:
            if rng.random() >= attention:
                continue
            size = _enter(rows, factor, size, first, end, given, _NEW, rng)
        evidence = _evidence(factor, size, end - first, given)
        probability = 1 / (1 + attention / prior_odds * math.exp(-evidence))
        inclusion[group] += probability
        included[group] = is_in = rng.random() < probability
        n_in, stale = n_others + is_in, stale or is_in != was_in
        if not is_in:
            size -= end - first
    return size


@compiled
def _fill_scores(rows: Rows, factor: Factor, size: int) -> None:
    """``X' W r`` at the ridge fit if there is a Gram matrix, and otherwise ``W r``."""
    solve(factor.R, size, factor.z, factor.work)
    source = rows.gram if len(rows.gram) else rows.columns
    fill_residuals(source, factor.order, size, factor.work, rows.scores)
    if not len(rows.gram):
        for i in range(len(rows.scores)):
            rows.scores[i] *= rows.weights[i]


@compiled
def _swap(
    rows: Rows,
    factor: Factor,
    size: int,
    bounds: Indices,
    included: Mask,
    swaps: Matrix,
    given: Given,
    rng: Generator,
) -> int:
    """Offer included groups' places to correlated ones; return the new size."""
    members, count = np.empty(size, np.intp), 0
    for group in range(len(swaps)):
        if included[group]:
            members[count] = group
            count += 1
    for _ in range(count):
        slot, chance = int(rng.random() * count), rng.random()
        old, new = members[slot], 0
        if chance >= swaps[old, -1]:
            continue
        while swaps[old, new] <= chance:
            new += 1
        old_width, new_width = bounds[old + 1] - bounds[old], bounds[new + 1] - bounds[new]
        if included[new] or size - old_width + new_width > len(factor.z):
            continue
        for j in range(bounds[old], bounds[old + 1]):
            move_last(factor, size, j)
        to_beat = _evidence(factor, size, old_width, given) + math.log(rng.random())
        size = _enter(
            rows, factor, size - old_width, bounds[new], bounds[new + 1], given, _NEW, rng
        )
        if _evidence(factor, size, new_width, given) > to_beat:
            included[old], included[new], members[slot] = False, True, new
        else:
            size = _enter(
                rows, factor, size - new_width, bounds[old], bounds[old + 1], given, _OLD, rng
            )
    return size


@compiled
def _enter(
    rows: Rows,
    factor: Factor,
    size: int,
    first: int,
    end: int,
    given: Given,
    new: np.bool_,
    rng: Generator,
) -> int:
    """Append columns, each shrunk toward its sign times mu. ``new`` ones draw their signs."""
    for j in range(first, end):
        square, score = border(rows, factor, size, j)
        if new:
            given.signs[j] = draw_sign(sign_evidence(square, score, given), rng)
        ridge, shift = prior_part(given, j)
        set_pivot(factor, size, square + ridge, score + shift)
        size += 1
    return size


@compiled
def _own_part(factor: Factor, i: int, given: Given) -> tuple[float, float]:
    """What ``border`` returned for the column in place i."""
    ridge, shift = prior_part(given, factor.order[i])
    return max(factor.R[i, i] ** 2 - ridge, 0.0), factor.z[i] * factor.R[i, i] - shift


@compiled
def _evidence(factor: Factor, size: int, width: int, given: Given) -> float:
    """The log Bayes factor for the last ``width`` columns, each summed over its signs."""
    total = 0.0
    for i in range(size - width, size):
        square, score = _own_part(factor, i, given)
        total += log_evidence(sign_evidence(square, score, given))
    return total
