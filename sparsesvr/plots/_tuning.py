"""Held-out error over a grid, for a regression or a classifier."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sparsesvr import _checks
from sparsesvr._models.candidates import CrossValidation, candidates_of
from sparsesvr.plots import _canvas
from sparsesvr.plots._canvas import GREY, GUIDE, Entry, shortened

_NOT_PARAMETERS = {"n_selected", "error", "se", "converged", "status"}
_RULES = {"min": ("o", "C3"), "1se": ("s", "C2")}
_LONGEST_BAR = 10


def cross_validation(
    cv: CrossValidation[Any], ax: Axes | None = None, *, along: str | None = None
) -> Axes:
    """Draw the held-out error with its standard error, and what the min and one-SE rules pick.

    Where the grid has several parameters, the curve varies one of them and holds the rest at
    their best values. The other candidates are grey dots. Bars that dwarf the curve are cut.

    Parameters
    ----------
    cv : RegressionCV or ClassifierCV
        What ``cross_validate`` returns.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.
    along : str, optional
        The column of ``cv.table`` for the horizontal axis; by default the parameter with the
        most values.

    Returns
    -------
    matplotlib.axes.Axes
    """
    _canvas.require("cv", cv, CrossValidation, "cross_validate()")
    table = cv.table
    counts = table[[name for name in table.columns if name not in _NOT_PARAMETERS]].nunique()
    along = _checks.choice("along", counts.idxmax() if along is None else along, list(counts.index))
    candidates, picks = candidates_of(cv), [cv.position(rule) for rule in _RULES]
    scored = table.dropna(subset="error")
    held = scored[counts.index.drop(along)]
    curve = scored[(held == held.loc[picks[0]]).all(axis="columns")].sort_values(along)

    ax = _canvas.labelled_axes(ax, shortened(along), f"Cross-validated {candidates.metric.label}")
    if table[along].max() > 10 * table[along].min() > 0:
        ax.set_xscale("log")
    bars = ax.errorbar(curve[along], curve["error"], curve["se"], fmt=".-", elinewidth=0.8)
    entries: list[Entry] = [(bars.lines[0], "Error ± one SE")]
    if len(others := scored.drop(curve.index)):
        dots = ax.plot(others[along], others["error"], ".", color=GREY, zorder=1)[0]
        entries.append((dots, "Other candidates"))
    if "n_selected" in curve:
        _canvas.count_on_top(ax, curve.set_index(along)["n_selected"])

    limits = table["error"][picks[0]] + candidates.paired_se(picks[0])
    line = ax.plot(curve[along], limits[curve.index], ":", **GUIDE)[0]
    entries.append((line, "Least error + paired SE"))
    if picks[1] not in curve.index:
        own = ax.plot(table[along][picks[1]], limits[picks[1]], "_", markersize=18, **GUIDE)[0]
        entries.append((own, "The same for 1se, which is off the curve"))
    # One gross response lengthens every bar alike, which would flatten the curve.
    shown = np.r_[scored["error"], limits[curve.index]]
    if 0 < (span := np.ptp(shown)) < curve["se"].max() / _LONGEST_BAR:
        ax.set_ylim(shown.min() - span / 4, shown.max() + span / 4)
        entries[0] = (bars.lines[0], f"Error ± one SE of about {curve['se'].mean():.2g}, cut off")
    varied = [name for name in counts.index if counts[name] > 1 or name == along]
    for (rule, (marker, colour)), row in zip(_RULES.items(), picks, strict=True):
        ring: dict[str, Any] = {"markersize": 11, "markeredgewidth": 2, "fillstyle": "none"}
        mark = ax.plot(table[along][row], table["error"][row], marker, color=colour, **ring)[0]
        setting = ", ".join(f"{shortened(name)} = {table[name][row]:.3g}" for name in varied)
        entries.append((mark, f"{rule}: {setting}"))
    _canvas.legend(ax, entries)
    return ax
