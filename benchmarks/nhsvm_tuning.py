"""The tuned cone model beside tuned SVC, by nested cross-validation on the paper's six sets."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import sparsesvr as ss
from benchmarks._measure import print_machine, print_table, timed, verdict
from sparsesvr.experiments import classification_tasks

OUTER = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)


def tuned_cone(X, y, kernel):
    return ss.ConeNHSVM(y, X).select(kernel=kernel)


def tuned_svc(X, y, kernel):
    grid = {"svc__C": [0.001, 0.01, 0.1, 1, 10]}
    if kernel == "radial":
        grid = {"svc__C": [0.1, 1, 10, 100], "svc__gamma": np.array([1 / 8, 1 / 2, 2]) / X.shape[1]}
    svc = make_pipeline(StandardScaler(), SVC(kernel="rbf" if kernel == "radial" else kernel))
    return GridSearchCV(svc, grid, cv=StratifiedKFold(5, shuffle=True, random_state=0)).fit(X, y)


def nested(y, X, kernel):
    X, y, runs = X.to_numpy(dtype=float), y.to_numpy(), []
    for train, test in OUTER.split(X, y):
        runs.append(run := {})
        for method, tune in {"Cone": tuned_cone, "SVC": tuned_svc}.items():
            run[f"{method}, s"], fit = timed(partial(tune, X[train], y[train], kernel), 0)
            run[f"{method}, %"] = 100 * np.mean(fit.predict(X[test]) == y[test])
    return pd.DataFrame(runs).mean()[["Cone, %", "SVC, %", "Cone, s", "SVC, s"]]


def main():
    print_machine("scikit-learn")
    print(
        "Held-out accuracy and CPU seconds of one tuning, over 3 repeats of 5 outer folds, with 5 "
        "inner folds. The cone model runs `select()` with its default grid, which was settled on "
        "other splits of these same sets. SVC runs `GridSearchCV` over 5 costs, or 4 costs and "
        "the same 3 values of gamma.\n"
    )
    for kernel in ("linear", "radial"):
        table = pd.DataFrame(
            {n: nested(*task, kernel) for n, task in classification_tasks().items()}
        ).T
        table.loc["mean"] = mean = table.mean()
        lead, ratio = mean["Cone, %"] - mean["SVC, %"], mean["Cone, s"] / mean["SVC, s"]
        print_table(
            f"The {kernel} kernel. The mean accuracy differs from SVC's by {lead:+.2f} points "
            f"(aim, -0.5 or more: {verdict(lead >= -0.5)}), in {ratio:.2f} times its tuning time "
            f"(aim, less: {verdict(ratio < 1)}).",
            table.reset_index(names="Set").to_dict("records"),
        )


if __name__ == "__main__":
    main()
