"""A problem with the same solution on fewer columns, for p > n."""

from dataclasses import replace

import numpy as np
from scipy.linalg import qr

from sparsesvr._solvers.svr.problem import Point, SVRProblem


class RowSpace:
    """The problem in an orthonormal basis of the penalised columns' row space.

    Only that part of the coefficients changes the fit, and the ridge sends the rest to zero.
    """

    def __init__(self, whole: SVRProblem) -> None:
        self._free, self._stretch = whole.unpenalised, np.sqrt(whole.inverse_ridge)
        rows = whole.X * self._stretch
        # With the largest columns first, Householder's QR is accurate however they are scaled.
        order = np.argsort(-np.abs(rows).max(axis=0))
        basis = qr(rows.T[order], mode="economic", pivoting=True, check_finite=False)[0]
        self._basis = basis[order.argsort()]
        X = np.hstack([whole.X[:, self._free], rows @ self._basis])
        ridge = (np.arange(X.shape[1]) >= len(self._free)).astype(float)
        self.problem = replace(whole, X=X, ridge=ridge)

    def extend(self, point: Point) -> Point:
        """A point of this problem as one of the whole."""
        coef = self._stretch * self._basis.dot(point.coef[len(self._free) :])
        coef[self._free] = point.coef[: len(self._free)]
        return Point(coef, point.dual)
