"""The classifier on everyday tasks: rare classes, probabilities and variable selection."""

import io
import subprocess

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sparsesvr as ss
from benchmarks._measure import print_machine, print_table, verdict
from benchmarks.nhsvm_tuning import tuned_svc
from sparsesvr.experiments import classification_tasks

SEED = 0
NEW_ROWS = 20_000


def splits(y, X, seed, repeats=1):
    y, X = np.asarray(y), np.asarray(X, dtype=float)
    for repeat in range(repeats):
        for train, test in StratifiedKFold(5, shuffle=True, random_state=seed + repeat).split(X, y):
            yield y[train], X[train], y[test], X[test]


def logistic_draws(n, slopes, share, seed, draws):
    for draw in range(draws):
        rng = np.random.default_rng([seed, draw, n, round(100 * share)])
        X = rng.normal(size=(n + NEW_ROWS, len(slopes)))
        signal = X @ slopes
        intercept = brentq(lambda b, signal=signal: expit(b + signal).mean() - share, -50, 50)
        y = rng.random(len(X)) < expit(intercept + signal)
        yield y[:n], X[:n], y[n:], X[n:]


def tuned_logistic(X, y, scoring, costs, **options):
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000, **options))
    inner = StratifiedKFold(5, shuffle=True, random_state=0)
    grid = {"logisticregression__C": costs}
    return GridSearchCV(pipeline, grid, cv=inner, scoring=scoring).fit(X, y).best_estimator_


def islr_default():
    code = "write.csv(ISLR::Default, row.names = FALSE)"
    text = subprocess.run(["Rscript", "-e", code], capture_output=True, text=True, check=True)
    data = pd.read_csv(io.StringIO(text.stdout))
    return data.pop("default") == "Yes", data.assign(student=data["student"] == "Yes")


def by_share(n, shares, seed, draws):
    return {
        f"{share:.0%}, {signal} signal": logistic_draws(
            n, np.array([slope] * 3 + [0] * 2), share, seed, draws
        )
        for share in shares
        for signal, slope in {"no": 0.0, "weak": 0.4, "moderate": 0.8, "strong": 1.6}.items()
    }


def beside_the_constant(name, task):
    runs = []
    for y, X, actual, new in task:
        model, logistic = ss.ConeNHSVM(y, X), make_pipeline(StandardScaler(), LogisticRegression())
        predicted = {
            "Constant": False,
            "fit()": model.fit().predict(new),
            "select()": model.select().predict(new),
            "Logistic": logistic.fit(X, y).predict(new),
        }
        runs.append({k: 100 * np.mean(v != actual) for k, v in predicted.items()})
    errors = pd.DataFrame(runs)
    above = (errors["select()"] > errors["Constant"]).sum()
    return {"Task": name, **errors.mean(), "Above": f"{above} of {len(errors)}"}


def rare_classes(seed):
    tasks = {"ISLR::Default, 3.3%": splits(*islr_default(), seed)}
    tasks |= by_share(1000, (0.02, 0.05), seed, 10)
    rows = [beside_the_constant(*task) for task in tasks.items()]
    met = all(row["Above"].startswith("0 ") for row in rows)
    print_table(
        "Rare classes: the held-out error in per cent, over 5 folds of `Default`, or 10 draws of "
        "1,000 rows from a logistic model with 3 true columns of 5. *Above* counts the runs in "
        f"which `select()` did worse than the constant (aim, none: {verdict(met)}).",
        rows,
    )
    print_table(
        "Unequal classes in a small table: the same, over 30 draws of 120 rows.",
        [beside_the_constant(*task) for task in by_share(120, (0.12, 0.18, 0.3), seed, 30).items()],
    )


def brier_scores(seed):
    def peer(X, y, kernel):
        if kernel == "linear":
            return tuned_logistic(X, y, "neg_log_loss", np.logspace(-2, 2, 5))
        svc = tuned_svc(X, y, kernel).best_estimator_
        return CalibratedClassifierCV(svc, ensemble=False).fit(X, y)

    rows = []
    for name, task in classification_tasks().items():
        runs = []
        for y, X, actual, new in splits(*task, seed):
            runs.append(run := {})
            for kernel, peer_name in {"linear": "Logistic", "radial": "SVC"}.items():
                fits = ss.ConeNHSVM(y, X).select(kernel=kernel), peer(X, y, kernel)
                for label, fit in zip([f"Cone, {kernel}", peer_name], fits, strict=True):
                    run[label] = np.mean((fit.predict_proba(new)[:, 1] - (actual == 2)) ** 2)
        rows.append({"Set": name, **pd.DataFrame(runs).mean()})
    mean = pd.DataFrame(rows).mean(numeric_only=True)
    linear, radial = mean["Cone, linear"] / mean["Logistic"], mean["Cone, radial"] / mean["SVC"]
    print_table(
        "Probabilities: the Brier score of `select()` over 5 outer folds, beside ridge logistic "
        "regression tuned for log loss, and a tuned radial SVC with Platt's sigmoid. The mean is "
        f"{linear:.3f} times logistic regression's (aim, 1.05: {verdict(linear <= 1.05)}), and "
        f"{radial:.3f} times SVC's (aim, 1.05: {verdict(radial <= 1.05)}).",
        [*rows, {"Set": "mean", **mean}],
    )


def selection_tasks(seed, draws=10, repeats=2):
    y, X = classification_tasks()["wdbc"]
    noisy = np.hstack([X, np.random.default_rng(seed).normal(size=(len(X), 70))])
    return {
        "5 true of 100": logistic_draws(300, np.array([2.0] * 5 + [0] * 95), 0.5, seed, draws),
        "WDBC and 70 noise columns": splits(y, noisy, seed, repeats),
        "Ionosphere": splits(*classification_tasks()["ionosphere"], seed, repeats),
    }


def tuned_lasso(X, y):
    options = {"l1_ratio": 1, "solver": "liblinear", "random_state": 0}
    return tuned_logistic(X, y, "accuracy", np.logspace(-2, 1, 10), **options)


def selection(seed):
    rows = []
    for name, task in selection_tasks(seed).items():
        runs = []
        for y, X, actual, new in task:
            model, lasso = ss.ConeNHSVM(y, X), tuned_lasso(X, y)
            fits = {"Dense": model.select(), "AL0": model.select(penalty="al0"), "L1": lasso}
            run = {f"{k}, %": 100 * np.mean(fit.predict(new) == actual) for k, fit in fits.items()}
            sizes = len(fits["AL0"].selected), np.count_nonzero(lasso[-1].coef_)
            runs.append(run | dict(zip(["AL0, variables", "L1, variables"], sizes, strict=True)))
        mean = pd.DataFrame(runs).mean()
        met = mean["AL0, %"] >= mean["L1, %"] - 1 and mean["AL0, variables"] < mean["L1, variables"]
        rows.append({"Task": name, **mean, "Aim": verdict(met)})
    print_table(
        "Variable selection: the held-out accuracy of `select()`, without and with "
        '`penalty="al0"`, beside cross-validated L1 logistic regression, over 10 draws of 300 rows '
        "or 2 repeats of 5 folds. The aim is to be within one point of it with fewer variables.",
        rows,
    )


def main():
    print_machine("scikit-learn")
    print("The defaults were settled on other draws, and on other splits of these same sets.\n")
    for study in (rare_classes, brier_scores, selection):
        study(SEED)


if __name__ == "__main__":
    main()
