"""The summary of a regression."""

import numpy as np
import pandas as pd

from sparsesvr._arrays import Mask
from sparsesvr._fitting.regression.spec import RegressionFit, RegressionSpec
from sparsesvr._fitting.sample import Sample
from sparsesvr._models.summary import Summary, describe_rows, listed
from sparsesvr._solvers.medians import median


def summarise(
    fit: RegressionFit, model: str, tuning: str | None, coefficients: pd.DataFrame, resid: pd.Series
) -> Summary:
    """What an R user looks for: the call, the rows, the coefficients and how well they fit."""
    names, selected = coefficients.index[1:], fit.predictor.needed
    features = fit.predictor.features
    constant, n_iter = fit.units.columns.constant, len(fit.minimum.loop.iterates)
    tube = f"{len(fit.support_vectors):,} (tube half-width {fit.tube:.4g})"
    facts = {
        "Call": f"{model}.fit({_arguments(fit.spec)})",
        "Tuning": tuning,
        "Offset": " + ".join(offset.label for offset in features.offsets),
        "Rows": describe_rows(fit.sample),
        "Selected variables": f"{selected.sum()} of {len(names):,}",
        "Dropped variables": listed(list(names[~selected & ~constant])) or "none",
        "Constant columns": listed(list(names[constant])),
        "Support vectors": tube if "epsilon" in fit.spec.options else None,
        "Training error": describe_errors(fit.sample, resid),
        "Converged": f"{'yes' if fit.converged else 'NO'}, after {n_iter} "
        f"{'iteration' if n_iter == 1 else 'iterations'}",
        "Backend": f"{fit.minimum.backend} {fit.minimum.backend_version}",
    }
    return Summary(
        f"{fit.spec.title} of {features.response}",
        facts,
        [coefficients[np.append(True, selected)]],
        [
            *features.how_to_read(selected),
            *_unscaled_columns(fit.sample.scaled, selected),
            "No p-values are given: they are invalid after selection. See model.stability().",
        ],
    )


def describe_errors(sample: Sample, resid: pd.Series) -> str:
    """The usual measures of the residuals in the rows used."""
    weights, error = sample.weights, np.abs(resid.to_numpy())
    mse = np.average(error**2, weights=weights)
    variance = np.average((sample.y - np.average(sample.y, weights=weights)) ** 2, weights=weights)
    return (
        f"RMSE {np.sqrt(mse):.4g}, MAE {np.average(error, weights=weights):.4g}, "
        f"median {median(error, weights):.4g}; R-squared {1 - mse / variance:.3f}"
    )


def _unscaled_columns(scaled: Mask, selected: Mask) -> list[str]:
    if not scaled.any():
        return ["No column is scaled, so Standardised is in the data's units too."]
    note = (
        "A factor's own columns are not scaled: their Standardised is the estimate in standard "
        "deviations of the response, and does not compare with a numeric variable's."
    )
    return [] if scaled[selected].all() else [note]


def _arguments(spec: RegressionSpec) -> str:
    """The main options and any that differ from the default, as they would be typed."""
    main = spec.loss.options | {"penalty": spec.penalty} | spec.settings
    main.pop("backend", None)
    return ", ".join(f"{name}={typed(value)}" for name, value in (main | spec.changed).items())


def typed(value: object) -> str:
    """An option's value as it would be typed."""
    if isinstance(value, pd.Series | np.ndarray | tuple):
        return f"[{', '.join(map(typed, np.asarray(value).tolist()))}]"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)
