"""The tables of the cone NHSVM paper, run again under its parameters.

The paper leaves three things open. Here the predictors are standardised inside each fold, theta is
1, and the larger class is the first, positive one. Its sigma is taken as the radial ``gamma``.
"""

import time
import tomllib
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from sparsesvr import _checks, datasets, metrics
from sparsesvr._arrays import Mask, Matrix
from sparsesvr._exceptions import LeverageWarning
from sparsesvr._models.classification.cone import ConeNHSVM, ConeNHSVMResults
from sparsesvr._models.results import fit_of
from sparsesvr._tuning.folds import random_folds
from sparsesvr._tuning.parallel import one_blas_thread
from sparsesvr.experiments._interior_point import interior_point

SETS = ("australian", "musk", "heart", "ionosphere", "seeds", "wdbc")
_TIME_TABLE = {"linear": 2, "radial": 6}
_MEASURES: dict[str, Callable[..., float]] = {
    "accuracy": metrics.accuracy,
    "balanced accuracy": metrics.balanced_accuracy,
    "G-mean": metrics.g_mean,
    "F-measure": partial(metrics.f_measure, positive=1),
}


def printed_classification(table: int) -> pd.DataFrame:
    """One of the cone NHSVM paper's Tables 1 to 10. These figures are the paper's, not ours."""
    text = (files("sparsesvr.experiments") / "data" / "cone_nhsvm_paper.toml").read_text("utf-8")
    tables = tomllib.loads(text)
    rows = tables[_checks.choice("table", str(_checks.whole("table", table)), tables)]
    columns = rows.pop("columns")
    return pd.DataFrame.from_dict(rows, "index", columns=columns)


def classification_tasks() -> dict[str, tuple[pd.Series, pd.DataFrame]]:
    """The paper's six two-class tasks, less those that ``datasets.download`` has yet to fetch.

    Returns
    -------
    dict
        For each name, ``(y, X)``. The larger class is 1 and the smaller 2; for seeds the smaller
        is the first variety, against the other two.
    """
    available, tasks = datasets.catalogue()["available"], {}
    for name in (name for name in SETS if available[name]):
        data = datasets.load(name)
        y = data.iloc[:, -1]
        smaller = y == (1 if name == "seeds" else y.value_counts().idxmin())
        tasks[name] = 1 + smaller, data.iloc[:, :-1]
    return tasks


def classification_scores(
    kernel: str = "linear", *, rule: str = "nearest", repeats: int = 5, seed: int = 0
) -> pd.DataFrame:
    """Tables 3 to 5 (linear) or 7 to 9 (radial): repeated stratified 10-fold cross-validation.

    Returns
    -------
    DataFrame
        For each set, the ``max``, ``min`` and ``mean`` over the repeats of accuracy, balanced
        accuracy, G-mean and F-measure. Each repeat pools the predictions of its ten folds.
    """
    rows = {}
    for name, (y, X) in classification_tasks().items():
        fit = partial(_fit, **classification_options(name, kernel), rule=rule)
        runs = [_held_out(fit, y, X, seed + r) for r in range(_checks.whole("repeats", repeats))]
        scores = pd.DataFrame({m: [f(y, run) for run in runs] for m, f in _MEASURES.items()})
        rows[name] = scores.agg(["max", "min", "mean"]).unstack()
    return pd.DataFrame(rows).T


def classification_solvers(kernel: str = "linear", *, seed: int = 0) -> pd.DataFrame:
    """Tables 2 and 6: both forms of DNPC beside Clarabel, which needs cvxpy, on one split.

    Returns
    -------
    DataFrame
        For each set and solver, the CPU ``seconds`` on one thread to fit nine tenths of the rows,
        the ``objective``, and the ``accuracy`` of the nearest-plane rule on the other tenth. DNPC's
        time is that of a whole fit, and Clarabel's that of the solver alone.
    """
    rows = {}
    for name, (y, X) in classification_tasks().items():
        test, options = next(_folds(y, seed)), classification_options(name, kernel)
        model, new = ConeNHSVM(y[~test], X[~test]), X[test].to_numpy(dtype=float)
        with one_blas_thread(), _far_cells_accepted():
            for solver in ("dnpc", "dnpc-plain"):
                start = time.process_time()
                fit = model.fit(**options, rule="nearest", solver=solver)
                seconds = time.process_time() - start
                rows[name, solver] = seconds, fit.objective, np.mean(fit.predict(new) == y[test])
            found = interior_point(*class_features(fit), options["eta"], options["theta"])
        boundary = fit_of(fit).predictor.boundaries[0]._replace(planes=found.planes)
        predicted = 2 - (boundary.margins(new, "nearest") > 0)
        rows[name, "Clarabel"] = found.seconds, found.objective, np.mean(predicted == y[test])
    table = pd.DataFrame(rows, ["seconds", "objective", "accuracy"]).T
    return table.rename_axis(["set", "solver"])


def classification_baselines(*, seed: int = 0) -> pd.DataFrame:
    """Table 10: accuracy on one 10-fold split, beside scikit-learn's naive Bayes and SVC.

    SVC has its default parameters, and the cone model has the paper's parameters and rule.
    """
    from sklearn.naive_bayes import GaussianNB
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    def peer(estimator: Any) -> Callable[..., Any]:
        return lambda y, X: make_pipeline(StandardScaler(), estimator).fit(X, y)

    rows = {}
    for name, (y, X) in classification_tasks().items():
        methods: dict[str, Callable[..., Any]] = {
            "naive Bayes": peer(GaussianNB()),
            "linear": partial(_fit, **classification_options(name, "linear"), rule="nearest"),
            "kernel": partial(_fit, **classification_options(name, "radial"), rule="nearest"),
            "linear SVC": peer(SVC(kernel="linear")),
            "radial SVC": peer(SVC(kernel="rbf")),
        }
        rows[name] = {m: metrics.accuracy(y, _held_out(f, y, X, seed)) for m, f in methods.items()}
    return pd.DataFrame(rows).T


def classification_options(name: str, kernel: str) -> dict[str, Any]:
    """The options of ``ConeNHSVM.fit`` that stand for the paper's choice for one set."""
    table = printed_classification(_TIME_TABLE[_checks.choice("kernel", kernel, _TIME_TABLE)]).T
    row = table[_checks.choice("name", name, table.columns)]
    eta = row["eta1"], row["eta2"]
    return {"eta": eta, "theta": 1.0, "kernel": kernel, "gamma": row.get("sigma")}


def class_features(fit: ConeNHSVMResults) -> tuple[Matrix, Matrix]:
    """The paper's A and B for a fit to two classes: their standardised rows, or kernel rows."""
    sample, basis = fit_of(fit).sample, fit_of(fit).predictor.boundaries[0].basis
    first, second = (basis(sample.design.X[rows])[:, 1:] for rows in sample.members)
    return first, second


def _fit(y: object, X: object, **options: Any) -> ConeNHSVMResults:
    with _far_cells_accepted():
        return ConeNHSVM(y, X).fit(**options)


def _far_cells_accepted() -> AbstractContextManager[object]:
    # Musk has a few, which the paper takes as they are.
    return warnings.catch_warnings(action="ignore", category=LeverageWarning)


def _folds(y: pd.Series, seed: int) -> Iterator[Mask]:
    ids = random_folds(10, seed, np.ones(len(y)), y.to_numpy())
    return (ids == fold for fold in range(10))


def _held_out(fit: Callable[..., Any], y: pd.Series, X: pd.DataFrame, seed: int) -> pd.Series:
    """Each row's class as predicted from the other nine folds."""
    labels, rows, predicted = y.to_numpy(), X.to_numpy(dtype=float), y.copy()
    for test in _folds(y, seed):
        predicted[test] = fit(labels[~test], rows[~test]).predict(rows[test])
    return predicted
