"""Pivots that move every row at once, for problems with many more columns than rows.

Such rows are nearly orthogonal, so a row's pull moves its own residual and hardly any other. Each
row can therefore choose its side of the tube by itself. One linear solve then allows for how the
rows do interact, and they choose again, until none changes side.
"""

import numpy as np
from scipy.linalg.lapack import dposv

from sparsesvr._arrays import Vector
from sparsesvr._solvers.svr.kernel import Kernel
from sparsesvr._solvers.svr.problem import Point

_ABOUT_HALF = 0.5 + np.array([-1e-9, 1e-9])


def block_pivots(kernel: Kernel, dual: Vector | None) -> Point | None:
    """The exact solution from any pulls, or None as soon as the rows stop settling.

    The problem must be two-sided, and its intercept the only column without a ridge.
    """
    y, cost, epsilon = kernel.problem.y, kernel.problem.cost, kernel.problem.epsilon
    own = kernel.typical_diagonal()
    unaided = y if dual is None else y - kernel.times(dual) + own * dual
    side, n_moved = np.full(len(y), np.inf), len(y) + 1
    while True:
        centre, guess = _balanced(unaided, own, cost, epsilon)
        # 0 inside the tube, +-1 pinned to a wall, +-2 beyond it.
        side, previous = np.sign(guess) + np.trunc(guess / cost), side
        n_moved, n_before = int(np.count_nonzero(side != previous)), n_moved
        if not n_moved:
            break
        if n_moved >= n_before:
            return None
        dual, pinned, intercept = guess, (np.abs(side) == 1.0).nonzero()[0], None
        if len(pinned):
            dual[pinned] = 0.0
            block, fitted = kernel.among(pinned, dual)
            right = np.array([y[pinned] - epsilon * side[pinned] - fitted, np.ones(len(pinned))])
            _, solved, failed = dposv(block.T, right.T, overwrite_a=True)
            if failed:
                return None
            to_walls, per_intercept = solved.T
            intercept = (to_walls.sum() + dual.sum()) / per_intercept.sum()
            dual[pinned] = to_walls - intercept * per_intercept
        unaided = y - kernel.times(dual) + own * dual
    coef = kernel.slopes(dual)
    coef[0] = centre if intercept is None else intercept
    return Point(coef, dual)


def _balanced(resid: Vector, own: float, cost: Vector, epsilon: float) -> tuple[float, Vector]:
    """Each row's best pull if no other row felt it, at the intercept that makes them sum to 0."""
    # As the intercept rises, a pull falls from cost to 0, rests, and falls again to -cost.
    upper, lower, ramp = resid - epsilon, resid + epsilon, own * cost
    knots = np.concatenate([upper - ramp, lower, upper, lower + ramp])
    order = knots.argsort()
    knots, n_falling = knots[order], np.where(order < 2 * len(resid), 1.0, -1.0).cumsum()
    fallen = (n_falling[:-1] * (knots[1:] - knots[:-1])).cumsum()
    # Where a whole interval balances, its middle keeps every row clear of a wall.
    intercept = np.interp(fallen[-1] * _ABOUT_HALF, fallen, knots[1:]).sum() / 2
    excess = np.maximum(upper - intercept, 0.0) + np.minimum(lower - intercept, 0.0)
    return intercept, np.minimum(np.maximum(excess / own, -cost), cost)
