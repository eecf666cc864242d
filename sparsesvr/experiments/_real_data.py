"""Tables 2 to 4 of the adaptive L0 paper: the correct fits, and the recipe for the printed rows."""

import warnings
from functools import partial

import numpy as np
import pandas as pd

from sparsesvr import EmptyModelWarning, KernelSVR, RegressionResults, SparseSVR, _checks, datasets
from sparsesvr._tuning.folds import mean_and_standard_error, random_folds

_METHODS = {
    "SVR": partial(SparseSVR.fit, penalty="none"),
    "SVR-AL0": partial(SparseSVR.fit, penalty="al0"),
    **{
        f"SVR-AAL0 (c={c:g})": partial(SparseSVR.fit, penalty="aal0", c=c)
        for c in (0.1, 1, 10, 100)
    },
    "select()": partial(SparseSVR.select),
}


def coefficient_table(name: str) -> pd.DataFrame:
    """Fit the methods of Tables 2 to 4, at the defaults of ``fit``, and a tuned model.

    Parameters
    ----------
    name : {"concrete", "wine_red", "wine_white", "power_plant"}
        The data set.

    Returns
    -------
    DataFrame
        Standardised slopes, with a row for each variable and a column for each method.
    """
    fits = _fit_all(_load(name))
    return pd.DataFrame({method: fit.scaled_params.iloc[1:] for method, fit in fits.items()})


def held_out_table(name: str, folds: int = 10, *, seed: int = 0) -> pd.DataFrame:
    """Cross-validate the methods of :func:`coefficient_table`, tuning inside each fold.

    Parameters
    ----------
    name : {"concrete", "wine_red", "wine_white", "power_plant"}
        The data set.
    folds : int, default 10
        The number of random folds, which all the methods share.
    seed : int, default 0
        Fixes the folds.

    Returns
    -------
    DataFrame
        For each method, the mean ``n_selected`` over the folds, the held-out mean absolute error
        ``mae`` with its standard error ``mae_se``, and ``rmse``, in the response's units.
    """
    data = _load(name)
    ids = random_folds(folds, seed, np.ones(len(data)))
    scores = []
    for fold in range(ids.max() + 1):
        fits, test = _fit_all(data[ids != fold]).values(), data[ids == fold]
        errors = np.abs([test.iloc[:, -1] - fit.predict(test) for fit in fits])
        sizes = [len(fit.selected) for fit in fits]
        scores.append([sizes, errors.mean(axis=1), (errors**2).mean(axis=1)])
    fold_sizes = np.bincount(ids).astype(float)
    (size, mae, mse), (_, mae_se, _) = mean_and_standard_error(np.array(scores), fold_sizes)
    columns = {"n_selected": size, "mae": mae, "mae_se": mae_se, "rmse": np.sqrt(mse)}
    return pd.DataFrame(columns, pd.Index(list(_METHODS), name="method"))


def radial_recipe(name: str) -> pd.Series:
    """Compute the numbers that Tables 2 to 4 print as "SVR". They are not linear slopes.

    The recipe fits e1071's default model, whose kernel is radial, multiplies its dual
    coefficients into the raw predictors, and scales the result to unit length.

    Parameters
    ----------
    name : {"concrete", "wine_red", "wine_white", "power_plant"}
        The data set.

    Returns
    -------
    Series
        One number for each predictor.
    """
    data = _load(name)
    X = data.iloc[:, :-1]
    fit = KernelSVR(data.iloc[:, -1], X).fit()
    direction = fit.params.to_numpy()[1:] @ X.loc[fit.support_vectors].to_numpy()
    return pd.Series(direction / np.linalg.norm(direction), X.columns, name="recipe")


def _load(name: str) -> pd.DataFrame:
    sets = datasets.catalogue().query("task == 'regression'").index.tolist()
    return datasets.load(_checks.choice("name", name, sets))


def _fit_all(data: pd.DataFrame) -> dict[str, RegressionResults]:
    model = SparseSVR(data.iloc[:, -1], data.iloc[:, :-1])
    with warnings.catch_warnings(action="ignore", category=EmptyModelWarning):
        return {method: fit(model) for method, fit in _METHODS.items()}
