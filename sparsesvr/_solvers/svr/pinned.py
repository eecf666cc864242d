"""The linear system that is left once it is known which rows are pinned to the tube's walls."""

import numpy as np
from scipy.linalg.lapack import dgesv

from sparsesvr._arrays import Matrix, Vector

_FEW_COLUMNS = 40


class PinnedSystem:
    """Balances a force on the coefficients, and takes each pinned row's excess to zero.

    The unknowns are the move in the coefficients and the relief in those rows' pulls:
    ``[[diag(ridge), rows'], [rows, diag(give)]] @ [move, relief] = [force, excess]``.
    """

    def __init__(
        self, ridge: Vector, force: Vector, rows: Matrix, give: Vector, excess: Vector
    ) -> None:
        p, size = len(ridge), len(ridge) + len(give)
        cells = np.zeros(size * size)
        cells[:: size + 1] = np.concatenate([ridge, give])
        self._matrix = cells.reshape(size, size).T
        self._matrix[p:, :p], self._matrix[:p, p:] = rows, rows.T
        self._n_moves, self._right = p, np.concatenate([force, excess])

    def solve(self) -> tuple[Vector, Vector]:
        """The move and the reliefs."""
        # LAPACK's wrapper refuses an empty system, which condensing can leave.
        solution = dgesv(self._matrix, self._right)[2] if len(self._right) else self._right
        return solution[: self._n_moves], solution[self._n_moves :]

    def release(self, row: int, relief: float) -> None:
        """Fix one pinned row's relief, and let it leave its wall instead."""
        row += self._n_moves
        self._matrix[row] = 0.0
        self._matrix[row, row], self._right[row] = 1.0, relief


class CondensedSystem(PinnedSystem):
    """The same, but far smaller: without the columns whose ridge holds them firmly."""

    def __init__(
        self, ridge: Vector, force: Vector, rows: Matrix, give: Vector, excess: Vector
    ) -> None:
        self._soft, yielding = (ridge < 1.0).nonzero()[0], (ridge >= 1.0) / np.maximum(ridge, 1.0)
        soft, self._stretched, self._free_move = self._soft, rows * yielding, force * yielding
        super().__init__(
            ridge[soft], force[soft], rows[:, soft], give, excess - rows.dot(self._free_move)
        )
        self._matrix[len(soft) :, len(soft) :] -= self._stretched.dot(rows.T)

    def solve(self) -> tuple[Vector, Vector]:
        """The move and the reliefs."""
        soft_move, relief = super().solve()
        move = self._free_move - relief.dot(self._stretched)
        move[self._soft] = soft_move
        return move, relief


def system_for(ridge: Vector) -> type[PinnedSystem]:
    """The quicker of the two forms."""
    many = len(ridge) > _FEW_COLUMNS and np.count_nonzero(ridge >= 1.0) > _FEW_COLUMNS
    return CondensedSystem if many else PinnedSystem
