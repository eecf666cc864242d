"""Weighted least squares with a diagonal ridge: the inner fit of OLS-AL0."""

import numpy as np
from scipy.linalg import lstsq, qr, svd

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import backward, factorise, forward, upper_row_products
from sparsesvr._solvers.remembered import Remembered
from sparsesvr._solvers.solution import LinearSolution

# A Cholesky pivot below this share of its diagonal has lost too many digits.
_LEAST_PIVOT = 1e-5


class RidgeRegression:
    """Minimises ``sum(ridge * coef**2) / 2 + sum(cost * (y - X @ coef) ** 2) / 2``, exactly."""

    def __init__(self, y: Vector, cost: Vector) -> None:
        self._y, self._cost = y, cost
        self._X = self._products = self._right = np.empty(0)
        self._unpenalised_svd = Remembered(_truncated_svd)

    def solve(self, X: Matrix, ridge: Vector, start: object = None) -> LinearSolution:
        """The solution, which no ``start`` can hasten."""
        y, cost = self._y, self._cost
        coef = _by_rows(X, y, cost, ridge) if X.shape[1] > len(X) else self._by_columns(X, ridge)
        if coef is None:
            coef = self._by_svd(X, ridge)
        resid = y - X.dot(coef)
        dual = cost * resid
        objective = float(coef.dot(ridge * coef) + dual.dot(resid)) / 2
        return LinearSolution(coef, dual, resid, objective, gap=0.0, converged=True)

    def _by_columns(self, X: Matrix, ridge: Vector) -> Vector | None:
        """Solve ``(X'CX + L) coef = X'Cy``, unless that is ill-conditioned."""
        # Most reweightings change only the ridge.
        if X is not self._X:
            self._X, self._right = X, (self._cost * self._y).dot(X)
            self._products = upper_row_products(np.ascontiguousarray(X.T), self._cost)
        if not _factorise_with(factor := self._products.copy(), ridge):
            return None
        return backward(factor, forward(factor, self._right.copy()))

    def _by_svd(self, X: Matrix, ridge: Vector) -> Vector:
        """Many times slower, but accurate for collinear columns and for any scales."""
        root, free = np.sqrt(self._cost), ridge == 0
        stretch = ridge[~free] ** -0.5
        # With the unpenalised columns projected out and the rest stretched, the ridge is 1.
        stacked = root[:, None] * np.column_stack([X[:, ~free] * stretch, self._y])
        basis, lengths, directions = self._unpenalised_svd(root[:, None] * X[:, free])
        explained = basis.T @ stacked
        stacked -= basis @ explained
        if len(stacked) > stacked.shape[1]:
            stacked = qr(stacked, mode="r")[0][: stacked.shape[1]]
        shrunk = np.zeros(len(stretch))
        if len(stretch):
            left, values, right = svd(stacked[:, :-1], full_matrices=False)
            shrunk = (values / (1 + values**2) * (stacked[:, -1] @ left)) @ right

        coef = np.empty(len(ridge))
        coef[~free] = stretch * shrunk
        coef[free] = ((explained[:, -1] - explained[:, :-1] @ shrunk) / lengths) @ directions
        return coef


def _by_rows(X: Matrix, y: Vector, cost: Vector, ridge: Vector) -> Vector | None:
    """Solve through ``X L^-1 X' + C^-1``, the rows' covariance in generalised least squares."""
    free, inverse = ridge == 0, np.reciprocal(np.where(ridge, ridge, np.inf))
    factor = upper_row_products(np.ascontiguousarray(X), inverse)
    if not _factorise_with(factor, 1 / cost):
        return None
    whitened = np.array([forward(factor, column) for column in np.vstack([y, X.T[free]]).copy()])
    unpenalised = np.linalg.lstsq(whitened[1:].T, whitened[0], rcond=1e-12)[0]
    coef = inverse * backward(factor, whitened[0] - unpenalised.dot(whitened[1:])).dot(X)
    coef[free] = unpenalised
    return coef


@compiled
def _factorise_with(products: Matrix, added: Vector) -> bool:
    """Factorise ``products + diag(added)`` in place, and say whether the factor is accurate."""
    diagonal = np.empty(len(added))
    for j in range(len(added)):
        products[j, j] = diagonal[j] = products[j, j] + added[j]
    accurate = factorise(products, len(added))
    for j in range(len(added)):
        accurate &= products[j, j] ** 2 > _LEAST_PIVOT * diagonal[j]
    return accurate


def _truncated_svd(X: Matrix) -> tuple[Matrix, Vector, Matrix]:
    left, values, right = svd(X, full_matrices=False)
    kept = values > 1e-12 * values.max(initial=0.0)
    return left[:, kept], values[kept], right[kept]


def least_squares(X: Matrix, y: Vector, weights: Vector) -> Vector:
    """The unpenalised fit, or the shortest of them where there are many."""
    root = np.sqrt(weights)
    return lstsq(root[:, None] * X, root * y, cond=1e-12)[0]
