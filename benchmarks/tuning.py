"""A path and a cross-validation beside LassoCV, and two workers beside one.

``python -m benchmarks.tuning workers`` measures only the last, which needs two idle cores.
"""

import sys
import time
from functools import partial

import numpy as np
from joblib import parallel_config
from scipy.linalg import toeplitz
from sklearn.linear_model import LassoCV

import sparsesvr as ss
from benchmarks._data import simulated
from benchmarks._measure import print_machine, print_table, timed, verdict

ROUNDS = 5
VERBS = {
    "`fit_path()`": (lambda model: model.fit_path(), 3),
    "`cross_validate(5)`": (lambda model: model.cross_validate(5), 8),
}


def ten_effects():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 500)) @ np.linalg.cholesky(toeplitz(0.5 ** np.arange(500))).T
    return X[:, :100:10].sum(axis=1) + rng.normal(size=200), X


DATA = {"Ten effects": ten_effects, "Model III": partial(simulated, 200, 500)}


def against_lasso(name, verb):
    (y, X), (work, target) = DATA[name](), VERBS[verb]
    sides = [
        lambda: LassoCV(cv=5).fit(X, y),
        lambda: work(ss.SparseSVR(y, X)),
        lambda: work(ss.SparseOLS(y, X)),
    ]
    lasso, svr, ols = np.transpose([[timed(side, 0)[0] for side in sides] for _ in range(ROUNDS)])
    ratio, of_ols = np.median(svr / lasso), np.median(ols / svr)
    return {
        "Data": name,
        "Verb": verb,
        "SparseSVR, s": np.median(svr),
        "Over LassoCV": ratio,
        "Target": f"{target}: {verdict(ratio <= target)}",
        "SparseOLS over SparseSVR": of_ols,
        "At most 1": verdict(of_ols <= 1),
    }


def two_workers(label, **config):
    model = ss.SparseSVR(*ten_effects())

    def elapsed(n_jobs):
        start = time.perf_counter()
        with parallel_config(**config):
            model.cross_validate(5, n_jobs=n_jobs)
        return time.perf_counter() - start

    model.fit()
    one, two = np.transpose([(elapsed(1), elapsed(2)) for _ in range(ROUNDS + 1)])
    ratio = np.median((one / two)[1:])
    return {
        "Workers": label,
        "One, s": np.median(one),
        "Two, first call": np.median(one) / two[0],
        "Two, later calls": ratio,
        "Target": f"1.6: {verdict(ratio >= 1.6)}",
    }


def main():
    print_machine("numba", "scikit-learn")
    if sys.argv[1:] != ["workers"]:
        print_table(
            "At 200 x 500, with neighbouring columns correlated 0.5, against LassoCV with five "
            "folds. Every option is at its default.",
            [against_lasso(name, verb) for name in DATA for verb in VERBS],
        )
    print_table(
        "`cross_validate(5)` on the ten effects, by the clock on two cores: how many times faster "
        "two workers are than one.",
        [two_workers("Threads", backend="threading"), two_workers("Processes", backend="loky")],
    )


if __name__ == "__main__":
    main()
