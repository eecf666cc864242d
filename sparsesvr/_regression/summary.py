"""The summary of a regression."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sparsesvr._design import INTERCEPT
from sparsesvr._regression.methods import SVR
from sparsesvr._solvers.medians import median
from sparsesvr._summary import Summary

if TYPE_CHECKING:
    from sparsesvr._regression.results import RegressionResults

_MAX_NAMES_LISTED = 20


def summarise(fit: "RegressionResults") -> Summary:
    """What an R user looks for: the call, the rows, the coefficients and how well they fit."""
    design, selected = fit._design, fit.selected
    constant = [design.names[j] for j in np.flatnonzero(fit._units.columns.constant).tolist()]
    accounted = {*selected, *constant}
    dropped = [name for name in design.names if name not in accounted]
    facts = {
        "Call": _call(fit),
        "Tuning": fit.tuning,
        "Rows": _rows(fit),
        "Selected variables": f"{len(selected)} of {len(design.names):,}",
        "Dropped variables": _listed(dropped) or "none",
        "Constant columns": _listed(constant),
        "Support vectors": isinstance(fit._method, SVR)
        and f"{len(fit.support_vectors):,} (tube half-width {fit.tube:.4g})",
        "Training error": _errors(fit),
        "Converged": f"{'yes' if fit.converged else 'NO'}, after {fit.n_iter} "
        f"{'iteration' if fit.n_iter == 1 else 'iterations'}",
        "Backend": f"{fit.backend} {fit.backend_version}",
    }
    table = pd.DataFrame({"Estimate": fit.params, "Standardised": fit.scaled_params})
    return Summary(
        f"{fit._method.title} of {design.y.name}",
        {label: text for label, text in facts.items() if text},
        [table.loc[[INTERCEPT, *selected]]],
        ["No p-values are given: they are invalid after selection. See model.stability()."],
    )


def _call(fit: "RegressionResults") -> str:
    """The call that repeats the fit, with the main options and any that differ from the default."""
    method = fit._method
    defaults = method.of({}).options
    main = [method.dial, "epsilon", "penalty", *(["c"] if method.penalty == "aal0" else [])]
    shown = {name: fit.options[name] for name in main if name in defaults}
    for name, value in fit.options.items():
        if name == "variables" or not isinstance(value, str | float | int | None):
            shown |= {} if value is None else {name: ...}
        elif value != defaults[name]:
            shown[name] = value
    arguments = ", ".join(f"{name}={_written(value)}" for name, value in shown.items())
    return f"{fit.model!r}.fit({arguments})"


def _written(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else repr(value).replace("Ellipsis", "...")


def _rows(fit: "RegressionResults") -> str:
    weights = fit._design.weights
    text = f"{fit.nobs:,} used, {fit._design.n_dropped:,} dropped for missing values"
    if fit.nobs < len(weights):
        text += f", {len(weights) - fit.nobs:,} of weight 0"
    return text + (f"; weights sum to {weights.sum():,.6g}" if (weights != 1).any() else "")


def _errors(fit: "RegressionResults") -> str:
    weights, y, error = fit._design.weights, fit.model._data.y, np.abs(fit.resid.to_numpy())
    mse = np.average(error**2, weights=weights)
    variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
    return (
        f"RMSE {np.sqrt(mse):.4g}, MAE {np.average(error, weights=weights):.4g}, "
        f"median {median(error, weights):.4g}; R-squared {1 - mse / variance:.3f}"
    )


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MAX_NAMES_LISTED
    return ", ".join(names[:_MAX_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
