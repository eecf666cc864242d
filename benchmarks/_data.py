"""The data on which the solvers are timed, each as ``y, X``."""

from functools import partial

import numpy as np
from scipy.linalg import toeplitz

import sparsesvr as ss


def real(name):
    data = ss.datasets.load(name).to_numpy()
    return data[:, -1].copy(), np.ascontiguousarray(data[:, :-1])


def simulated(n, p):
    draw = ss.datasets.simulate("I" if p == 20 else "III", n=n, p=p, rho=0.5, seed=0)
    return draw.y.to_numpy(), np.ascontiguousarray(draw.X)


def ten_effects():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 500)) @ np.linalg.cholesky(toeplitz(0.5 ** np.arange(500))).T
    return X[:, :100:10].sum(axis=1) + rng.normal(size=200), X


def two_classes(n_rows, n_columns):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=n_rows)
    return y, rng.normal(size=(n_rows, n_columns)) + y[:, None] * 3 / np.sqrt(n_columns)


REGRESSIONS = {
    "Concrete": partial(real, "concrete"),
    "White wine": partial(real, "wine_white"),
    "Power plant": partial(real, "power_plant"),
    "100 x 20": partial(simulated, 100, 20),
    "100 x 2,500": partial(simulated, 100, 2500),
    "100,000 x 20": partial(simulated, 100_000, 20),
    "1,000,000 x 20": partial(simulated, 1_000_000, 20),
}
