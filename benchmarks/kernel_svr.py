"""KernelSVR beside e1071 and scikit-learn: agreement, time and memory. It takes a few minutes."""

import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
from sklearn.svm import SVR

import sparsesvr as ss
from benchmarks._measure import print_machine, print_table, timed, verdict
from sparsesvr._arrays import Vector

AGREEMENT, SPEED, MEGABYTES = 1e-4, 1.5, 500
SETS = ("concrete", "wine_red", "wine_white", "power_plant")
LARGE = SETS[2:]
# The cost, and gamma times the number of columns: the defaults, and a fit that tuning might choose.
SETTINGS = ((1, 1), (16, 2))
ROUNDS = 3

E1071 = [
    "given <- as.numeric(commandArgs(TRUE))",
    "data <- as.matrix(read.csv(file('stdin')))",
    "x <- data[, -ncol(data)]; y <- data[, ncol(data)]; svm <- e1071::svm",
    "seconds <- system.time(model <- svm(x, y, cost = given[1], gamma = given[2], "
    "tolerance = given[3], scale = FALSE, fitted = FALSE, cachesize = 200))",
    "cat(sum(seconds[1:2]), format(predict(model, x[seq(1, nrow(x), 10), ]), digits = 15))",
]
PEAK = """
import sys, sparsesvr as ss
data = ss.datasets.load(sys.argv[1])
ss.KernelSVR(data.iloc[:, -1], data.iloc[:, :-1]).fit(float(sys.argv[2]), gamma=float(sys.argv[3]))
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def standardised(name: str) -> pd.DataFrame:
    data = ss.datasets.load(name)
    return (data - data.mean()) / data.std()


def e1071(data: pd.DataFrame, cost: float, gamma: float, tol: float) -> tuple[float, Vector]:
    """CPU seconds to fit, and the predictions at every tenth row."""
    command = ["Rscript", "-e", "; ".join(E1071), str(cost), str(gamma), str(tol)]
    ran = subprocess.run(
        command, input=data.to_csv(index=False), capture_output=True, text=True, check=True
    )
    seconds, *predicted = map(float, ran.stdout.split())
    return seconds, np.array(predicted)


def sklearn(data: pd.DataFrame, cost: float, gamma: float, tol: float) -> tuple[float, Vector]:
    X, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    seconds, fit = timed(partial(SVR(C=cost, gamma=gamma, tol=tol).fit, X, y), budget=0)
    return seconds, fit.predict(X[::10])


def ours(data: pd.DataFrame, cost: float, gamma: float) -> tuple[float, Vector]:
    X, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    seconds, fit = timed(lambda: ss.KernelSVR(y, X).fit(cost, gamma=gamma), budget=0)
    return seconds, np.asarray(fit.predict(X[::10]))


def agreement(name: str) -> dict[str, object]:
    data = standardised(name)
    gamma = 1 / (data.shape[1] - 1)
    difference = np.abs(ours(data, 1, gamma)[1] - e1071(data, 1, gamma, 1e-8)[1]).max()
    return {
        "Data": name,
        "Largest difference": f"{difference:.1e}",
        "Target, 1e-4": verdict(difference <= AGREEMENT),
    }


def speed(name: str, cost: float, multiple: float) -> dict[str, object]:
    data = standardised(name)
    gamma = multiple / (data.shape[1] - 1)
    sides = ours, partial(e1071, tol=1e-3), partial(sklearn, tol=1e-3)
    runs = [[side(data, cost, gamma) for side in sides] for _ in range(ROUNDS)]
    own, in_r, in_sklearn = np.median([[seconds for seconds, _ in run] for run in runs], axis=0)
    exact, *rough = (predicted for _, predicted in runs[0])
    command = [sys.executable, "-c", PEAK, name, str(cost), str(gamma)]
    peak = int(subprocess.check_output(command)) * 1024 / 1e6
    return {
        "Data": name,
        "Cost, gamma": f"{cost}, {gamma:.3g}",
        "Seconds": float(own),
        "e1071 / ours": float(in_r / own),
        "scikit-learn / ours": float(in_sklearn / own),
        "Their error": f"{np.abs(np.array(rough) - exact).max():.0e}",
        "Peak MB": peak,
        "Target, 1.5 in 500 MB": verdict(
            min(in_r, in_sklearn) >= SPEED * own and peak <= MEGABYTES
        ),
    }


def main() -> None:
    print_machine("numba", "scikit-learn")
    print_table(
        "Predictions at every tenth row beside e1071's at a tolerance of 1e-8, with the default "
        "options, in standard deviations of the response:",
        [agreement(name) for name in SETS],
    )
    print_table(
        f"CPU time of one fit, the median of {ROUNDS} alternating runs. Ours is solved to a gap of "
        "1e-8. The peers have a cache of 200 MB and stop at their default tolerance, which leaves "
        "the error shown, in standard deviations; equal accuracy could only take them longer. The "
        "peak is that of a whole Python process on Linux:",
        [speed(name, *setting) for setting in SETTINGS for name in LARGE],
    )


if __name__ == "__main__":
    main()
