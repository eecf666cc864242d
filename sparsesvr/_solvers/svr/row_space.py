"""A problem with the same solution on fewer columns, for p > n."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.linalg import qr, solve_triangular
from scipy.linalg.lapack import dpstrf

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.svr.kernel import Kernel
from sparsesvr._solvers.svr.problem import Point


class RowSpace:
    """The problem in an orthonormal basis of the penalised columns' row space.

    Only that part of the coefficients changes the fit, and the ridge sends the rest to zero.
    """

    def __init__(self, kernel: Kernel, *, careful: bool) -> None:
        self._whole = whole = kernel.problem
        self._free, self._n_free = whole.unpenalised, len(whole.unpenalised)
        self._stretch = np.sqrt(whole.yielding)
        coordinates, self._to_basis, self._from_basis = (
            _by_qr(whole.X, self._stretch)
            if careful
            else _by_gram(whole.X, self._stretch, kernel.matrix())
        )
        X = np.asfortranarray(np.hstack([whole.X[:, self._free], coordinates]))
        ridge = (np.arange(X.shape[1]) >= self._n_free).astype(float)
        self.problem = replace(whole, X=X, ridge=ridge)

    def restrict(self, start: Point) -> Point:
        """A point of the whole problem as a start for this one."""
        coordinates = self._to_basis(start.coef * np.sqrt(self._whole.ridge))
        return Point(np.concatenate([start.coef[self._free], coordinates]), start.dual)

    def extend(self, point: Point) -> Point:
        """A point of this problem as one of the whole."""
        coef = self._stretch * self._from_basis(point.coef[self._n_free :])
        coef[self._free] = point.coef[: self._n_free]
        return Point(coef, point.dual)


_Map = Callable[[Vector], Vector]


def _by_gram(X: Matrix, stretch: Vector, gram: Matrix) -> tuple[Matrix, _Map, _Map]:
    """Pivoted Cholesky of the Gram matrix: quick, but blind to columns far below the largest."""
    factor, pivots, rank, _ = dpstrf(gram, lower=True)
    factor, basic = np.tril(factor[:, :rank]), pivots[:rank] - 1
    solve = partial(solve_triangular, factor[:rank], lower=True, check_finite=False)

    def to_basis(coef: Vector) -> Vector:
        return solve(X.dot(stretch * coef)[basic])

    def from_basis(coordinates: Vector) -> Vector:
        mixture = np.zeros(len(X))
        mixture[basic] = solve(coordinates, trans="T")
        return stretch * mixture.dot(X)

    return factor[pivots.argsort()], to_basis, from_basis


def _by_qr(X: Matrix, stretch: Vector) -> tuple[Matrix, _Map, _Map]:
    """Householder QR, which with the largest columns first is accurate however they are scaled."""
    rows = X * stretch
    order = np.argsort(-np.abs(rows).max(axis=0))
    basis = qr(rows.T[order], mode="economic", pivoting=True, check_finite=False)[0]
    basis = basis[order.argsort()]
    return rows @ basis, basis.T.dot, basis.dot
