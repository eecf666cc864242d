"""A dual active-set method, which reaches the exact solution in a few pivots from a nearby one.

Each row's multiplier is either *fixed* (0 inside the tube, +-cost beyond it) or *free*, for a row
on an edge. A Newton step on the free ones puts their rows on the edges. If a multiplier meets its
bound on the way, it is fixed there; if none does, the rows furthest on the wrong side are freed.
Each change updates one Cholesky factor. See the book's chapter on the native solver.
"""

import math

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import (
    append_row,
    backward,
    combine,
    delete_row,
    factorise,
    forward,
    row_products,
    times,
    upper_row_products,
)
from sparsesvr._solvers.svr.problem import ROUNDING, Point, SVRProblem

# The method of multipliers keeps the dual orthogonal to the unpenalised columns, at this weight.
_AUGMENTATION = 1e3
# This share of the kernel's diagonal keeps it regular when the free rows are dependent.
_JITTER = 1e-14
# Rows hardly compete while many places on the edges are left, so several are then freed at once.
_PLACES_A_ROW, _MOST_AT_ONCE = 8, 8
_NO_KERNEL = np.empty((0, 0))
_CELLS_AT_ONCE = 10**9
_SOLVED, _UNFINISHED, _DEGENERATE = range(3)


def active_set(problem: SVRProblem, start: Point, max_pivots: int) -> Point | None:
    """The exact solution, or None if ties or so many pivots from the start keep it out of reach."""
    X = np.ascontiguousarray(problem.X)
    return _solve(problem, _NO_KERNEL, X, problem.ridge, start, max_pivots)


def kernel_active_set(problem: SVRProblem, start: Point, max_pivots: int) -> Point | None:
    """The same through ``X L^-1 X'``, after which no pivot need pass over the penalised columns."""
    X, free, inverse = np.ascontiguousarray(problem.X), problem.unpenalised, problem.inverse_ridge
    start, kernel = Point(start.coef[free], start.dual), row_products(X, inverse)
    if found := _solve(problem, kernel, X.take(free, 1), np.zeros(len(free)), start, max_pivots):
        coef = inverse * found.dual.dot(X)
        coef[free] = found.coef
        return Point(coef, found.dual)
    return None


def _solve(
    problem: SVRProblem, kernel: Matrix, X: Matrix, ridge: Vector, start: Point, max_pivots: int
) -> Point | None:
    point = Point(start.coef.copy(), start.dual.copy())
    rows = problem.y, problem.cost, problem.epsilon, problem.one_sided, problem.unit
    # Python must have control now and then, to see Ctrl-C.
    at_once = max(_CELLS_AT_ONCE // (kernel.size + X.size + 1), 300)
    for done in range(0, max_pivots, at_once):
        outcome = _pivot(kernel, X, ridge, *rows, *point, min(at_once, max_pivots - done))
        if outcome != _UNFINISHED:
            return point if outcome == _SOLVED else None
    return None


@compiled
def _pivot(
    kernel: Matrix,
    X: Matrix,
    ridge: Vector,
    y: Vector,
    cost: Vector,
    epsilon: float,
    one_sided: bool,
    unit: float,
    coef: Vector,
    dual: Vector,
    max_pivots: int,
) -> int:
    """Take ``coef`` and ``dual`` to the solution in place, and say how that ended.

    The fitted values are ``X @ coef``, plus ``kernel @ dual`` for any columns that it stands for.
    """
    n, p = X.shape
    inverse = _inverse_ridge(kernel, X, ridge, cost, unit)
    free, edge, size = np.empty(n, np.intp), np.zeros(n), np.intp(0)
    for i in range(n):
        if 0 < abs(dual[i]) < cost[i]:
            free[size], edge[i], size = i, math.copysign(1.0, dual[i]), size + 1
    # Barring ties, a solution has no more free rows than there are columns.
    room = n if len(kernel) else min(n, 2 * p + 10, size + max_pivots)
    rows, factor = np.empty((room, p)), np.empty((room, room))
    if size > room or not _factorise_free(kernel, X, inverse, free[:size], rows, factor):
        return _DEGENERATE
    slope = combine(dual, X)
    for j in range(p):
        if ridge[j] > 0:
            coef[j] = inverse[j] * slope[j]

    # The free rows' distances from their edges, solved forward: half of the Newton step's work.
    half, step, resid = np.empty(room), np.empty(room), _residuals(kernel, X, y, coef, dual)
    afresh, last_error = True, math.inf
    for _ in range(max_pivots):
        if afresh:
            for k in range(size):
                half[k] = resid[free[k]] - epsilon * edge[free[k]]
            forward(factor, half[:size])
        for k in range(size):
            step[k] = half[k]
        length, blocking = _ratio_test(backward(factor, step[:size]), free, edge, dual, cost)
        for k in range(size):
            dual[free[k]] += length * step[k]
            half[k] *= 1 - length
        move = combine(step[:size], rows[:size])
        for j in range(p):
            coef[j] += length * inverse[j] * move[j]

        if blocking >= 0:
            i = free[blocking]
            dual[i] = edge[i] * cost[i] if step[blocking] * edge[i] > 0 else 0.0
            edge[i] = 0.0
            delete_row(factor, blocking, half[:size])
            size, afresh, last_error = size - 1, False, math.inf
            for k in range(blocking, size):
                free[k], row, following = free[k + 1], rows[k], rows[k + 1]
                for j in range(p):
                    row[j] = following[j]
            continue

        resid = _residuals(kernel, X, y, coef, dual)
        i, violation, error = _price(resid, edge, dual, epsilon, one_sided)
        afresh = not violation > ROUNDING * unit + 4 * error
        if not afresh:
            if size == room:
                return _DEGENERATE
            places = (n if len(kernel) else min(p, room)) - size
            least, last_error = violation / 2, math.inf
            for freed in range(min(1 + max(places, 0) // _PLACES_A_ROW, _MOST_AT_ONCE)):
                if freed:
                    i, violation, _ = _price(resid, edge, dual, epsilon, one_sided)
                    if violation < least:
                        break
                free[size] = i
                edge[i] = math.copysign(1.0, dual[i] or (1.0 if one_sided else resid[i]))
                _extend(kernel, X, inverse, free[: size + 1], rows, factor)
                half[size] = resid[i] - epsilon * edge[i]
                for k in range(size):
                    half[size] -= factor[k, size] * half[k]
                half[size] /= factor[size, size]
                size += 1
        elif not _update_unpenalised(X, ridge, inverse, cost, dual, coef, resid):
            if error <= ROUNDING * unit or not error < last_error / 2:
                return _SOLVED
            last_error = error
    return _UNFINISHED


@compiled
def _inverse_ridge(kernel: Matrix, X: Matrix, ridge: Vector, cost: Vector, unit: float) -> Vector:
    """1 / ridge; an unpenalised column gets a value with which it dominates the kernel."""
    n, p = X.shape
    inverse, squares, trace = np.zeros(p), np.zeros(p), 0.0
    for i in range(n):
        trace += unit / cost[i] + (kernel[i, i] if len(kernel) else 0.0)
        for j in range(p):
            squares[j] += X[i, j] * X[i, j]
    for j in range(p):
        if ridge[j] > 0:
            inverse[j] = 1 / ridge[j]
            trace += squares[j] / ridge[j]
    for j in range(p):
        if ridge[j] == 0 and squares[j] > 0:
            inverse[j] = _AUGMENTATION * trace / squares[j]
    return inverse


@compiled
def _factorise_free(
    kernel: Matrix, X: Matrix, inverse: Vector, free: Indices, rows: Matrix, factor: Matrix
) -> bool:
    """Copy the free rows of ``X`` to ``rows``, and factorise their block of the whole kernel."""
    size = len(free)
    for k in range(size):
        for j in range(len(inverse)):
            rows[k, j] = X[free[k], j]
    products = upper_row_products(rows[:size], inverse)
    for jitter in (_JITTER, 100 * _JITTER):
        for k in range(size):
            for m in range(k, size):
                factor[k, m] = products[k, m] + (kernel[free[k], free[m]] if len(kernel) else 0.0)
            factor[k, k] *= 1 + jitter
        if factorise(factor, size):
            return True
    return False


@compiled
def _extend(
    kernel: Matrix, X: Matrix, inverse: Vector, free: Indices, rows: Matrix, factor: Matrix
) -> None:
    """Add the last of the free rows to ``rows`` and to the factor."""
    last, weighted = len(free) - 1, np.empty(len(inverse))
    for j in range(len(inverse)):
        rows[last, j] = X[free[last], j]
        weighted[j] = inverse[j] * rows[last, j]
    products = times(rows[: last + 1], weighted)
    if len(kernel):
        for k in range(last + 1):
            products[k] += kernel[free[last], free[k]]
    append_row(factor, products[:last], products[last], _JITTER * products[last])


@compiled
def _residuals(kernel: Matrix, X: Matrix, y: Vector, coef: Vector, dual: Vector) -> Vector:
    resid = times(X, coef)
    for i in range(len(y)):
        resid[i] = y[i] - resid[i]
    if len(kernel):
        for i, fitted in enumerate(times(kernel, dual)):
            resid[i] -= fitted
    return resid


@compiled
def _ratio_test(
    step: Vector, free: Indices, edge: Vector, dual: Vector, cost: Vector
) -> tuple[float, int]:
    """How much of the step keeps every multiplier within its bounds, and which stops it, or -1."""
    length, blocking = 1.0, -1
    for k in range(len(step)):
        i = free[k]
        left = cost[i] - edge[i] * dual[i] if step[k] * edge[i] > 0 else edge[i] * dual[i]
        if step[k] != 0 and left < length * abs(step[k]):
            length, blocking = max(left / abs(step[k]), 0.0), k
    return length, blocking


@compiled
def _price(
    resid: Vector, edge: Vector, dual: Vector, epsilon: float, one_sided: bool
) -> tuple[int, float, float]:
    """The fixed row that is furthest on the wrong side, how far, and the free rows' worst error."""
    worst, violation, error = 0, 0.0, 0.0
    for i in range(len(resid)):
        if_inside = (resid[i] if one_sided else abs(resid[i])) - epsilon
        if_beyond = epsilon - (resid[i] if dual[i] > 0 else -resid[i])
        distance = if_inside if dual[i] == 0 else if_beyond
        if edge[i]:
            error = max(error, abs(resid[i] - epsilon * edge[i]))
        elif distance > violation:
            worst, violation = i, distance
    return worst, violation, error


@compiled
def _update_unpenalised(
    X: Matrix,
    ridge: Vector,
    inverse: Vector,
    cost: Vector,
    dual: Vector,
    coef: Vector,
    resid: Vector,
) -> bool:
    """Move each unpenalised coefficient whose column is not yet orthogonal to the dual."""
    moved = False
    for j in range(len(ridge)):
        if ridge[j] == 0:
            slope = size = 0.0
            for i in range(len(dual)):
                slope += X[i, j] * dual[i]
                size += abs(X[i, j]) * (abs(dual[i]) + ROUNDING * cost[i])
            if abs(slope) > ROUNDING / 10 * size:
                coef[j] += inverse[j] * slope
                for i in range(len(dual)):
                    resid[i] -= X[i, j] * inverse[j] * slope
                moved = True
    return moved
