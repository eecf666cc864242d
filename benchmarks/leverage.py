"""Rows that are far out in the predictors: select(leverage="resist") beside sparseLTS.

Run as ``python -m benchmarks.leverage``. sparseLTS needs R with robustHD.
"""

import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np

import sparsesvr as ss
from benchmarks._measure import print_machine, print_table, timed, verdict

N, P, N_EFFECTS, SNR, N_BAD = 150, 200, 8, 6, 15
# The method was settled on other seeds.
SEEDS, PEER_SEEDS = range(1000, 1030), range(1000, 1005)
COVARIANCE = 0.35 ** np.abs(np.subtract.outer(np.arange(P), np.arange(P)))
SPARSE_LTS = """
data <- as.matrix(read.table(commandArgs(TRUE)))
set.seed(1)
fit <- robustHD::sparseLTS(
  data[, -1], data[, 1], c(0.05, 0.1, 0.2), mode = "fraction", crit = "BIC", nsamp = c(100, 5)
)
cat(coef(fit)[-1])
"""


def clean(rng, X, y, true):
    pass


def every_column(rng, X, y, true):
    X[:N_BAD] += 8
    y[:N_BAD] = rng.normal(25, 1, N_BAD)


def three_true_columns(rng, X, y, true):
    X[:N_BAD, true[:3]] += 10
    y[:N_BAD] = rng.normal(-5, 1, N_BAD)


def scattered_cells(rng, X, y, true):
    columns = np.append(rng.choice(true, N_BAD), rng.choice(P, N_BAD))
    rows = rng.choice(N, 2 * N_BAD)
    X[rows, columns] += rng.choice([-1, 1], 2 * N_BAD) * 10 ** rng.uniform(1, 2, 2 * N_BAD)


DESIGNS = {
    "Clean": clean,
    "10% of rows: every x raised by 8, y near 25": every_column,
    "10% of rows: three true columns raised by 10, y near -5": three_true_columns,
    "30 cells moved by 10 to 100, half of them in true columns": scattered_cells,
}


def draw(spoil, seed):
    rng, beta = np.random.default_rng(seed), np.zeros(P)
    true = rng.choice(P, N_EFFECTS, replace=False)
    beta[true] = 1
    X = rng.multivariate_normal(np.zeros(P), COVARIANCE, N, method="cholesky")
    y = X @ beta + rng.normal(0, np.sqrt(beta @ COVARIANCE @ beta / SNR), N)
    spoil(rng, X, y, true)
    return y, X, beta


def risk(slopes, beta):
    error = np.asarray(slopes) - beta
    return error @ COVARIANCE @ error / (beta @ COVARIANCE @ beta)


def sparse_lts(y, X):
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(file := Path(folder, "data.txt"), np.column_stack([y, X]))
        (script := Path(folder, "fit.R")).write_text(SPARSE_LTS)
        output = subprocess.run(["Rscript", script, file], capture_output=True, check=True).stdout
    return np.array(output.split(), dtype=float)


def accuracy(name):
    plain, resistant, n_aside, peer = [], [], [], []
    for seed in SEEDS:
        y, X, beta = draw(DESIGNS[name], seed)
        fit = ss.SparseSVR(y, X).select(leverage="resist")
        plain.append(risk(ss.SparseSVR(y, X).select().params.iloc[1:], beta))
        resistant.append(risk(fit.params.iloc[1:], beta))
        n_aside.append(len(fit.set_aside))
        if seed in PEER_SEEDS:
            peer.append(risk(sparse_lts(y, X), beta))
    limit = 1.3 * np.mean(plain) if name == "Clean" else 0.04
    return {
        "Design": name,
        "Plain": np.mean(plain),
        "Resisting": np.mean(resistant),
        "sparseLTS": np.mean(peer),
        "Rows set aside": np.mean(n_aside),
        "Target": f"{limit:.3g}, {verdict(np.mean(resistant) <= limit)}",
    }


def cost(name, y, X):
    """The sides take turns, with a new model each time, since a model remembers its decision."""
    row = {"Data": name}
    for verb in ["select", "average", "fit"]:

        def seconds(leverage, verb=verb):
            return timed(lambda: getattr(ss.SparseSVR(y, X), verb)(leverage=leverage), 0.1)[0]

        ratio = np.median([seconds("resist") / seconds("none") for _ in range(3)])
        row[f"{verb}()"] = f"{ratio:.3g}: {verdict(ratio <= 3)}"
    return row


def bundled(name):
    data = ss.datasets.load(name).to_numpy(dtype=float)
    return data[:, -1], data[:, :-1]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_machine("numba")
    print_table(
        f"Relative risk of select(), which is 1 for the empty model: {N} x {P}, {N_EFFECTS} equal "
        f"effects, SNR {SNR}, mean of {len(SEEDS)} draws. sparseLTS takes the least BIC of three "
        f"penalties, on the first {len(PEER_SEEDS)} draws.",
        [accuracy(name) for name in DESIGNS],
    )
    tables = {
        "Clean": draw(clean, SEEDS[0])[:2],
        "Scattered cells": draw(scattered_cells, SEEDS[0])[:2],
        "Concrete": bundled("concrete"),
        "White wine": bundled("wine_white"),
    }
    print_table(
        'Time with leverage="resist" over time without; the target is at most 3. The decision '
        "costs the same for every verb, so it counts for most beside one AL0 fit.",
        [cost(name, *data) for name, data in tables.items()],
    )
