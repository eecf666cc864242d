"""Anderson acceleration of a fixed-point iteration."""

import numpy as np

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import backward, combine, dot, factorise, forward, times

_DAMPING = 1e-14


@compiled
def extrapolate(steps: Matrix, residuals: Matrix, count: int, step: Vector, e: Vector) -> Vector:
    """The mixture of the latest steps whose residuals would cancel if the map were linear.

    ``step`` and its residual ``e`` follow ``count`` others. The last rows of ``steps`` and
    ``residuals`` hold the one before, and the other rows the latest changes, or zeros. The result
    is empty if there is nothing to mix.
    """
    memory = len(steps) - 1
    slot = (count - 1) % max(memory, 1)
    for i in range(len(step)):
        if count and memory:
            steps[slot, i] = step[i] - steps[memory, i]
            residuals[slot, i] = e[i] - residuals[memory, i]
        steps[memory, i], residuals[memory, i] = step[i], e[i]
    used = min(count, memory)
    changes, normal, trace = residuals[:used], np.empty((used, used)), 0.0
    for k in range(used):
        for m in range(k, used):
            normal[k, m] = dot(changes[k], changes[m])
        trace += normal[k, k]
    for k in range(used):
        normal[k, k] += _DAMPING * trace
    if not (used and factorise(normal, used)):
        return np.empty(0)
    leap = combine(backward(normal, forward(normal, times(changes, e))), steps[:used])
    for i in range(len(step)):
        leap[i] = step[i] - leap[i]
    return leap
