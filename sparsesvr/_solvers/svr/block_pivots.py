"""Pivots that move every row at once, for problems with many more columns than rows.

Such rows are nearly orthogonal, so a row's pull moves its own residual and hardly any other. Each
row can therefore choose its side of the tube by itself. One linear solve then allows for how the
rows do interact, and they choose again, until none changes its mind.
"""

import numpy as np

from sparsesvr._arrays import Vector
from sparsesvr._solvers.svr.pinned import solve_pinned
from sparsesvr._solvers.svr.problem import Point, SVRProblem

_ABOUT_HALF = 0.5 + np.array([-1e-9, 1e-9])


def block_pivots(problem: SVRProblem, dual: Vector, max_pinned: int) -> Point | None:
    """The exact solution from any pulls, or None as soon as the rows stop settling.

    The first column is taken for the intercept, and the others for penalised.
    """
    X, y, cost, epsilon = problem.X, problem.y, problem.cost, problem.epsilon
    yielding = np.reciprocal(problem.ridge)
    yielding[0] = 0.0
    # How far a unit of pull moves a row's own residual; a few rows tell that well enough.
    own = float(np.square(X[:: 1 + len(y) // 4]).dot(yielding).mean())
    coef, side, n_moved = yielding * dual.dot(X), np.full(len(y), np.inf), len(y) + 1
    while True:
        shift, guess = _balanced(y - X.dot(coef) + own * dual, own, cost, epsilon)
        # 0 inside the tube, +-1 pinned to a wall, +-2 beyond it.
        side, previous = np.sign(guess) + np.trunc(guess / cost), side
        n_moved, n_before = int(np.count_nonzero(side != previous)), n_moved
        pinned = (np.abs(side) == 1.0).nonzero()[0]
        if not n_moved:
            coef[0] += 0.0 if len(pinned) else shift
            return Point(coef, dual)
        if n_moved >= n_before or len(pinned) > max_pinned:
            return None
        dual = guess
        if len(pinned):
            dual[pinned], walls = 0.0, y[pinned] - epsilon * side[pinned]
            coef, relief = solve_pinned(problem.ridge, dual.dot(X), X[pinned], 0.0 * walls, walls)
            dual[pinned] = -relief
        else:
            coef = yielding * dual.dot(X)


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
