"""The linear system that is left once it is known which rows are pinned to the tube's walls."""

import numpy as np
from scipy.linalg.lapack import dgesv

from sparsesvr._arrays import Matrix, Vector

_FEW_COLUMNS = 40


def solve_pinned(
    ridge: Vector, force: Vector, rows: Matrix, give: Vector, excess: Vector
) -> tuple[Vector, Vector]:
    """Solve ``[[diag(ridge), rows'], [rows, diag(give)]] @ [move, relief] = [force, excess]``."""
    p = len(ridge)
    if p > _FEW_COLUMNS and np.count_nonzero(firm := ridge >= 1.0) > _FEW_COLUMNS:
        # Eliminating the columns whose ridge holds them firmly leaves a far smaller system.
        soft, yielding = (~firm).nonzero()[0], firm / np.maximum(ridge, 1.0)
        stretched, k = rows * yielding, len(soft)
        system = _bordered(ridge[soft], rows[:, soft], give)
        system[k:, k:] -= stretched.dot(rows.T)
        solution = _solve(system, force[soft], excess - stretched.dot(force))
        move = force * yielding - solution[k:].dot(stretched)
        move[soft] = solution[:k]
        return move, solution[k:]
    solution = _solve(_bordered(ridge, rows, give), force, excess)
    return solution[:p], solution[p:]


def _bordered(ridge: Vector, rows: Matrix, give: Vector) -> Matrix:
    p, size = len(ridge), len(ridge) + len(give)
    system = np.zeros((size, size))
    system.ravel()[:: size + 1] = np.concatenate([ridge, give])
    system[p:, :p], system[:p, p:] = rows, rows.T
    return system


def _solve(system: Matrix, *right: Vector) -> Vector:
    return dgesv(system.T, np.concatenate(right), True, True)[2]
