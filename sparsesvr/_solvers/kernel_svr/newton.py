"""Newton's step on the free support vectors, along which steps on pairs would only crawl."""

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from sparsesvr._arrays import Matrix, Vector

# Beside the kernel's diagonal. It lets a singular kernel be factored, and only shortens the step.
_RIDGE = 1e-10
_MAX_BOUNDS_MET = 100


def step_free(K: Matrix, dual: Vector, resid: Vector, cost: Vector, epsilon: float) -> None:
    """Move the coefficients strictly between 0 and a bound towards their joint minimum, in place.

    One that meets 0 or its bound stays there, and the others go on.
    """
    free = np.flatnonzero((dual != 0) & (np.abs(dual) < cost))
    if len(free) < 3:
        return
    start, signs, hessian = dual[free], np.sign(dual[free]), K[np.ix_(free, free)]
    hessian.flat[:: len(free) + 1] += _RIDGE * hessian.diagonal().max()
    try:
        factor = cho_factor(hessian.T, lower=True, overwrite_a=True, check_finite=False)
    except LinAlgError:
        return
    descent = resid[free] - epsilon * signs
    descent -= descent.mean()
    low, high = np.minimum(signs * cost[free], 0), np.maximum(signs * cost[free], 0)

    point, moving = start.copy(), np.ones(len(free), dtype=bool)
    direction, normal = cho_solve(factor, descent, check_finite=False), np.ones(len(free))
    # The constraints so far, made orthonormal under the inverse Hessian and multiplied by it.
    held = np.empty((_MAX_BOUNDS_MET, len(free)))
    for count in range(min(_MAX_BOUNDS_MET, len(free) - 1)):
        image = cho_solve(factor, normal, check_finite=False)
        image -= (held[:count] @ normal) @ held[:count]
        if not (length := normal @ image) > 0:
            break
        held[count] = image / np.sqrt(length)
        direction -= image * (normal @ direction / length)
        direction = np.where(moving, direction - direction[moving].mean(), 0.0)
        ends = np.where(direction > 0, high, low)
        room = np.divide(ends - point, direction, np.full(len(free), np.inf), where=direction != 0)
        step = min(room[first := room.argmin()], 1.0)
        point = np.clip(point + step * direction, low, high)
        if step == 1:
            break
        point[first], moving[first] = ends[first], False
        direction *= 1 - step
        normal = (np.arange(len(free)) == first).astype(float)

    move = np.zeros(len(dual))
    move[free] = point - start
    change = move @ K
    # Rounding can spoil the direction when the kernel is nearly singular.
    if move[free] @ (descent - change[free] / 2) > 0:
        dual[free] = point
        resid -= change
