"""Mehrotra's predictor-corrector method, at the cost of one p x p factorisation a step.

At each wall, a row's ``excess = +-resid - epsilon`` splits into ``overshoot - slack``, and its cost
into a share that pulls and a share that is spare. The method drives ``pull * slack`` and
``spare * overshoot`` to zero together. See the book's chapter on the native QP.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.svr.problem import Point, SVRProblem

_MAX_STEPS = 200
_TO_BOUNDARY = 0.9995


def central_path(problem: SVRProblem, coef: Vector, within: float) -> Iterator[Point]:
    """From any ``coef``, yield the primal and dual iterates that are ``within`` of the end.

    ``within`` bounds the mean of the products, in units of the response. The last iterate is
    yielded whatever its quality.
    """
    (cost, fall_of, force_of, _), ridge = problem.hinges, problem.ridge
    excess, ridge_matrix = problem.excess(coef), np.diag(ridge)
    point = _centred_start(excess, len(problem.y), problem.unit)
    step, stiffness, aim = np.empty_like(point), *np.empty_like(point)
    (shares, slacks), (share_step, slack_step) = point, step
    pull, (pull_step, spare_step) = shares[0], share_step
    (pull_stiffness, spare_stiffness), (pull_aim, spare_aim) = stiffness, aim
    bound = within * problem.unit

    def newton(drive: Vector) -> tuple[Vector, Vector]:
        """The move in the coefficients and the fall in the excess; fills ``share_step``."""
        move = dpotrs(factor, force_of(full_pull + curvature * drive) - restoring)[0]
        fall = fall_of(move)
        np.multiply(compliance, drive - fall, pull_step)
        np.negative(pull_step, spare_step)
        return move, fall

    for _ in range(_MAX_STEPS):
        product, full_pull = _mean_product(shares, slacks), cost * pull
        # Where rows barely pull, as when p > n, the products must be that much smaller.
        if product <= bound and product <= bound * (full_pull.sum() / problem.cost.sum() + 1e-4):
            yield Point(coef, problem.net(full_pull))
        np.divide(slacks, shares, stiffness)
        compliance = np.reciprocal(pull_stiffness + spare_stiffness)
        curvature, restoring = cost * compliance, ridge * coef
        factor = _factorise(problem.X, curvature, ridge_matrix)
        if factor is None or not product > 0:
            break

        # Predict: aim every product at 0. Shares grow by `growth` and slacks by `-1 - growth`.
        newton(excess)
        growth = share_step / shares
        length = 1 / max(-_least(growth), 1 + growth.item(growth.argmax()), 1)
        second_order = growth * (1.0 + growth) * slacks
        reached = (1 - length) * product - length**2 * _mean_product(shares, second_order)

        # Correct: aim higher the less the prediction achieved, and cancel its second-order error.
        np.add(reached**2 / product / shares, second_order, aim)
        move, fall = newton(excess + pull_aim - spare_aim)
        np.subtract(aim - slacks, stiffness * share_step, slack_step)
        # The primal and the dual side each go as far as they can.
        share_length, length = _step_length(shares, share_step), _step_length(slacks, slack_step)
        if not share_length * length > 0:
            break
        share_step *= share_length
        slack_step *= length
        point += step
        coef, excess = coef + length * move, excess - length * fall
    yield Point(coef, problem.net(cost * pull))


def _mean_product(shares: Matrix, slacks: Matrix) -> np.floating[Any]:
    return np.vdot(shares, slacks) / shares.size


def _step_length(values: Matrix, step: Matrix) -> float:
    """The share of a step, at most all of it, that keeps the values above 0."""
    return _TO_BOUNDARY / max(-_least(step / values), _TO_BOUNDARY)


def _least(values: Matrix) -> float:
    """The minimum; on small arrays this takes half the time of ``min``."""
    return values.item(values.argmin())


def _centred_start(excess: Vector, n_rows: int, unit: float) -> Matrix:
    """``[[pull, spare], [slack, overshoot]]``, with equal products the size of a typical excess."""
    distance = np.abs(excess)
    nearest = np.minimum.reduce(distance.reshape(-1, n_rows))
    typical = np.partition(nearest, n_rows // 2).item(n_rows // 2)
    # With most rows on a wall, as when p > n, the excess says nothing of how far there is to go.
    product = 2 * typical + 1e-3 * unit if typical > 1e-6 * unit else 0.3 * unit
    square = product * product
    least = product + 2 * square / (np.sqrt(distance * distance + 4 * square) + distance)
    slacks = least + np.maximum([-excess, excess], 0.0)
    return np.array([product / slacks, slacks])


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
