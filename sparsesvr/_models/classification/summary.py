"""The summary of a fitted classifier."""

import pandas as pd

from sparsesvr._arrays import Matrix
from sparsesvr._fitting.classification.eta import format_eta
from sparsesvr._fitting.classification.spec import ClassifierFit
from sparsesvr._models.summary import Summary, describe_rows

_MAX_TERMS = 40
_MAX_CLASSES = 10


def summarise(fit: ClassifierFit, tuning: str | None, confusion: Matrix) -> Summary:
    """The settings, the planes if they are few, and how each class fares in the training rows."""
    spec, features, pairs = fit.spec, fit.predictor.features, len(fit.solutions)
    names, sizes = [str(label) for label in fit.sample.classes], confusion.sum(axis=1)
    recalls, accuracy = confusion.diagonal() / sizes, confusion.trace() / sizes.sum()
    settings = [
        f"{name} = {format_eta(value) if isinstance(value, tuple) else f'{value:.6g}'}"
        for name, value in spec.loss.settings.items()
    ]
    facts = {
        "Formula" if features.formula else "Response": features.formula or features.response,
        "Rows": describe_rows(fit.sample),
        "Predictors": f"{len(features.names):,}, "
        + ("standardised" if fit.sample.scaled.any() else "not standardised"),
        "Classes": f"{len(names)}" + (f", by a vote among {pairs} pairs" if pairs > 1 else ""),
        "Kernel": str(spec.kernel),
        "Parameters": ", ".join([*settings, f"rule = {spec.rule}"]),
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
    notes = [
        "Worst case: the least accuracy over all distributions with the class's sample mean and "
        "covariance"
        + ("." if spec.rule == "sign" else ", under rule = sign, not this fit's rule."),
        "Training accuracy flatters a fit; cross_validate() estimates it for new rows.",
    ]
    if len(names) <= _MAX_CLASSES:
        tables.append(pd.DataFrame(confusion, pd.Index(names, name="Actual / predicted"), names))
    else:
        notes.append("The confusion table is in the fit's confusion.")
    if spec.kernel.is_linear and pairs == 1 and len(features.names) <= _MAX_TERMS:
        planes = fit.predictor.table(scaled=False)
        tables.append(planes.set_axis(names, axis="columns").rename_axis("Plane of"))
        notes += features.how_to_read(fit.predictor.needed)
    else:
        notes.append("The coefficients are in the fit's planes.")
    return Summary(spec.title, facts, tables, notes)
