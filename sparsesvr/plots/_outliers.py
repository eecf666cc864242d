"""A regression's odd rows."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator
from scipy.special import ndtri

from sparsesvr import _checks
from sparsesvr._arrays import Matrix, Vector
from sparsesvr._models.regression.outliers import KINDS, RESIDUAL_LIMIT
from sparsesvr._models.regression.results import NumericResults
from sparsesvr._models.results import fit_of
from sparsesvr._solvers.medians import median
from sparsesvr.plots import _canvas
from sparsesvr.plots._canvas import GUIDE, LITERAL, Entry, shortened

_FITS = "a regression's fit(), select() or average()"
_STYLES = [("0.6", "o"), ("C1", "^"), ("C0", "s"), ("C3", "D")]
_RESIDUAL = "Residual, in robust standard deviations"
# Beyond this an axis is logarithmic, so that one gross row does not squash the rest.
_LINEAR_UP_TO = 10
_TICKS = (-200, -100, -50, -20, -10, -5, 0, 5, 10, 20, 50, 100, 200)


def outlier_map(fit: NumericResults[Any], ax: Axes | None = None, *, top: int = 5) -> Axes:
    """Draw each row's residual against its distance in the predictors, as ``outliers`` gives them.

    Parameters
    ----------
    fit : RegressionResults, AverageResults or KernelSVRResults
        Rows that it set aside are drawn too.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.
    top : int, default 5
        How many of the worst rows to label.

    Returns
    -------
    matplotlib.axes.Axes
    """
    _canvas.require("fit", fit, NumericResults, _FITS)
    table, top = fit.outliers(), _checks.whole("top", top, minimum=0)
    points = table[["distance", "residual"]].to_numpy()
    ax = _canvas.labelled_axes(ax, "Distance in the predictors (far beyond 1)", _RESIDUAL)
    entries: list[Entry] = []
    for kind, style in zip(KINDS, _STYLES, strict=True):
        if (rows := (table["kind"] == kind).to_numpy()).any():
            dots = _canvas.scatter(ax, points[rows], len(table), *style)
            entries.append((dots, f"{kind.capitalize()} ({rows.sum():,})"))
    ax.axvline(1, linestyle=":", **GUIDE)
    for limit in (-RESIDUAL_LIMIT, RESIDUAL_LIMIT):
        ax.axhline(limit, linestyle=":", **GUIDE)
    beyond = np.abs(points) / [1, RESIDUAL_LIMIT]
    _label_worst(ax, points, table.index, np.linalg.norm(beyond * (beyond > 1), axis=1), top)
    _canvas.legend(ax, entries)
    return ax


def qq(fit: NumericResults[Any], ax: Axes | None = None, *, top: int = 5) -> Axes:
    """Draw the residuals against the quantiles of a normal distribution.

    Normal errors follow the line; heavy tails and outliers bend away from it. A row takes up
    as many of the quantiles as its weight.

    Parameters
    ----------
    fit, ax, top
        As for :func:`outlier_map`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    _canvas.require("fit", fit, NumericResults, _FITS)
    weights, top = fit_of(fit).sample.design.weights, _checks.whole("top", top, minimum=0)
    table = fit.outliers().assign(weight=weights[weights > 0]).sort_values("residual")
    residuals, weights = table["residual"].to_numpy(), table["weight"].to_numpy()
    quantiles = ndtri((weights.cumsum() - weights / 2) / weights.sum())
    points = np.column_stack([quantiles, residuals])
    ax = _canvas.labelled_axes(ax, "Normal quantile", _RESIDUAL)
    _canvas.scatter(ax, points, len(points), "C0")
    ax.plot(quantiles, quantiles + median(residuals, weights), **GUIDE)
    size = np.abs(points[:, 1])
    _label_worst(ax, points, table.index, size * (size > RESIDUAL_LIMIT), top)
    return ax


def _label_worst(ax: Axes, points: Matrix, labels: pd.Index, badness: Vector, top: int) -> None:
    """Name the worst rows, on axes with room for them. Labels that would overlap are joined."""
    scales = [(ax.set_xscale, ax.xaxis), (ax.set_yscale, ax.yaxis)]
    for (set_scale, axis), values in zip(scales, points.T, strict=True):
        if (largest := np.abs(values).max()) > 3 * _LINEAR_UP_TO:
            set_scale("symlog", linthresh=_LINEAR_UP_TO, linscale=2)
            if largest < 30 * _LINEAR_UP_TO:
                axis.set_major_locator(FixedLocator(_TICKS))
            axis.label.set_text(f"{axis.get_label_text()}\nLogarithmic beyond {_LINEAR_UP_TO}")
            axis.set_major_formatter("{x:,g}")
    ax.margins(0.08)
    ax.autoscale_view()
    places = ax.transAxes.inverted().transform(ax.transData.transform(points))
    groups: dict[int, list[int]] = {}
    for row in np.argsort(-badness, kind="stable")[: min(top, int(np.sum(badness > 0)))]:
        near = (k for k in groups if np.all(np.abs(places[k] - places[row]) < [0.15, 0.04]))
        groups.setdefault(next(near, row), []).append(row)
    for row, rows in groups.items():
        names = [shortened(labels[[k]].item()) for k in sorted(rows, key=points[:, 0].item)]
        side, align = (-6, "right") if places[row, 0] > 0.5 else (6, "left")
        where: dict[str, Any] = {"textcoords": "offset points", "ha": align, "va": "bottom"}
        ax.annotate(", ".join(names), points[row], (side, 3), fontsize="small", **where, **LITERAL)
