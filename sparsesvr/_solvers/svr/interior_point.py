"""Mehrotra's predictor-corrector method, at the cost of one p x p factorisation a step.

At each wall, a row's ``excess = +-resid - epsilon`` splits into ``overshoot - slack``, and its cost
into a share that pulls and a share that is spare. The method drives ``pull * slack`` and
``spare * overshoot`` to zero together. See the book's chapter on the native QP.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.svr.problem import Point, SVRProblem

_MAX_STEPS = 200
_TO_BOUNDARY = 0.9995
# How far the rows are expected to move, in typical distances to a wall.
_COLD, _WARM = 2.0, 0.5


def central_path(
    problem: SVRProblem, start: Vector | None, within: float, *, cautious: bool = False
) -> Iterator[Point]:
    """From any coefficients, yield the primal and dual iterates that are ``within`` of the end.

    ``within`` bounds the products of a typical row, in units of its cost and of the response. The
    last iterate is yielded whatever its quality. A ``cautious`` path stalls on other problems: it
    keeps the products in proportion to the costs, and gives shares and slacks one step length.
    """
    (cost, fall_of, force_of, _), ridge = problem.hinges, problem.ridge
    coef, reach = (np.zeros(len(ridge)), _COLD) if start is None else (start, _WARM)
    excess, ridge_matrix = problem.excess(coef), np.diag(ridge)
    # Each array has two halves: pull then spare, or slack then overshoot.
    shares, slacks = _centred_start(excess, reach, len(problem.y), problem.unit)
    shares *= (limits := np.concatenate([cost, cost]))
    proportions = limits / cost.mean() if cautious else 1.0
    first, second = slice(len(cost)), slice(len(cost), None)
    share_step = np.empty_like(shares)
    pull, pull_step, spare_step = shares[first], share_step[first], share_step[second]
    bound = within * problem.unit * len(limits) / (proportions / limits).sum()

    def newton(drive: Vector) -> tuple[Vector, Vector]:
        """The move in the coefficients and the fall in the excess; fills ``share_step``."""
        move = dpotrs(factor, force_of(pull + compliance * drive) - restoring)[0]
        fall = fall_of(move)
        np.negative(np.multiply(compliance, drive - fall, pull_step), spare_step)
        return move, fall

    for _ in range(_MAX_STEPS):
        product = shares.dot(slacks) / len(shares)
        # Where rows barely pull, as when p > n, the products must be that much smaller.
        if product <= bound and product <= bound * (pull.sum() / problem.cost.sum() + 1e-4):
            yield Point(coef, problem.net(pull.copy()))
        stiffness = slacks / shares
        compliance, restoring = np.reciprocal(stiffness[first] + stiffness[second]), ridge * coef
        factor = _factorise(problem.X, compliance, ridge_matrix)
        if factor is None or not product > 0:
            break

        # Predict: aim every product at 0. Shares grow by `growth` and slacks by `-1 - growth`.
        newton(excess)
        growth = share_step / shares
        length = 1 / max(-growth.item(growth.argmin()), 1 + growth.item(growth.argmax()), 1)
        second_order = growth * (slacks + growth * slacks)
        reached = (1 - length) * product - length**2 * shares.dot(second_order) / len(shares)

        # Correct: aim higher the less the prediction achieved, and cancel its second-order error.
        aim = float(reached**2 / product) * proportions / shares + second_order
        move, fall = newton(excess + aim[first] - aim[second])
        slack_step = aim - slacks - stiffness * share_step
        dual_length, length = _room(shares, share_step), _room(slacks, slack_step)
        if not dual_length * length > 0:
            break
        if cautious:
            dual_length = length = min(dual_length, length)
        shares += dual_length * share_step
        slacks += length * slack_step
        coef, excess = coef + length * move, excess - length * fall
    yield Point(coef, problem.net(pull))


def _room(values: Vector, step: Vector) -> float:
    """How much of a step, at most all of it, keeps the values above 0."""
    growth = step / values
    # On small arrays this takes half the time of `min`.
    return _TO_BOUNDARY / max(-growth.item(growth.argmin()), _TO_BOUNDARY)


def _centred_start(excess: Vector, reach: float, n_rows: int, unit: float) -> tuple[Vector, Vector]:
    """Shares of a unit cost, and slacks, whose products are ``reach`` times a typical excess."""
    distance = np.abs(excess)
    nearest = np.minimum.reduce(distance.reshape(-1, n_rows))
    typical = np.partition(nearest, n_rows // 2).item(n_rows // 2)
    # With most rows on a wall, as when p > n, the excess says nothing of how far there is to go.
    product = reach * typical + 1e-3 * unit if typical > 1e-6 * unit else 0.3 * unit
    square = product * product
    least = product + 2 * square / (np.sqrt(distance * distance + 4 * square) + distance)
    slacks = np.concatenate([least + np.maximum(-excess, 0.0), least + np.maximum(excess, 0.0)])
    return product / slacks, slacks


def _factorise(X: Matrix, curvature: Vector, ridge: Matrix) -> Matrix | None:
    """The Cholesky factor of ``ridge + X' diag(curvature) X``, or None if it has none."""
    if len(curvature) > len(X):
        curvature = curvature[: len(X)] + curvature[len(X) :]
    weighted = X.T * np.sqrt(curvature)
    normal = weighted.dot(weighted.T)
    normal += ridge
    # Late on, rounding can cost the matrix its definiteness; a slightly damped step still helps.
    for damping in (1e-14, 1e-11, 1e-8, 0.0):
        factor, failed = dpotrf(normal.T)
        if not failed:
            return factor
        diagonal = normal.diagonal()
        normal += np.diag(damping * diagonal + (diagonal == 0))
    return None
