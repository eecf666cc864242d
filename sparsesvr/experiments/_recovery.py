"""How well methods recover the true variables of simulated data."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsesvr import (
    AverageResults,
    EmptyModelWarning,
    RegressionResults,
    SparseOLS,
    SparseSVR,
    _checks,
    datasets,
)
from sparsesvr._arrays import Mask
from sparsesvr._exceptions import warn
from sparsesvr._tuning import parallel

Selector = Callable[[pd.Series, pd.DataFrame], RegressionResults | AverageResults | ArrayLike]

_SIZES = [("I", 20), ("II", 24), *(("III", p) for p in (100, 250, 500, 1000, 2500))]
_MEASURES = ["true_positives", "true_negatives", "f1", "n_selected"]


def recovery(
    designs: Sequence[Mapping[str, Any]],
    methods: Mapping[str, Selector],
    replications: int,
    *,
    seed: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Run methods of selection on the same simulated draws, and score what they select.

    Parameters
    ----------
    designs : sequence of dict
        Keywords of :func:`sparsesvr.datasets.simulate`, the same ones in each.
    methods : dict
        For each name, a function of ``y`` and ``X`` that returns a sparse fit or an average of
        this package, or one slope for each column, 0 or NaN if it is dropped. Slopes that have the
        columns' names are matched by them.
    replications : int
        The number of draws from each design, at least 2.
    seed : int, default 0
        Fixes the draws. A longer run begins with the draws of a shorter one.
    n_jobs : int, optional
        The number of joblib workers, or -1 for every core. It does not affect the result.

    Returns
    -------
    DataFrame
        One row for each design and method. ``true_positives`` is the share of true variables
        selected and ``true_negatives`` the share of the others dropped. These, ``f1`` and
        ``n_selected`` are means, each with its Monte Carlo standard error (``f1_se``, ...).
        ``warned`` counts the fits that gave a warning, other than of an empty model.
    """
    if not designs or not methods or any(design.keys() != designs[0].keys() for design in designs):
        raise ValueError("Give at least one method and one design, with the same keys in each.")
    if "seed" in designs[0]:
        warn("A design's seed is ignored. Give the one seed of all the draws as seed=.")
        designs = [{key: design[key] for key in design if key != "seed"} for design in designs]
    sequence = np.random.SeedSequence(_checks.whole("seed", seed, minimum=0))
    seeds = sequence.generate_state(_checks.whole("replications", replications, minimum=2))
    draws = [{**design, "seed": int(seed)} for design, seed in product(designs, seeds)]
    runs = parallel.run(partial(_score_all, methods), draws, n_jobs, "Draws")
    scores = pd.DataFrame([row for rows in runs for row in rows])
    cells = scores.groupby([*designs[0], "method"], sort=False, dropna=False)
    table = cells[_MEASURES].mean().join(cells[_MEASURES].sem().add_suffix("_se"))
    return table.assign(warned=cells["warned"].sum())


def simulation_table(
    replications: int = 500, *, seed: int = 0, n_jobs: int | None = None
) -> pd.DataFrame:
    """Run Table 1 of the adaptive L0 paper, with p up to 2,500 and a tuned fit beside its three.

    The paper states no cost, epsilon or lambda, so its three methods run at the defaults of
    ``fit``, on the data as drawn. "select()" is :meth:`sparsesvr.SparseSVR.select`.

    Parameters
    ----------
    replications : int, default 500
        The number of draws for each row; the paper's is the default.
    seed, n_jobs
        As for :func:`recovery`.

    Returns
    -------
    DataFrame
        As from :func:`recovery`, indexed by model, p, rho and method.
    """
    designs = [{"model": m, "p": p, "rho": rho} for m, p in _SIZES for rho in (0.0, 0.5, 0.8)]
    methods: dict[str, Selector] = {
        "SVR-AL0": lambda y, X: SparseSVR(y, X, scale=False).fit(),
        "SVR-AAL0": lambda y, X: SparseSVR(y, X, scale=False).fit(penalty="aal0"),
        "OLS-AL0": lambda y, X: SparseOLS(y, X, scale=False).fit(),
        "select()": lambda y, X: SparseSVR(y, X).select(),
    }
    return recovery(designs, methods, replications, seed=seed, n_jobs=n_jobs)


def _score_all(methods: Mapping[str, Selector], draw: dict[str, Any]) -> list[dict[str, Any]]:
    data = datasets.simulate(**draw)
    return [draw | {"method": name} | _score(method, data) for name, method in methods.items()]


def _score(method: Selector, data: datasets.Simulation) -> dict[str, float]:
    with warnings.catch_warnings(record=True, action="always") as raised:
        warnings.simplefilter("ignore", EmptyModelWarning)
        fit = method(data.y, data.X)
    selected, true = _selected(fit, data.X.columns), data.params.to_numpy() != 0
    return {
        "true_positives": selected[true].mean(),
        "true_negatives": (~selected[~true]).mean() if not true.all() else np.nan,
        "f1": 2 * (selected & true).sum() / (selected.sum() + true.sum()),
        "n_selected": selected.sum(),
        "warned": bool(raised),
    }


def _selected(fit: Any, names: pd.Index) -> Mask:
    """The columns that a method's answer keeps."""
    if isinstance(fit, RegressionResults | AverageResults):
        fit = fit.params.iloc[1:].index.to_series().isin(fit.selected)
    if (shape := np.shape(fit)) != names.shape:
        raise ValueError(f"A method must return a fit or {len(names)} slopes, not {shape}.")
    if isinstance(fit, pd.Series) and set(fit.index) == set(names):
        fit = fit[names]
    return np.abs(np.asarray(fit, dtype=float)) > 0
