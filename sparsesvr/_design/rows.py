"""Which rows a model uses, and how much each counts."""

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Vector
from sparsesvr._design import tables, values

MISSING = ("drop", "raise")


def read_weights(weights: object, rows: pd.Index, indexed: bool) -> Vector:
    """One weight for each row, NaN where it is missing."""
    if weights is None:
        return np.ones(len(rows))
    column = tables.as_column(weights, "weights", rows, indexed)
    present = column.notna().to_numpy()
    counts = np.full(len(rows), np.nan)
    counts[present] = values.as_numbers(values.read(column[present], "weights"), "weights")
    if (bad := np.flatnonzero((counts < 0) | np.isinf(counts))).size:
        raise ValueError(
            f"weights must be finite and not negative, but row {rows[bad[0]]} has "
            f"{counts[bad[0]]:g}."
        )
    return counts


def complete(response: pd.Series, predictors: pd.DataFrame, weights: Vector, missing: str) -> Mask:
    """The rows with no missing value, of which there must be enough to fit."""
    _checks.choice("missing", missing, MISSING)
    absent = [response.isna().to_numpy(), predictors.isna().to_numpy(dtype=bool), np.isnan(weights)]
    kept = ~(absent[0] | absent[1].any(axis=1) | absent[2])
    cause = ""
    if not kept.all():
        counts = np.column_stack(absent).sum(axis=0)
        worst = [response.name, *predictors.columns, "weights"][counts.argmax()]
        cause = f" {worst!r} is missing in {counts.max():,} of {len(kept):,} rows."
        if missing == "raise":
            raise ValueError(f"{cause.strip()} Pass missing='drop' to leave such rows out.")
    if kept.sum() < 2:
        found = "1 row" if kept.any() else "no rows"
        raise ValueError(f"A fit needs at least 2 complete rows, but the data have {found}.{cause}")
    if (total := weights[kept].sum()) < 2 or np.count_nonzero(weights[kept]) < 2:
        raise ValueError(
            "weights count rows, so at least two must be above zero and together they must be 2 "
            f"or more; these sum to {total:g}. Rescale relative weights to have mean 1."
        )
    return kept
