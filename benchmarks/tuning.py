"""A path and a cross-validation beside LassoCV."""

from functools import partial

import numpy as np
from sklearn.linear_model import LassoCV

import sparsesvr as ss
from benchmarks._data import simulated, ten_effects
from benchmarks._measure import print_machine, print_table, timed, verdict

ROUNDS = 5
VERBS = {
    "`fit_path()`": (lambda model: model.fit_path(), 3),
    "`cross_validate(5)`": (lambda model: model.cross_validate(5), 8),
}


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


def main():
    print_machine("numba", "scikit-learn")
    print_table(
        "At 200 x 500, with neighbouring columns correlated 0.5, against LassoCV with five "
        "folds. Every option is at its default.",
        [against_lasso(name, verb) for name in DATA for verb in VERBS],
    )


if __name__ == "__main__":
    main()
