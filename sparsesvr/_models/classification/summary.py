"""The summary of a fitted classifier."""

import numpy as np
import pandas as pd

from sparsesvr._arrays import Matrix
from sparsesvr._fitting.classification.spec import ClassifierFit
from sparsesvr._fitting.spec import format_setting
from sparsesvr._models.summary import Summary, describe_predictors, describe_rows, listed

_MAX_TERMS = 40
_MAX_CLASSES = 10


def summarise(fit: ClassifierFit, tuning: str | None, confusion: Matrix) -> Summary:
    """The settings, the boundary if it is short, and how each class fares in the training rows."""
    spec, features, pairs = fit.spec, fit.predictor.features, len(fit.solutions)
    names, sizes = [str(label) for label in fit.sample.classes], confusion.sum(axis=1)
    recalls, accuracy = confusion.diagonal() / sizes, confusion.trace() / sizes.sum()
    settings = [f"{name} = {format_setting(value)}" for name, value in spec.loss.settings.items()]
    predictor, costs = fit.predictor, spec.loss.class_weight or ()
    selected = predictor.selected
    thresholds = predictor.thresholds.tolist() if predictor.thresholds.any() else []
    combined = "coupling" if spec.rule == "probable" else "a vote among"
    facts = {
        "Formula" if features.formula else "Response": features.formula or features.response,
        "Rows": describe_rows(fit.sample),
        "Predictors": describe_predictors(fit.sample),
        "Classes": f"{len(names)}" + (f", by {combined} {pairs} pairs" if pairs > 1 else ""),
        "Kernel": str(spec.kernel),
        "Parameters": ", ".join([*settings, f"rule = {spec.rule}"]),
        "Class weights": listed([f"{names[k]} {cost:.4g}" for k, cost in enumerate(costs)]),
        "Threshold": listed([f"{threshold:.4g}" for threshold in thresholds]),
        "Selected": f"{len(selected):,}: {listed(selected)}" if spec.selects else None,
        "Tuning": tuning,
        "Solver": f"{spec.loss.describe_solver(fit.solutions)}, "
        f"{'converged' if fit.converged else 'NOT CONVERGED'}, duality gap {fit.gap:.1e}",
        "Objective": fit.objective,
        "Training accuracy": f"{accuracy:.4f} (balanced {recalls.mean():.4f})",
    }
    by_class = {
        "Rows": sizes,
        "Training accuracy": [f"{value:.4f}" for value in recalls],
        "Worst case": [f"{value:.4f}" for value in fit.worst_case_accuracy],
    }
    tables = [pd.DataFrame(by_class, pd.Index(names, name="Class"))]
    other_rule = spec.rule == "nearest" or (spec.rule == "probable" and pairs > 1)
    notes = [
        f"Worst case: {'a bound on ' * (pairs > 1)}the least accuracy over all distributions with "
        "the class's sample mean and covariance, at "
        + ("threshold 0" if spec.rule == "nearest" else "this threshold")
        + (", under rule = sign, not this fit's rule." if other_rule else "."),
        "Training accuracy flatters a fit; cross_validate() estimates it for new rows.",
    ]
    if never := [names[k] for k in np.flatnonzero(confusion.sum(axis=0) == 0)]:
        notes.append(
            f"No row is predicted to be {listed(never)}. To find a rare class, give it a "
            "class_weight, tune with metric='balanced', or use predict_proba()."
        )
    if spec.selects:
        notes.append("Selecting variables in this classifier is an extension of the two papers.")
    if len(names) <= _MAX_CLASSES:
        tables.append(pd.DataFrame(confusion, pd.Index(names, name="Actual / predicted"), names))
    else:
        notes.append("The confusion table is in the fit's confusion.")
    if spec.kernel.is_linear and pairs == 1 and len(selected) <= _MAX_TERMS:
        planes = predictor.table(scaled=False).set_axis(names, axis="columns")
        boundary = predictor.equations().set_axis(["Boundary"], axis="columns")
        table = pd.concat([planes, boundary], axis="columns").rename_axis("Plane of")
        tables.append(table[np.append(True, predictor.needed)])
        notes.append(
            f"The boundary's equation, the fit's params, is positive for {names[0]}"
            + (", under rule = sign; this fit's rule can differ." if other_rule else ".")
        )
        notes += features.how_to_read(fit.predictor.needed)
    else:
        where = "planes and params" if spec.kernel.is_linear else "planes"
        notes.append(f"The coefficients are in the fit's {where}.")
    return Summary(spec.title, facts, tables, notes)
