"""The n x n matrix ``X L^-1 X'`` of a wide problem, which says how pulls move fitted values."""

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector, blocks
from sparsesvr._solvers.svr.problem import SVRProblem


class Kernel:
    """Works through the columns until so many rows are asked for that the matrix is cheaper."""

    def __init__(self, problem: SVRProblem) -> None:
        self.problem = problem
        self._matrix: Matrix | None = None
        self._dual, self._force = np.zeros(len(problem.y)), np.zeros(len(problem.ridge))

    def matrix(self) -> Matrix:
        """The whole of it, which from now on serves every request."""
        if self._matrix is None:
            self._matrix = _gram(self.problem.X, np.sqrt(self.problem.yielding))
        return self._matrix

    def typical_diagonal(self) -> float:
        """How far a unit of pull moves a row's own fitted value, judged from a few rows."""
        rows = self.problem.X[:: 1 + len(self.problem.y) // 4]
        return float(np.square(rows).dot(self.problem.yielding).sum()) / len(rows)

    def slopes(self, dual: Vector) -> Vector:
        """The penalised coefficients that these pulls hold in balance."""
        X, change = self.problem.X, dual - self._dual
        # From one call to the next, few rows' pulls change.
        if len(rows := change.nonzero()[0]) > len(dual) / 16:
            self._force = dual.dot(X)
        elif len(rows):
            self._force += change[rows].dot(X[rows])
        self._dual = dual.copy()
        return self.problem.yielding * self._force

    def times(self, dual: Vector) -> Vector:
        """The fitted values of those coefficients."""
        if not np.count_nonzero(dual):
            return np.zeros(len(dual))
        if self._matrix is not None:
            return self._matrix.dot(dual)
        return self.problem.X.dot(self.slopes(dual))

    def among(self, rows: Indices, dual: Vector) -> tuple[Matrix, Vector]:
        """The block of some rows, and their part of ``times(dual)``."""
        if self._matrix is not None or len(rows) > len(dual) / 8:
            strip = self.matrix()[rows]
            return strip[:, rows], strip.dot(dual)
        chosen = self.problem.X[rows]
        return (chosen * self.problem.yielding).dot(chosen.T), chosen.dot(self.slopes(dual))


def _gram(X: Matrix, stretch: Vector) -> Matrix:
    """The inner products of the rows of ``X * stretch``, without making a copy of it."""
    # A first fit leaves out the intercept and stretches nothing.
    if stretch[0] == 0.0 and (stretch[1:] == 1.0).all():
        return X[:, 1:] @ X[:, 1:].T
    gram = np.zeros((len(X), len(X)))
    for block in blocks(X.shape[1], len(X), cells=max(2**15, 2 * gram.size)):
        stretched = X[:, block] * stretch[block]
        gram += stretched.dot(stretched.T)
    return gram
