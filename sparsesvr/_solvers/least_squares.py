"""Weighted least squares with a diagonal ridge: the inner fit of OLS-AL0."""

import numpy as np
from scipy.linalg import lstsq, qr, svd

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.solution import LinearSolution


def ridge_regression(X: Matrix, y: Vector, cost: Vector, ridge: Vector) -> LinearSolution:
    """Minimise ``sum(ridge * coef**2) / 2 + sum(cost * (y - X @ coef) ** 2) / 2``, exactly."""
    root, free = np.sqrt(cost), ridge == 0
    stretch = ridge[~free] ** -0.5
    # With the unpenalised columns projected out and the rest stretched, the ridge is the identity.
    stacked = root[:, None] * np.column_stack([X[:, ~free] * stretch, y])
    unpenalised = root[:, None] * X[:, free]
    explained = lstsq(unpenalised, stacked, cond=1e-12)[0]
    stacked -= unpenalised @ explained
    if len(stacked) > stacked.shape[1]:
        stacked = qr(stacked, mode="r")[0][: stacked.shape[1]]
    shrunk = np.zeros(len(stretch))
    if len(stretch):
        left, values, right = svd(stacked[:, :-1], full_matrices=False)
        shrunk = (values / (1 + values**2) * (stacked[:, -1] @ left)) @ right

    coef = np.empty(len(ridge))
    coef[~free], coef[free] = stretch * shrunk, explained[:, -1] - explained[:, :-1] @ shrunk
    resid = y - X @ coef
    objective = float(shrunk @ shrunk + cost @ resid**2) / 2
    return LinearSolution(coef, cost * resid, resid, objective, gap=0.0, converged=True)


def least_squares(X: Matrix, y: Vector, weights: Vector) -> Vector:
    """The unpenalised fit, or the shortest of them where there are many."""
    root = np.sqrt(weights)
    return lstsq(root[:, None] * X, root * y, cond=1e-12)[0]
