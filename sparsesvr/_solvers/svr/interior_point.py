"""Mehrotra's predictor-corrector method, at the cost of one p x p factorisation a step.

At each edge of the tube, a row's ``excess = +-resid - epsilon`` splits into ``xi - s`` and its cost
into ``alpha + eta``. The method drives ``alpha * s`` and ``eta * xi`` to zero together. The symbols
are those of the book's chapter on the native solver.
"""

import math
from collections.abc import Iterator

import numpy as np

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import (
    backward,
    combine,
    factorise,
    forward,
    times,
    upper_row_products,
)
from sparsesvr._solvers.svr.problem import Point, SVRProblem

_MAX_STEPS = 200
_TO_BOUNDARY = 0.9995
# How far the rows are expected to move, in typical distances to an edge.
_COLD, _WARM = 2.0, 0.5


def central_path(
    problem: SVRProblem, start: Vector | None, within: float, *, cautious: bool = False
) -> Iterator[Point]:
    """From any coefficients, yield the primal and dual iterates that are ``within`` of the end.

    ``within`` bounds the products of a typical row, in units of its cost and of the response. The
    last iterate is yielded whatever its quality. A ``cautious`` path stalls on other problems: it
    keeps the products in proportion to the costs, and gives every variable one step length.
    """
    columns, cost, ridge = np.ascontiguousarray(problem.X.T), problem.cost, problem.ridge
    coef, reach = (np.zeros(len(ridge)), _COLD) if start is None else (start.copy(), _WARM)
    signs = np.array([1.0] if problem.one_sided else [1.0, -1.0])
    excess = signs[:, None] * (problem.y - coef.dot(columns)) - problem.epsilon
    variables = _centred_start(excess, cost, reach, problem.unit)
    scratch = np.empty((6, *excess.shape))
    proportions = cost / cost.mean() if cautious else np.ones(len(cost))
    bound, total = within * problem.unit / (proportions / cost).mean(), cost.sum()
    for _ in range(_MAX_STEPS):
        product = _step(columns, ridge, proportions, cautious, coef, excess, variables, scratch)
        if not product > 0:
            break
        # Where the multipliers are small, as when p > n, the products must be that much smaller.
        if product <= bound and product <= bound * (variables[0].sum() / total + 1e-4):
            yield Point(coef.copy(), signs.dot(variables[0]))
    yield Point(coef, signs.dot(variables[0]))


def _centred_start(excess: Matrix, cost: Vector, reach: float, unit: float) -> Matrix:
    """``alpha, eta, s, xi`` with products of the cost times ``reach`` times a typical excess."""
    distance, middle = np.abs(excess), len(cost) // 2
    typical = np.partition(np.minimum.reduce(distance), middle).item(middle)
    # With most rows on an edge, as when p > n, the excess says nothing of how far there is to go.
    product = reach * typical + 1e-3 * unit if typical > 1e-6 * unit else 0.3 * unit
    square = product * product
    least = product + 2 * square / (np.sqrt(distance * distance + 4 * square) + distance)
    s, xi = least + np.maximum(-excess, 0.0), least + np.maximum(excess, 0.0)
    return np.array([product * cost / s, product * cost / xi, s, xi])


@compiled
def _step(
    columns: Matrix,
    ridge: Vector,
    proportions: Vector,
    cautious: bool,
    coef: Vector,
    excess: Matrix,
    variables: Matrix,
    scratch: Matrix,
) -> float:
    """Move ``coef``, ``excess`` and ``variables``; return the mean product, or 0 if stuck."""
    (n_edges, n), p = excess.shape, len(coef)
    alpha, eta, s, xi = variables[0], variables[1], variables[2], variables[3]
    # `up` is the step in alpha. The aims are those of the two products, over alpha and over eta.
    d, aim_s, aim_xi = scratch[0], scratch[1], scratch[2]
    up, step_s, step_xi, weights = scratch[3], scratch[4], scratch[5], np.zeros(n)
    for e in range(n_edges):
        for i in range(n):
            d[e, i] = 1 / (s[e, i] / alpha[e, i] + xi[e, i] / eta[e, i])
            weights[i] += d[e, i]
            aim_s[e, i] = aim_xi[e, i] = 0.0
    factor = np.empty((p, p))
    if not _factorise_normal(columns, weights, ridge, factor):
        return 0.0

    # The predictor aims every product at 0.
    for corrector in range(2):
        trial = np.zeros(n)
        for e in range(n_edges):
            for i in range(n):
                up[e, i] = d[e, i] * (excess[e, i] + aim_s[e, i] - aim_xi[e, i])
                trial[i] += (1 - 2 * e) * (alpha[e, i] + up[e, i])
        move = times(columns, trial)
        for j in range(p):
            move[j] -= ridge[j] * coef[j]
        fall = combine(backward(factor, forward(factor, move)), columns)
        for e in range(n_edges):
            for i in range(n):
                up[e, i] -= d[e, i] * (1 - 2 * e) * fall[i]
                step_s[e, i] = aim_s[e, i] - s[e, i] * (1 + up[e, i] / alpha[e, i])
                step_xi[e, i] = aim_xi[e, i] - xi[e, i] * (1 - up[e, i] / eta[e, i])
        dual_length = min(_room(alpha, up, 1.0), _room(eta, up, -1.0))
        length = min(_room(s, step_s, 1.0), _room(xi, step_xi, 1.0))
        if cautious or not corrector:
            dual_length = length = min(dual_length, length)
        now = then = 0.0
        for e in range(n_edges):
            for i in range(n):
                now += alpha[e, i] * s[e, i] + eta[e, i] * xi[e, i]
                then += (alpha[e, i] + dual_length * up[e, i]) * (s[e, i] + length * step_s[e, i])
                then += (eta[e, i] - dual_length * up[e, i]) * (xi[e, i] + length * step_xi[e, i])
        if not (math.isfinite(then) and dual_length * length > 0):
            return 0.0
        if corrector:
            break
        # The corrector aims higher the less that achieved, and cancels its second-order error.
        mu = then * (then / now) / (2 * excess.size)
        for e in range(n_edges):
            for i in range(n):
                aim_s[e, i] = (mu * proportions[i] - up[e, i] * step_s[e, i]) / alpha[e, i]
                aim_xi[e, i] = (mu * proportions[i] + up[e, i] * step_xi[e, i]) / eta[e, i]

    for j in range(p):
        coef[j] += length * move[j]
    for e in range(n_edges):
        for i in range(n):
            alpha[e, i] += dual_length * up[e, i]
            eta[e, i] -= dual_length * up[e, i]
            s[e, i] += length * step_s[e, i]
            xi[e, i] += length * step_xi[e, i]
            excess[e, i] -= length * (1 - 2 * e) * fall[i]
    return then / (2 * excess.size)


@compiled
def _room(values: Matrix, step: Matrix, sign: float) -> float:
    """How much of ``sign * step``, at most all of it, keeps the values above 0."""
    length = 1 / _TO_BOUNDARY
    for e in range(values.shape[0]):
        for i in range(values.shape[1]):
            if values[e, i] + length * sign * step[e, i] < 0:
                length = -values[e, i] / (sign * step[e, i])
    return _TO_BOUNDARY * length


@compiled
def _factorise_normal(columns: Matrix, weights: Vector, ridge: Vector, factor: Matrix) -> bool:
    """Fill in the factor of ``diag(ridge) + X' diag(weights) X``, if it has one."""
    normal, p = upper_row_products(columns, weights), len(ridge)
    # Late on, rounding can cost the matrix its definiteness; a slightly damped step still helps.
    for damping in (0.0, 1e-14, 1e-11, 1e-8):
        for j in range(p):
            for k in range(p):
                factor[j, k] = normal[j, k]
            factor[j, j] = (normal[j, j] + ridge[j]) * (1 + damping) or 1.0
        if factorise(factor, p):
            return True
    return False
