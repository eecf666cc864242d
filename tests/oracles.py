"""The SVR problem as Clarabel solves it."""

import warnings

import cvxpy as cp
import numpy as np


def svr_objective(X, y, cost, epsilon, ridge, coef, one_sided=False):
    resid = y - X @ coef
    return ridge @ coef**2 / 2 + cost @ np.maximum(
        (resid if one_sided else abs(resid)) - epsilon, 0
    )


def clarabel_svr(X, y, cost, epsilon, ridge, one_sided=False):
    """The coefficients. Columns and costs are brought to unit size first, which Clarabel needs."""
    size = np.abs(X).max(axis=0) + (np.abs(X).max(axis=0) == 0)
    coef = cp.Variable(X.shape[1])
    resid = y - (X / size) @ coef
    loss = cost @ cp.pos((resid if one_sided else cp.abs(resid)) - epsilon)
    objective = (ridge / size**2) @ cp.square(coef) / 2 + loss
    with warnings.catch_warnings(action="ignore"):
        cp.Problem(cp.Minimize(objective / cost.mean())).solve(
            cp.CLARABEL, tol_gap_abs=1e-13, tol_gap_rel=1e-13, tol_feas=1e-13
        )
    return coef.value / size
