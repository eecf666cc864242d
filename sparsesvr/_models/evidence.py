"""Warnings that weighted, copied or too few rows misstate the evidence in the data."""

from itertools import compress

import numpy as np
import pandas as pd

from sparsesvr._arrays import Mask
from sparsesvr._exceptions import warn
from sparsesvr._fitting.sample import ClassSample, Sample, row_unit
from sparsesvr._models.cautions import first_few

# A bootstrap sample has 1.58 copies of a row, which lets about one column of noise in 15 through.
_MANY_COPIES, _FEW_COLUMNS = 1.5, 15
# A level that counts for a tenth of its evidence gets an interval three times too wide.
_UNDERSTATED = 10
# Fewer rows than this have little evidence to lose.
_FEW_ROWS = 5
# Rows coincide by chance no more often than this where the predictors take many values.
_SELDOM = 0.05
# With a flat prior and Cauchy errors, a level of no more weight has no proper posterior.
_IMPROPER = 0.5
# Halves of paired rows keep only half of their share of the degrees of freedom.
_SPENT = 2 / 3


def warn_of_miscounted_rows(sample: Sample) -> None:
    """Tuning weighs the evidence by the number of rows, which weights must then really be."""
    weights = sample.weights
    if sample.weight_type == "relative":
        return
    effective = weights.sum() ** 2 / weights.dot(weights)
    # Whole weights may be a table's true counts, but measurements seldom come out the same.
    as_copies = (
        weights.sum() >= _MANY_COPIES * sample.nobs
        and _has_many_columns(sample, sample.nobs)
        and len(sample.distinct_responses) > sample.nobs / 2
    )
    fractional = np.any(weights % 1) and weights.sum() > 1.1 * effective
    if fractional or as_copies:
        warn(
            f"weights count rows, so these count as {weights.sum():,.0f} rows, "
            f"though they hold the information of about {effective:,.0f}, and the fit may "
            "follow the noise. If only their ratios matter, pass weight_type='relative'."
        )
    elif weights.sum() < effective / 2:
        warn(
            f"weights count rows, so these {sample.nobs:,} count as only {weights.sum():.3g}, and "
            "the fit may miss clear effects. If only their ratios matter, pass "
            "weight_type='relative', or scale them up."
        )


def warn_of_no_rows_left(sample: Sample) -> None:
    """Unpenalised variables with a coefficient for every row leave no evidence of anything."""
    # Relative weights and weights that were rescaled sum to their total only to rounding.
    if (n_free := sample.n_free) >= (n_rows := round(float(sample.weights.sum()), 9)):
        warn(
            f"The intercept and the unpenalised variables take {n_free:,} degrees of freedom, and "
            f"the rows count as only {n_rows:.4g}. None is left to tell an effect from noise, so "
            "neither a selection nor an interval means anything. Penalise more of the variables."
        )


def warn_of_split_blocks(sample: Sample, subset: Mask) -> None:
    """A subset takes its share of the rows, but pays for nearly every unpenalised column."""
    if sample.n_free == 1:
        return
    part = sample.without(~subset)
    left, of_all = part.nobs - part.n_free, sample.nobs - sample.n_free
    if left < _SPENT * of_all * part.nobs / sample.nobs:
        warn(
            f"The unpenalised variables leave a subset {left:,} degrees of freedom, where all the "
            f"rows have {of_all:,}, so clear effects can seem unstable. Raise fraction."
        )


def warn_of_oversampled_levels(sample: Sample) -> None:
    """Name each level whose weight is far below its rows' evidence, or too little to go on."""
    weights, found = sample.weights, []
    if not np.any((weights > 0) & (weights <= _IMPROPER)):
        return
    least = row_unit(weights) / _UNDERSTATED
    free = set(compress(sample.design.features.terms, ~sample.penalised))
    for name, levels in sample.design.strata(most_values=2):
        totals, squares = np.bincount(levels, weights), np.bincount(levels, weights**2)
        # Kish's effective number of rows is totals**2 / squares.
        light = (squares < least * totals) & (totals**2 > _FEW_ROWS * squares)
        light |= (name in free) & (totals > 0) & (totals <= _IMPROPER)
        for level in np.flatnonzero(light):
            rows = sample.design.y.index[(levels == level) & (weights > 0)]
            count = f"{len(rows):,} row{'s' * (len(rows) > 1)}"
            found.append(f"the {count} with row {rows[0]}'s {name!r} as {totals[level]:.3g}")
    if found:
        warn(
            f"The weights count {first_few(found)}. The effect of such a level can be missed or "
            "far off, and its interval is too wide. If they only undo the oversampling of levels "
            "that are in the model, leave the weights out."
        )


def warn_of_repeated_rows(sample: Sample) -> None:
    """Warn of copied rows, which pass for evidence. Replicates differ in their responses."""
    if sample.nobs < _MANY_COPIES * len(sample.distinct_responses):
        return
    keys = pd.DataFrame({"x": sample.row_hashes, "y": sample.y_used})
    copies = keys.value_counts(sort=False)
    harmful = _has_many_columns(sample, len(copies)) or np.mean(copies > 1) > 0.9
    if harmful and len(copies) <= min(sample.nobs / _MANY_COPIES, 1.05 * keys["x"].nunique()):
        warn(
            f"Rows repeat: only {len(copies):,} of the {sample.nobs:,} are distinct. Each copy "
            "counts as new evidence, so the fit will follow the noise. Unless they are independent "
            "observations, drop the duplicates."
        )
    elif isinstance(sample, ClassSample):
        _warn_of_copied_class(sample, copies.gt(1).groupby(level="y").agg(["mean", "size"]))


def _warn_of_copied_class(sample: ClassSample, repeated: pd.DataFrame) -> None:
    """Warn if most rows of a class recur and those of the largest do not, as after oversampling."""
    copied = repeated.index[(repeated["mean"] > 0.5) & (repeated["size"] >= _FEW_ROWS)]
    if len(copied) and repeated["mean"].iloc[repeated["size"].argmax()] < _SELDOM:
        warn(
            f"Most rows of class {sample.classes.tolist()[copied[0]]!r} are repeated, so random "
            "folds test a fit on rows that it has seen, and tuning follows the noise. If the class "
            "was oversampled, drop the copies and give class_weight='balanced'."
        )


def _has_many_columns(sample: Sample, n_distinct_rows: int) -> bool:
    """Whether there are enough for copied rows to let noise through: fewer, the more copies."""
    extra = max(sample.weights.sum() / n_distinct_rows, _MANY_COPIES) - 1
    few = _FEW_COLUMNS * (_MANY_COPIES - 1) / extra
    return bool(sample.design.X.shape[1] > min(few, n_distinct_rows / 2))
