"""The summaries of a regression and of an average."""

import numpy as np
import pandas as pd

from sparsesvr._arrays import Mask
from sparsesvr._fitting.regression.average import AverageFit, AverageSpec
from sparsesvr._fitting.regression.spec import RegressionFit, RegressionSpec
from sparsesvr._models.summary import Summary, describe_errors, describe_rows, listed, typed

# An average's table shows the variables that are at least this probable.
_SHOWN = 0.1
_MOST_DOUBTFUL_SHOWN = 20


def summarise(
    fit: RegressionFit, model: str, tuning: str | None, coefficients: pd.DataFrame, resid: pd.Series
) -> Summary:
    """What an R user looks for: the call, the rows, the coefficients and how well they fit."""
    names, selected = coefficients.index[1:], fit.predictor.needed
    features = fit.predictor.features
    constant, n_iter = fit.units.columns.constant, len(fit.loop.iterates)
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
        "Backend": " ".join(fit.backend),
    }
    return Summary(
        f"{fit.spec.title} of {features.response}",
        facts,
        [coefficients[np.append(True, selected)]],
        [
            *features.how_to_read(selected),
            *_unscaled_columns(fit.sample.scaled, selected),
            "No p-values are given: they are invalid after selection. See model.average().",
        ],
    )


def summarise_average(
    fit: AverageFit,
    model: str,
    coefficients: pd.DataFrame,
    discoveries: list[str],
    clusters: pd.DataFrame,
    resid: pd.Series,
) -> Summary:
    """The likely variables from the most probable down, and those that share the credit."""
    found, names, inclusion = fit.posterior, coefficients.index, fit.posterior.inclusion
    changed = fit.spec.options.items() - AverageSpec(robust=True).options.items()
    n_selected = np.count_nonzero(fit.predictor.in_use)
    facts = {
        "Call": f"{model}.average({', '.join(f'{n}={typed(v)}' for n, v in sorted(changed))})",
        "Method": "spike-and-slab prior; the package's own, not the papers'",
        "Offset": " + ".join(offset.label for offset in fit.predictor.features.offsets),
        "Rows": describe_rows(fit.sample),
        "Selected variables": f"{n_selected} of {len(names) - 1:,} are more likely in than out; "
        f"{inclusion[1:].sum():.1f} are in on average",
        "Discoveries": f"{listed(discoveries) or 'none'} (false discovery rate 0.1)",
        "Constant columns": listed(list(names[1:][fit.units.columns.constant])),
        "Redundant columns": listed(list(names[1:][fit.redundant])),
        "Duplicate columns": listed(
            [" = ".join(names[same]) for same in found.problem.duplicates()]
        ),
        "Noise": f"{found.errors}, scale {fit.noise_scale:.4g}",
        "Training error": describe_errors(fit.sample, resid),
        "Converged": f"{'yes' if fit.converged else 'NO'}: {found.n_chains} x {found.n_draws:,} "
        f"draws, standard error of inclusion up to {found.error.max():.3f}, R-hat {found.rhat:.2f}",
    }
    ranked = np.argsort(-inclusion.round(3), kind="stable")[: 1 + n_selected + _MOST_DOUBTFUL_SHOWN]
    table = coefficients.copy()
    table.insert(0, "Inclusion", [f"{probability:.2f}" for probability in inclusion])
    shown = table.iloc[ranked[inclusion[ranked] >= _SHOWN]]
    notes = [
        f"{listed(variables)} share the credit: at least one belongs with probability "
        f"{probability:.2f}."
        for variables, probability in clusters.itertuples(index=False)
    ]
    if held := listed(list(names[fit.widened.held])):
        notes.append(
            f"{held} were also weighed together, as their effect lies in a difference. To weigh "
            "each, centre the variables of a power or a product, or choose another baseline level."
        )
    if (ratio := fit.predictor.spread.ratio) > 1:
        notes.append(
            f"The errors' spread varies with the fit, by a factor of {ratio:,.1f}. Prediction "
            "intervals follow it; the rest assumes one spread, which a transformed response "
            "may have."
        )
    notes += fit.predictor.features.how_to_read(fit.predictor.in_use)
    if hidden := len(table) - len(shown):
        notes.append(f"Less probable variables not shown: {hidden:,}.")
    return Summary(f"{fit.spec.title} of {fit.predictor.features.response}", facts, [shown], notes)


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
