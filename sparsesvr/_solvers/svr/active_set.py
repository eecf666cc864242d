"""An active-set method, which reaches the exact solution in a few pivots from a nearby one.

Once it is known which rows lie beyond a wall of the tube and which lie on one, the solution is one
small linear solve. Each pivot frees a pinned row whose pull is out of range, if there is one, moves
toward that solution as far as the objective falls, and pins the row that stopped it to its wall.
"""

import numpy as np

from sparsesvr._arrays import Indices, Vector
from sparsesvr._solvers.svr.pinned import system_for
from sparsesvr._solvers.svr.problem import ROUNDING, Point, SVRProblem

# Beyond about this many pivots, the interior-point method is the quicker.
_MAX_PIVOTS = 16


def active_set(problem: SVRProblem, start: Point) -> Point | None:
    """The exact solution, or None if it is not a few pivots from the start."""
    (cost, fall_of, force_of, normals), (coef, dual) = problem.hinges, start
    touching = ROUNDING * problem.unit
    excess, pull = problem.excess(coef), np.maximum(problem.at_walls(dual), 0.0)
    lean, distance = pull / cost - 0.5, np.maximum(np.abs(excess) - touching, 0.0)
    # A row is off its wall if its pull is nearer to a limit than the row is to the wall.
    off_wall = (0.5 - np.abs(lean)) * problem.unit <= distance
    # +1 beyond the wall, -1 within it, 0 pinned to it.
    side = np.copysign(off_wall, lean)
    if len(side) - np.count_nonzero(side) > 2 * len(coef) + 10:
        return None
    pull = np.where(off_wall, cost * (side > 0.0), pull)
    # A trace of give keeps the system regular if pinned rows repeat.
    give, ridge = -touching / cost, _damped_ridge(problem, dual)
    system_of = system_for(ridge)

    for pivot in range(_MAX_PIVOTS):
        pinned = np.logical_not(side).nonzero()[0]
        force = force_of(pull) - problem.ridge * coef
        system = system_of(ridge, force, normals(pinned), give[pinned], excess[pinned])
        move, relief = system.solve()
        held = pull[pinned] - relief
        off_centre = np.abs(held / cost[pinned] - 0.5)
        n_to_free = np.count_nonzero(off_centre > 0.5 + ROUNDING)
        if n_to_free:
            worst = int(off_centre.argmax())
            row = pinned.item(worst)
            side[row], limit = (1.0, cost.item(row)) if held.item(worst) > 0 else (-1.0, 0.0)
            system.release(worst, pull.item(row) - limit)
            move, pull[row] = system.solve()[0], limit

        fall = fall_of(move)
        crossing = (side * (fall - excess) > touching).nonzero()[0]
        if not (n_to_free or len(crossing)):
            pull[pinned] = held
            return Point(coef + move, problem.net(pull))
        if pivot == 0 and 2 * n_to_free + len(crossing) > _MAX_PIVOTS:
            break
        if len(crossing):
            curvature = float(ridge.dot(move * move))
            length, passed, stopped = _line_search(curvature, crossing, excess, fall, cost)
            for row in passed:
                side[row], pull[row] = -side.item(row), cost.item(row) - pull.item(row)
            if stopped is not None:
                side[stopped] = 0.0
            move, fall = length * move, length * fall
        coef, excess = coef + move, excess - fall
    return None


def _damped_ridge(problem: SVRProblem, dual: Vector) -> Vector:
    """A trace of ridge keeps the system regular when no pinned row holds the intercept."""
    ridge, pull = problem.ridge.copy(), np.abs(dual) + ROUNDING * problem.cost
    for j in problem.unpenalised:
        ridge[j] = ROUNDING * pull.dot(problem.X[:, j] ** 2) / problem.unit or 1.0
    return ridge


def _line_search(
    curvature: float, crossing: Indices, excess: Vector, fall: Vector, cost: Vector
) -> tuple[float, list[int], int | None]:
    """The best length of a move, the walls that it passes, and the one it stops at, if any.

    The slope at length t is ``-curvature * (1 - t)``, plus a jump for each wall passed.
    """
    lengths, climbed = excess[crossing] / fall[crossing], 0.0
    passed: list[int] = []
    for k in lengths.argsort().tolist():
        row, length = crossing.item(k), max(lengths.item(k), 0.0)
        descent = curvature * (1 - length)
        if climbed > descent:
            break
        climbed += cost.item(row) * abs(fall.item(row))
        if not climbed < descent:
            return length, passed, row
        passed.append(row)
    return 1 - climbed / curvature, passed, None
