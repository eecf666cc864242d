"""Print svr-reference.json: the paper's loop around Clarabel, with no code from the package."""

import json
from pathlib import Path

import cvxpy as cp
import numpy as np
import pandas as pd

DATA = Path(__file__).parents[2] / "sparsesvr" / "datasets" / "data"
SETS = ["concrete", "wine_red", "wine_white", "power_plant"]
FITS = [("none", 1), ("al0", 1), ("al0", 0.1), ("aal0", 0.1)]
EPSILON, DELTA = 0.1, 1e-5


def svr(X, y, cost, ridge):
    """The intercept and the slopes. Stretching the columns makes the ridge the identity."""
    stretch, coef, intercept = ridge**-0.5, cp.Variable(X.shape[1]), cp.Variable()
    loss = np.ones(len(y)) @ cp.pos(cp.abs(y - intercept - (X * stretch) @ coef) - EPSILON)
    problem = cp.Problem(cp.Minimize(cp.sum_squares(coef) / 2 + cost * loss))
    problem.solve(cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-11, tol_feas=1e-11)
    return np.append(intercept.value, stretch * coef.value)


def adaptive_ridge(X, y, penalty, cost):
    coef = svr(X, y, cost, np.ones(X.shape[1]))
    while penalty != "none":
        ridge = (penalty == "aal0") + 1 / (coef[1:] ** 2 + DELTA**2)
        previous, coef = coef, svr(X, y, cost, ridge)
        if np.abs(coef - previous).max() < 1e-7:
            break
    return coef * (np.abs(coef) > DELTA)


cases = []
for name in SETS:
    data = pd.read_csv(DATA / f"{name}.csv")
    standard = ((data - data.mean()) / data.std()).to_numpy()
    for penalty, cost in FITS:
        coef = adaptive_ridge(standard[:, :-1], standard[:, -1], penalty, cost).round(5) + 0.0
        params = dict(zip(["(Intercept)", *data.columns[:-1]], coef.tolist(), strict=True))
        cases.append({"data": name, "penalty": penalty, "cost": cost, "scaled_params": params})
print("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]")
