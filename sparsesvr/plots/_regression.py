"""Coefficients, residuals and selection frequencies of a regression."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from sparsesvr import _checks
from sparsesvr._models.regression.average import FittedAverage, inclusion_by_choice
from sparsesvr._models.regression.path import RegressionPath
from sparsesvr._models.regression.results import RegressionResults, TubeResults
from sparsesvr._models.results import fit_of
from sparsesvr.plots import _canvas
from sparsesvr.plots._canvas import GREY, GUIDE, LITERAL, Entry, shortened

# As many as matplotlib has distinct colours, less its grey.
_COLOURS = ("C0", "C1", "C2", "C3", "C4", "C5", "C6", "C8", "C9")
_FITS = "a regression's fit() or select()"


def path(path: RegressionPath, ax: Axes | None = None) -> Axes:
    """Draw the standardised coefficients along a path, and where BIC and EBIC are least.

    The nine variables that matter most in the EBIC fit, or else enter first, are named.

    Parameters
    ----------
    path : RegressionPath
        What ``fit_path`` returns. Of several values of ``c``, the one that EBIC picks is drawn.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    _canvas.require("path", path, RegressionPath, "fit_path()")
    table, best = path.table, path.position("ebic")
    parameter = label = table.columns[0]
    if "c" in table:
        table = table[table["c"] == table["c"][best]]
        label = f"{parameter}, at c = {table['c'][best]:g}"
    slopes = path.scaled_params.iloc[table.index, 1:]

    ax = _canvas.labelled_axes(ax, label, _coefficient_label(path))
    ax.set_xscale("log")
    importance = [np.count_nonzero(slopes, axis=0), slopes.abs().loc[best]]
    entries = _traces(ax, slopes.set_axis(table[parameter]), np.lexsort(importance)[::-1].tolist())
    for criterion, dashes in {"ebic": "--", "bic": ":"}.items():
        if (row := path.position(criterion)) in table.index:
            line = ax.axvline(table[parameter][row], linestyle=dashes, **GUIDE)
            entries.append((line, f"Least {criterion.upper()}"))
    _canvas.count_on_top(ax, table.set_index(parameter)["n_selected"])
    _canvas.legend(ax, entries, beside=True)
    return ax


def history(fit: RegressionResults, ax: Axes | None = None) -> Axes:
    """Draw the standardised coefficients through the reweighting, as the weak ones fall to 0.

    Parameters
    ----------
    fit : RegressionResults
        Its nine largest, or else longest-lasting, coefficients are named.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    _canvas.require("fit", fit, RegressionResults, "a sparse regression's fit() or select()")
    slopes = fit.scaled_params_history.iloc[:, 1:]
    ax = _canvas.labelled_axes(ax, "Iteration", _coefficient_label(fit))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    importance = [slopes.abs().sum(), fit.scaled_params.abs().iloc[1:]]
    entries = _traces(ax, slopes, np.lexsort(importance)[::-1].tolist())
    _canvas.count_on_top(ax, fit.history["n_selected"])
    if entries:
        _canvas.legend(ax, entries, beside=True)
    return ax


def residuals(fit: TubeResults[Any], ax: Axes | None = None) -> Axes:
    """Draw the residuals against the fitted values, with the tube and the support vectors.

    Parameters
    ----------
    fit : RegressionResults or KernelSVRResults
        Rows of weight 0 are left out.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    _canvas.require("fit", fit, TubeResults, _FITS)
    sample = fit_of(fit).sample
    points = np.column_stack([fit.fittedvalues, fit.resid])[sample.weights > 0]
    ax = _canvas.labelled_axes(ax, f"Fitted {shortened(sample.design.y.name)}", "Residual")
    ax.axhline(0, zorder=3, **GUIDE)
    if fit.tube == 0:
        _canvas.scatter(ax, points, fit.nobs, "C0")
        return ax
    inside = ~np.isin(np.flatnonzero(sample.weights), fit_of(fit).support_vectors)
    tube = ax.axhspan(-fit.tube, fit.tube, color="C1", alpha=0.25, linewidth=0)
    entries: list[Entry] = [
        (_canvas.scatter(ax, points[rows], fit.nobs, colour), f"{name} ({rows.sum():,})")
        for name, rows, colour in [("Support vectors", ~inside, "C0"), ("Other rows", inside, "C1")]
    ]
    _canvas.legend(ax, [*entries, (tube, f"Tube, ±{fit.tube:.3g}")])
    return ax


def stability(frequencies: pd.Series, ax: Axes | None = None, *, top: int = 20) -> Axes:
    """Draw how often each variable was selected, the most frequent first.

    Parameters
    ----------
    frequencies : Series
        What a model's ``stability`` returns.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.
    top : int, default 20
        The most variables to show.

    Returns
    -------
    matplotlib.axes.Axes
    """
    _canvas.require("frequencies", frequencies, pd.Series, "stability()")
    if frequencies.dtype.kind not in "fiu" or not frequencies.between(0, 1).all():
        raise ValueError("frequencies must be shares from 0 to 1, as stability() returns them.")
    return _bars(frequencies, "Selection frequency", ax, top)


def inclusion(average: FittedAverage, ax: Axes | None = None, *, top: int = 20) -> Axes:
    """Draw the probability that each variable belongs, the most probable first.

    Columns that ``discoveries`` counts once, as under ``group_factors``, share a bar.

    Parameters
    ----------
    average : AverageResults or FittedAverage
        What a model's ``average`` returns, or :func:`sparsesvr.load` of it.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.
    top : int, default 20
        The most variables to show.

    Returns
    -------
    matplotlib.axes.Axes
    """
    _canvas.require("average", average, FittedAverage, "average()")
    ax = _bars(inclusion_by_choice(average), "Inclusion probability", ax, top)
    ax.axvline(0.5, linestyle=":", **GUIDE)
    return ax


def _bars(shares: pd.Series, label: str, ax: Axes | None, top: int) -> Axes:
    shown = shares.sort_values(ascending=False, kind="stable").head(_checks.whole("top", top))
    some = f"Top {len(shown):,} of {len(shares):,} variables"
    ax = _canvas.labelled_axes(ax, label, some if len(shown) < len(shares) else "Variable")
    places = range(len(shown))
    ax.barh(places, shown, color="C0")
    ax.set_yticks(places, [shortened(name, shares.index) for name in shown.index], **LITERAL)
    ax.set(xlim=(0, 1), ylim=(max(len(shown), 1) - 0.4, -0.6), axisbelow=True)
    ax.grid(axis="x", color="0.9")
    return ax


def _coefficient_label(fit: RegressionPath | RegressionResults) -> str:
    """Nothing is standardised under ``scale=False``, or if every predictor is a factor."""
    raw, scaled = (params.to_numpy().T[1:] for params in (fit.params, fit.scaled_params))
    unscaled = raw.any() and np.allclose(raw, scaled, atol=0)
    return "Coefficient" if unscaled else "Standardised coefficient"


def _traces(ax: Axes, slopes: pd.DataFrame, ranking: Sequence[int]) -> list[Entry]:
    """A line for each column that ever leaves 0: the leading ones in colour, the rest in grey."""
    slopes = slopes.iloc[:, list(ranking)]
    slopes = slopes.loc[:, slopes.any()]
    x, marker = slopes.index.to_numpy(dtype=float), "o" if len(slopes) == 1 else ""
    ax.plot(x, np.zeros(len(x)), zorder=1, **GUIDE)
    entries: list[Entry] = [
        (ax.plot(x, trace, color=colour, marker=marker, zorder=3)[0], shortened(name, slopes))
        for colour, (name, trace) in zip(_COLOURS, slopes.items(), strict=False)
    ]
    if (rest := slopes.iloc[:, len(entries) :].to_numpy()).size:
        # One line, broken by NaN, draws thousands of variables as fast as one.
        xs = np.tile(np.append(x, np.nan), rest.shape[1])
        ys = np.vstack([rest, np.full(rest.shape[1], np.nan)]).ravel(order="F")
        line = ax.plot(xs, ys, color=GREY, linewidth=0.7, marker=marker)[0]
        entries.append((line, f"{rest.shape[1]:,} more"))
    return entries
