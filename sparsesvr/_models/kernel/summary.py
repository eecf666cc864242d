"""The summary of a kernel regression."""

import pandas as pd

from sparsesvr._fitting.kernel_regression import MAX_ITER, TOL, KernelFit
from sparsesvr._models.summary import (
    Summary,
    describe_errors,
    describe_predictors,
    describe_rows,
    listed,
    typed,
)

_USUAL = {"backend": "native", "tol": TOL, "max_iter": MAX_ITER}


def summarise(fit: KernelFit, model: str, tuning: str | None, resid: pd.Series) -> Summary:
    """What ``summary(svm(...))`` shows, and how well the fit does in its own rows."""
    sample, features = fit.sample, fit.predictor.features
    arguments = (f"{n}={typed(v)}" for n, v in fit.spec.options.items() if v != _USUAL.get(n))
    facts = {
        "Call": f"{model}.fit({', '.join(arguments)})",
        "Tuning": tuning,
        "Offset": " + ".join(offset.label for offset in features.offsets),
        "Rows": describe_rows(sample),
        "Predictors": describe_predictors(sample),
        "Constant columns": listed(list(pd.Index(features.names)[sample.scaling.constant])),
        "Kernel": str(fit.spec.kernel),
        "Support vectors": f"{len(fit.support_vectors):,} (tube half-width {fit.tube:.4g})",
        "Training error": describe_errors(sample, resid),
        "Converged": f"{'yes' if fit.converged else 'NO'}, duality gap {fit.solution.gap:.1e}",
        "Backend": " ".join(fit.backend),
    }
    note = "Training error flatters a kernel; cross_validate() estimates it for new rows."
    return Summary(f"{fit.spec.title} of {features.response}", facts, notes=[note])
