"""The Cholesky factor of a weighted ridge regression, kept up to date as columns come and go.

With S the first ``size`` entries of ``order``, ``R'R = X_S' W X_S + ridge`` and ``R'z = X_S' W y``.
The last columns are dropped by lowering ``size``, and nothing else.
"""

import math
from typing import NamedTuple

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.compiled import compiled, compiled_sum

# Relative to the diagonal, enough ridge to outweigh rounding when columns are collinear.
_JITTER = 1e-13


class Rows(NamedTuple):
    """Weighted data, and two vectors to work in.

    ``columns`` is X transposed, with y last; ``gram`` may be left empty.
    """

    columns: Matrix
    weights: Vector
    gram: Matrix
    weighted: Vector
    scores: Vector


class Factor(NamedTuple):
    """Room for the largest model allowed, and a vector to work in."""

    R: Matrix
    z: Vector
    order: Indices
    work: Vector


@compiled_sum
def dot(columns: Matrix, j: int | np.intp, vector: Vector) -> float:
    """Column j times a vector. On a short column, a call to BLAS would take longer than the sum."""
    total = 0.0
    for i in range(len(vector)):
        total += columns[j, i] * vector[i]
    return total


@compiled
def border(rows: Rows, factor: Factor, size: int, j: int) -> tuple[float, float]:
    """Put column j after the first ``size``, but for its pivot.

    Returns the square of what they leave of it, and the product of that with the response.
    """
    columns, weights, gram, weighted, _ = rows
    R, z, order, cross = factor
    order[size] = j
    if len(gram):
        for i in range(size + 1):
            cross[i] = gram[j, order[i]]
        with_y = gram[j, -1]
    else:
        for i in range(len(weights)):
            weighted[i] = weights[i] * columns[j, i]
        for i in range(size + 1):
            cross[i] = dot(columns, order[i], weighted)
        with_y = dot(columns, len(columns) - 1, weighted)
    square = cross[size] * (1 + _JITTER)
    for i in range(size):
        R[i, size] = entry = cross[i] / R[i, i]
        square -= entry * entry
        with_y -= entry * z[i]
        # An unsigned index cannot count from the end, which lets the loop be vectorised.
        for k in range(np.uint64(i + 1), np.uint64(size)):
            cross[k] -= entry * R[i, k]
    return max(square, _JITTER * cross[size]), with_y


@compiled
def set_pivot(factor: Factor, size: int, square: float, with_y: float) -> None:
    """Finish a bordered column, given those two numbers with its prior's part added."""
    factor.R[size, size] = math.sqrt(square)
    factor.z[size] = with_y / factor.R[size, size]


@compiled
def move_last(factor: Factor, size: int, j: int) -> None:
    """Move column j to the end, and restore the triangle by Givens reflections."""
    R, z, order, carried = factor
    place, last, one = 0, size - 1, np.uint64(1)
    while order[place] != j:
        place += 1
    for i in range(place):
        entry = R[i, place]
        for k in range(np.uint64(place), np.uint64(last)):
            R[i, k] = R[i, k + one]
        R[i, last] = entry
    for i in range(place, last):
        carried[i], order[i] = R[place, i + 1], order[i + 1]
    pivot, response = R[place, place], z[place]
    for i in range(place, last):
        length = math.sqrt(carried[i] ** 2 + R[i + 1, i + 1] ** 2)
        cos, sin = carried[i] / length, R[i + 1, i + 1] / length
        for k in range(np.uint64(i), np.uint64(last)):
            above, below = carried[k], R[i + 1, k + one]
            R[i, k], carried[k] = cos * above + sin * below, sin * above - cos * below
        R[i, last], pivot = cos * pivot, sin * pivot
        z[i], response = cos * response + sin * z[i + 1], sin * response - cos * z[i + 1]
    R[last, last], z[last], order[last] = pivot, response, j


@compiled
def solve(R: Matrix, size: int, right: Vector, coef: Vector) -> None:
    """``coef = inverse(R) right``. The two may be one array."""
    for i in range(size - 1, -1, -1):
        total = right[i]
        for k in range(np.uint64(i + 1), np.uint64(size)):
            total -= R[i, k] * coef[k]
        coef[i] = total / R[i, i]


@compiled
def fill_residuals(columns: Matrix, order: Indices, size: int, coef: Vector, resid: Vector) -> None:
    """``resid = y - X_S coef``. Given a Gram matrix for ``columns``, it is ``X' W`` times that."""
    for i in range(len(resid)):
        resid[i] = columns[-1, i]
    for k in range(size):
        j, slope = order[k], coef[k]
        for i in range(len(resid)):
            resid[i] -= slope * columns[j, i]
