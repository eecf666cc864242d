"""Anderson acceleration of a fixed-point iteration."""

import numpy as np

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import backward, combine, dot, factorise, forward

_DAMPING = 1e-14


@compiled
def extrapolate(memory: Matrix, count: int, step: Vector, e: Vector) -> Vector:
    """The mixture of the latest steps whose residuals would cancel if the map were linear.

    ``step`` and its residual ``e`` follow ``count`` others. ``memory`` has a matrix for steps and
    one for residuals, whose last rows hold the one before, and the other rows the latest changes,
    or zeros. The result is empty if there is nothing to mix.
    """
    steps, residuals, last = memory[0], memory[1], memory.shape[1] - 1
    used, slot = min(count, last), (count - 1) % max(last, 1)
    for i in range(len(step)):
        if used:
            steps[slot, i], residuals[slot, i] = step[i] - steps[last, i], e[i] - residuals[last, i]
        steps[last, i], residuals[last, i] = step[i], e[i]
    normal, mixture, trace = np.empty((used, used)), np.empty(used), 0.0
    for k in range(used):
        for m in range(k, used):
            normal[k, m] = dot(residuals[k], residuals[m])
        mixture[k] = dot(residuals[k], e)
        trace += normal[k, k]
    for k in range(used):
        normal[k, k] += _DAMPING * trace
    if not (used and factorise(normal, used)):
        return np.empty(0)
    return step - combine(backward(normal, forward(normal, mixture)), steps[:used])
