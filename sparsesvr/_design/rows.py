"""Which rows a model uses, and how much each counts."""

from collections.abc import Mapping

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
    counts = values.numbers_of(tables.as_column(weights, "weights", rows, indexed), "weights")
    if (bad := np.flatnonzero((counts < 0) | np.isinf(counts))).size:
        raise ValueError(
            f"weights must be finite and not negative, but row {rows[bad[0]]} has "
            f"{counts[bad[0]]:g}."
        )
    return counts


def complete(response: pd.Series, gaps: Mapping[str, Mask], weights: Vector, missing: str) -> Mask:
    """The rows with no missing value, which must be enough; ``gaps`` marks the predictors'."""
    _checks.choice("missing", missing, MISSING)
    absent = np.array([response.isna().to_numpy(), *gaps.values(), np.isnan(weights)])
    kept, cause = ~absent.any(axis=0), ""
    if not kept.all():
        counts = absent.sum(axis=1)
        worst = [response.name, *gaps, "weights"][counts.argmax()]
        cause = f" {worst!r} is missing in {counts.max():,} of {len(kept):,} rows."
        if missing == "raise":
            raise ValueError(f"{cause.strip()} Pass missing='drop' to leave such rows out.")
    if kept.sum() < 2:
        found = "1 row" if kept.any() else "no rows"
        raise ValueError(f"A fit needs at least 2 complete rows, but the data have {found}.{cause}")
    if np.count_nonzero(weights[kept]) < 2:
        raise ValueError(
            f"At least two weights must be above zero; these sum to {weights[kept].sum():g}."
        )
    return kept
