"""Sequential minimal optimisation: exact steps on two dual coefficients at a time."""

import numpy as np

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled

# Beside the kernel's diagonal, it stands in for the curvature between equal rows, which is 0.
_FLAT = 1e-14


@compiled
def _offsets(dual: float, cost: float, epsilon: float) -> tuple[float, float]:
    """A residual plus these is the rate of gain on raising its dual, and of loss on lowering it."""
    up = -np.inf if dual >= cost else (epsilon if dual < 0 else -epsilon)
    down = np.inf if dual <= -cost else (-epsilon if dual > 0 else epsilon)
    return up, down


@compiled
def rates(dual: Vector, resid: Vector, cost: Vector, epsilon: float) -> tuple[Vector, Vector]:
    """Each row's two rates. The point is optimal when no first one exceeds any second one."""
    up, down = np.empty(len(dual)), np.empty(len(dual))
    for k in range(len(dual)):
        above, below = _offsets(dual[k], cost[k], epsilon)
        up[k], down[k] = resid[k] + above, resid[k] + below
    return up, down


@compiled
def step_pairs(
    K: Matrix, dual: Vector, resid: Vector, cost: Vector, epsilon: float, tol: float, limit: int
) -> int:
    """Update ``dual`` and ``resid`` until no pair's rates differ by ``tol``; count the steps.

    The pair is that of Fan, Chen and Lin (2005): the row that gains fastest on being raised, and
    the row to lower with which it gains most.
    """
    n = len(dual)
    up, down, diagonal, gains = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for k in range(n):
        up[k], down[k] = _offsets(dual[k], cost[k], epsilon)
        diagonal[k] = K[k, k]
    for steps in range(limit):
        i, highest, lowest = 0, -np.inf, np.inf
        for k in range(n):
            if resid[k] + up[k] > highest:
                i, highest = k, resid[k] + up[k]
            if resid[k] + down[k] < lowest:
                lowest = resid[k] + down[k]
        if not highest - lowest > tol:
            return steps
        with_i, of_i, flat = K[i], diagonal[i], _FLAT * diagonal[i] + 1e-100
        for k in range(n):
            slope = max(highest - (resid[k] + down[k]), 0.0)
            gains[k] = slope * slope / max(of_i + diagonal[k] - 2 * with_i[k], flat)
        j, most = 0, -1.0
        for k in range(n):
            if gains[k] > most:
                j, most = k, gains[k]

        # A step stops at a bound, or at 0, where the absolute value bends.
        end_i, end_j = (0.0 if dual[i] < 0 else cost[i]), (0.0 if dual[j] > 0 else -cost[j])
        room_i, room_j, with_j = end_i - dual[i], dual[j] - end_j, K[j]
        curvature = max(of_i + diagonal[j] - 2 * with_i[j], flat)
        step = min((highest - (resid[j] + down[j])) / curvature, room_i, room_j)
        dual[i] = end_i if step == room_i else dual[i] + step
        dual[j] = end_j if step == room_j else dual[j] - step
        up[i], down[i] = _offsets(dual[i], cost[i], epsilon)
        up[j], down[j] = _offsets(dual[j], cost[j], epsilon)
        for k in range(n):
            resid[k] -= step * (with_i[k] - with_j[k])
    return limit
