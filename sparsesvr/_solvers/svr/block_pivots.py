"""Pivots that move every row at once, for problems with many more columns than rows.

Such rows are nearly orthogonal, so a row's pull moves its own residual and hardly any other. Each
row can therefore choose its side of the tube by itself. One linear solve then allows for how the
rows do interact, and they choose again, until none changes side.
"""

import numpy as np
from scipy.linalg.lapack import dposv

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.svr.kernel import Kernel
from sparsesvr._solvers.svr.problem import Point

_ABOUT_HALF = 0.5 + np.array([-1e-9, 1e-9])


def block_pivots(kernel: Kernel, start: Vector) -> Point | None:
    """The exact solution from any pulls, or None as soon as the rows stop settling.

    The problem must be two-sided, with a first column of ones as the only one without a ridge.
    """
    y, cost, epsilon = kernel.problem.y, kernel.problem.cost, kernel.problem.epsilon
    own = kernel.typical_diagonal()
    # A pull at its limit is likely to stay there, but the others depend on the ridge.
    dual, intercept, n_pinned = cost * np.trunc(start / cost), 0.0, 0
    side, n_before = _sides(dual, cost), len(y) + 1
    while True:
        # The residual that each row would have without its own pull.
        unaided = y - kernel.times(dual) + own * dual - intercept
        # A few pinned rows can hold the intercept far from where the others want it.
        shift = 0.0 if n_pinned > len(y) / 8 else _balancing_shift(unaided, own * cost, epsilon)
        choice = _best_pulls(unaided - shift, own, cost, epsilon)
        side, previous = _sides(choice, cost), side
        n_moved = int(np.count_nonzero(side != previous))
        if n_moved == 0:
            coef = kernel.slopes(dual)
            coef[0] = intercept if n_pinned else intercept + shift
            return Point(coef, dual)
        if n_moved >= n_before:
            return None
        pinned = (np.abs(side) == 1.0).nonzero()[0]
        dual, n_pinned, n_before = choice, len(pinned), n_moved
        if n_pinned:
            dual[pinned] = 0.0
            block, fitted = kernel.among(pinned, dual)
            to_walls = y[pinned] - epsilon * side[pinned] - fitted
            intercept, dual[pinned] = _pinned_pulls(block, to_walls, -dual.sum())


def _best_pulls(unaided: Vector, own: float, cost: Vector, epsilon: float) -> Vector:
    """What brings each row to the tube, as far as its cost allows, if no other row moves."""
    return np.copysign(np.minimum(np.maximum(np.abs(unaided) - epsilon, 0.0) / own, cost), unaided)


def _sides(dual: Vector, cost: Vector) -> Vector:
    """0 for a row inside the tube, +-1 for one pinned to a wall, +-2 for one beyond it."""
    return np.sign(dual) + np.trunc(dual / cost)


def _pinned_pulls(block: Matrix, to_walls: Vector, total: float) -> tuple[float, Vector]:
    """The intercept, and the pulls with this total, that move the pinned rows to their walls."""
    right = np.array([to_walls, np.ones(len(to_walls))])
    # A singular block gives nonsense, after which the rows do not settle.
    pulls, per_intercept = dposv(block.T, right.T, lower=True, overwrite_a=True)[1].T
    intercept = (pulls.sum() - total) / per_intercept.sum()
    return intercept, pulls - intercept * per_intercept


def _balancing_shift(unaided: Vector, ramp: Vector, epsilon: float) -> float:
    """The move in the intercept after which the best pulls sum to 0."""
    # As the intercept rises, a pull falls from cost to 0 along a ramp, rests, and falls to -cost.
    upper, lower = unaided - epsilon, unaided + epsilon
    knots = np.concatenate([upper - ramp, lower, upper, lower + ramp])
    order = knots.argsort()
    knots, n_falling = knots[order], np.where(order < 2 * len(ramp), 1.0, -1.0).cumsum()
    fallen = (n_falling[:-1] * (knots[1:] - knots[:-1])).cumsum()
    # Where a whole interval balances, its middle keeps every row clear of a wall.
    return float(np.interp(fallen[-1] * _ABOUT_HALF, fallen, knots[1:]).sum()) / 2
