"""An active-set method, which reaches the exact solution in a few pivots from a nearby one.

Once it is known which rows lie beyond a wall of the tube and which lie on one, the solution is one
small linear solve. Each pivot frees a pinned row whose pull is out of range, if there is one, moves
toward that solution as far as the objective falls, and pins the row that stopped it to its wall.
"""

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.svr.pinned import solve_pinned
from sparsesvr._solvers.svr.problem import ROUNDING, Point, SVRProblem

# Beyond about this many pivots, the interior-point method is the quicker.
_MAX_PIVOTS = 18
_GATE = 30
_W = 2


def active_set(problem: SVRProblem, start: Point) -> Point | None:
    """The exact solution, or None if it is not a few pivots from the start."""
    X, n_rows, (coef, dual) = problem.X, len(problem.y), start
    touching = ROUNDING * problem.unit
    # One entry for each row at each wall: the upper walls first, then the lower.
    cost = np.concatenate([problem.cost, problem.cost])
    excess = _at_both_walls(problem.y - X.dot(coef)) - problem.epsilon
    pull = np.maximum(_at_both_walls(dual), 0.0)
    lean = pull / cost - 0.5
    # +1 beyond the wall, -1 within it, 0 pinned to it.
    distance = np.maximum(np.abs(excess) - touching, 0.0)
    side = np.copysign((0.5 - np.abs(lean)) * problem.unit <= distance, lean)
    if len(side) - np.count_nonzero(side) > 2 * len(coef) + 10:
        return None
    np.copyto(pull, cost * (side > 0.0), where=side != 0.0)
    normals, give, ridge = _at_both_walls(X), touching / cost, _damped_ridge(problem, dual)

    def newton() -> tuple[Indices, Vector, Vector]:
        """The pinned rows, the move that solves the problem if none changes side, their pulls."""
        pinned = np.logical_not(side).nonzero()[0]
        force = pull.dot(normals) - problem.ridge * coef
        move, relief = solve_pinned(ridge, force, normals[pinned], -give[pinned], excess[pinned])
        return pinned, move, pull[pinned] - relief

    for pivot in range(_MAX_PIVOTS):
        pinned, move, held = newton()
        off_centre = np.abs(held / cost[pinned] - 0.5)
        if n_to_free := np.count_nonzero(off_centre > 0.5 + ROUNDING):
            worst = off_centre.argmax()
            freed, beyond = pinned[worst], held.item(worst) > 0
            side[freed], pull[freed] = (1.0, cost[freed]) if beyond else (-1.0, 0.0)
            pinned, move, held = newton()
        fall = normals.dot(move)
        crossing = (side * (fall - excess) > touching).nonzero()[0]
        if not (n_to_free or len(crossing)):
            pull[pinned] = held
            return Point(coef + move, pull[:n_rows] - pull[n_rows:])
        if pivot == 0 and _W * n_to_free + len(crossing) > _GATE:
            break

        # The objective's slope at length t is -curvature * (1 - t), plus a jump at each wall.
        curvature, climbed, length = float(ridge.dot(move * move)), 0.0, 0.0
        lengths = excess[crossing] / fall[crossing]
        for k in lengths.argsort():
            row, length = crossing.item(k), max(lengths.item(k), 0.0)
            descent = curvature * (1 - length)
            if climbed > descent:
                length = 1 - climbed / curvature
                break
            climbed += cost.item(row) * abs(fall.item(row))
            if not climbed < descent:
                side[row] = 0.0
                break
            side[row], pull[row] = -side.item(row), cost.item(row) - pull.item(row)
        else:
            length = 1 - climbed / curvature if climbed else 1.0
        coef, excess = coef + length * move, excess - length * fall
    return None


def _at_both_walls(values: Matrix) -> Matrix:
    return np.concatenate([values, -values])


def _damped_ridge(problem: SVRProblem, dual: Vector) -> Vector:
    """A trace of ridge keeps the system regular when no pinned row holds the intercept."""
    ridge, pull = problem.ridge.copy(), np.abs(dual) + ROUNDING * problem.cost
    for j in problem.unpenalised:
        ridge[j] = ROUNDING * pull.dot(problem.X[:, j] ** 2) / problem.unit or 1.0
    return ridge
