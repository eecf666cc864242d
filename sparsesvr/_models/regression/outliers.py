"""Which rows are odd: in the response, in the predictors, or in both."""

import numpy as np
import pandas as pd

from sparsesvr._arrays import Mask, Vector
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.distances import joint_distances
from sparsesvr._solvers.medians import NORMAL_MAD, median, robust_spread

KINDS = ("regular", "vertical outlier", "good leverage", "bad leverage")
# A residual beyond this many robust standard deviations is an outlier, as in robustbase's plots.
RESIDUAL_LIMIT = 2.5
# With fewer rows for each column, a robust covariance calls too many rows far.
_ROWS_A_COLUMN = 10
_ROUNDING = 1e-9


def classify_rows(sample: Sample, resid: Vector, selected: Mask) -> pd.DataFrame:
    """The table of ``outliers()``, for a fit with these residuals and selected columns."""
    weights, (names, X, columns) = sample.weights, sample.design.measurements
    spread = _spread(sample, resid)
    cells = sample.distances()
    distance = cells.max(axis=1, initial=0.0)
    blamed = cells.argmax(axis=1) if len(names) else np.zeros(len(X), dtype=np.intp)

    # Rows that are odd only in combination matter among the variables that the fit uses.
    in_use = np.flatnonzero(np.append(selected, False)[columns])
    joint = in_use[[_is_smooth(X[:, j], weights) for j in in_use]]
    if 1 < len(joint) <= weights.sum() / _ROWS_A_COLUMN:
        parts = joint_distances(X[:, joint], weights)
        together = np.sqrt(np.abs(parts.sum(axis=1)))
        blamed = np.where(distance > 1, blamed, joint[parts.argmax(axis=1)])
        distance = np.maximum(distance, together)

    residual, far = resid / (spread or 1.0), distance > 1
    kind = 2 * far + (np.abs(residual) > RESIDUAL_LIMIT)
    table = {
        "residual": residual,
        "distance": distance,
        "kind": np.take(KINDS, kind),
        "column": np.array([*names, None], dtype=object)[np.where(far, blamed, -1)],
    }
    return pd.DataFrame(table, sample.design.y.index)[sample.design.weights > 0]


def _spread(sample: Sample, resid: Vector) -> float:
    """The residuals' robust spread, which is not let vanish where a rounded response ties them."""
    resid, weights = resid[sample.weights > 0], sample.weights_used
    spread = max(robust_spread(resid, weights), _ROUNDING * sample.y_spread)
    step = np.diff(responses := sample.distinct_responses).min(initial=np.ptp(responses))
    # A fit that moves by less than a step unties them, but leaves them in the responses' crowds.
    crowds = responses if np.ptp(sample.y_used - resid) < step else np.unique(resid)
    if 2 * len(crowds) > weights.sum():
        return spread
    a_step_out = np.average(np.abs(resid - median(resid, weights)) > step / 2, weights=weights)
    return max(spread, step * min(a_step_out, 0.5) / NORMAL_MAD)


def _is_smooth(column: Vector, weights: Vector) -> bool:
    """Whether no value has a quarter of the rows, which would flatten a covariance."""
    return bool(np.bincount(pd.factorize(column)[0], weights).max() < weights.sum() / 4)
