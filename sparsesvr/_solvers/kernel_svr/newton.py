"""Newton's step on the free support vectors, along which steps on pairs would only crawl."""

import numpy as np
from scipy.linalg import blas, lapack

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import dot

# Beside the kernel's diagonal. It lets a singular kernel be factored, and only shortens the step.
_RIDGE = 1e-10
_MAX_BOUNDS_MET = 500


def step_free(K: Matrix, dual: Vector, resid: Vector, cost: Vector, epsilon: float) -> None:
    """Move the coefficients strictly between 0 and a bound towards their joint minimum, in place.

    One that meets 0 or its bound stays there, and the others go on.
    """
    free = np.flatnonzero((dual != 0) & (np.abs(dual) < cost))
    if len(free) < 3:
        return
    start, signs, hessian = dual[free], np.sign(dual[free]), K[np.ix_(free, free)]
    hessian.flat[:: len(free) + 1] += _RIDGE * hessian.diagonal().max()
    factor, failed = lapack.dpotrf(hessian.T, lower=True, overwrite_a=True)
    if failed:
        return
    # Only its lower triangle is filled.
    inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    descent = resid[free] - epsilon * signs
    descent -= descent.mean()
    low, high = np.minimum(signs * cost[free], 0), np.maximum(signs * cost[free], 0)

    point, ones = start.copy(), np.ones(len(free))
    direction, image = (blas.dsymv(1, inverse, each, lower=True) for each in (descent, ones))
    _walk(inverse.T, point, direction, image, low, high)
    move = np.zeros(len(dual))
    move[free] = point - start
    change = move @ K
    # Rounding can spoil the direction when the kernel is nearly singular.
    if move[free] @ (descent - change[free] / 2) > 0:
        dual[free] = point
        resid -= change


@compiled
def _walk(
    inverse: Matrix, point: Vector, direction: Vector, image: Vector, low: Vector, high: Vector
) -> None:
    """Follow Newton's direction, projected under each constraint as it is met.

    ``image`` is the inverse Hessian times the newest constraint's ``normal``, at first the sum's.
    """
    n = len(point)
    normal, moving = np.ones(n), np.ones(n)
    # The earlier images, made orthonormal under the Hessian.
    held = np.empty((min(_MAX_BOUNDS_MET, n - 1), n))
    for count in range(len(held)):
        length = dot(normal, image)
        if not length > 0:
            return
        along, unit = dot(normal, direction) / length, 1 / np.sqrt(length)
        for k in range(n):
            held[count, k] = unit * image[k]
            direction[k] -= along * image[k]
        drift, step, first = dot(moving, direction) / (n - count), 1.0, -1
        for k in range(n):
            direction[k] = moving[k] * (direction[k] - drift)
            room = ((high[k] if direction[k] > 0 else low[k]) - point[k]) / direction[k]
            if direction[k] != 0 and room < step:
                step, first = room, k
        for k in range(n):
            point[k] = min(max(point[k] + step * direction[k], low[k]), high[k])
        if first < 0:
            return
        point[first], moving[first] = high[first] if direction[first] > 0 else low[first], 0.0
        for k in range(n):
            direction[k] *= 1 - step
            normal[k], image[k] = k == first, inverse[min(k, first), max(k, first)]
        for i in range(count + 1):
            earlier, share = held[i], held[i, first]
            for k in range(n):
                image[k] -= share * earlier[k]
