"""Warnings about the data, which a fit may well survive but the user should know of."""

import numpy as np

from sparsesvr._arrays import Indices, Vector, blocks
from sparsesvr._design import Scaling
from sparsesvr._design.coding import Factor
from sparsesvr._exceptions import LeverageWarning, warn, warn_unused
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.distances import dominant_cells
from sparsesvr._solvers.kernels import Kernel
from sparsesvr._solvers.medians import median
from sparsesvr._tuning.cross_validation import CrossValidated

_MOST_NAMED = 3
# A baseline is thin below this many rows, if that is also below this share of the mean level's.
_FEW_ROWS, _FEW_BESIDE_OTHERS = 5, 0.25
# An error above this share of the median's own is little better than a constant's.
_LITTLE_BETTER = 0.9
# A row is alone if the others' kernel values with it add up to less than this share of its own.
_ALONE, _ROWS_PROBED = 0.1, 40
# So many rows rule out nearly every column as a copy of the response, even among dummies.
_FIRST_ROWS = 40


def or_scale(sample: Sample, remedy: str) -> str:
    """The remedy, and scaling as another where that would change a column."""
    return f"{remedy} Or use scale=True." if sample.unscaled.any() else remedy


def warn_of_copied_response(sample: Sample) -> None:
    """Name a column that is the response itself, as when a whole table is given as ``X``."""
    X, y = sample.design.X, sample.y
    for j in np.flatnonzero((X[:_FIRST_ROWS] == y[:_FIRST_ROWS, None]).all(axis=0)).tolist():
        if np.array_equal(X[:, j], y):
            warn(
                f"The predictor {sample.design.features.names[j]!r} equals the response in every "
                "row, so the fit may only repeat it. If it is the response, leave it out."
            )
            return


def warn_of_gross_cells(sample: Sample, *, of_slopes: bool = False) -> None:
    """Name each column in which one cell, or a few, carry most of the variation.

    Nine tenths leave the rest of a standardised column all but constant, which harms any model.
    A regression's slope can already be decided by one value with half.
    """
    in_one, remedy = (0.5, "pass leverage='resist'") if of_slopes else (0.9, "mark it as missing")
    names, X, _ = sample.design.measurements
    scaling, weights = sample.scaling, sample.weights
    if X is not sample.design.X or not sample.scaled.all():
        scaling = Scaling.of(X, weights, np.ones(len(names), dtype=bool))
    if found := [
        f"{names[j]!r} is {far_out(sample, X[:, j], rows)}"
        for j, rows in dominant_cells(X, weights, scaling.center, scaling.factor, in_one)
    ]:
        warn(
            f"{first_few(found)}. That carries most of the column's variation, and can decide "
            f"its effect. If the value is a slip or a code, correct it or {remedy}.",
            LeverageWarning,
        )


def warn_of_narrow_kernel(sample: Sample, kernel: Kernel) -> None:
    """Warn if a radial kernel leaves most rows alone, so that a fit can only memorise them."""
    if kernel.function != "radial":
        return
    X, scaling, used = sample.design.X, sample.scaling, np.flatnonzero(sample.weights)
    probed = used[:: 1 + len(used) // _ROWS_PROBED]
    probes, near = scaling.apply(X[probed]), np.zeros(len(probed))
    for block in blocks(len(used), len(probed)):
        # A row that counts as several is near its own copies.
        copies = np.floor(sample.weights[used[block]]).clip(1)
        near += kernel(probes, scaling.apply(X[used[block]])) @ copies
        if np.average(near < 1 + _ALONE, weights=sample.weights[probed]) <= 0.5:
            return
    warn(
        f"At gamma={kernel.gamma:.3g} the radial kernel is so narrow that most rows have no other "
        "near them. However well it fits these rows, it may predict much the same for most new "
        f"ones. {or_scale(sample, 'Lower gamma.')}"
    )


def warn_of_tied_majority(sample: Sample, candidates: CrossValidated, remedy: str) -> None:
    """Warn if the least absolute error is about the median's own, and ties hold that still."""
    if candidates.metric.name != "absolute" or not (why := as_tied_majority(sample, remedy)):
        return
    misses = np.abs(sample.y - median(sample.y, sample.weights))
    of_median = np.average(misses, weights=sample.weights)
    if candidates.scores["error"].min() > _LITTLE_BETTER * of_median:
        warn(why)


def as_tied_majority(sample: Sample, remedy: str) -> str | None:
    """What to say if most responses have one value."""
    # Adding 0 keeps a median of -0 from being printed so.
    usual = median(sample.y, sample.weights) + 0.0
    if (share := np.average(sample.y == usual, weights=sample.weights)) <= 0.5:
        return None
    return (
        f"{share:.0%} of the responses are {usual:g}. The absolute error rewards predicting "
        f"that for every row, so clear effects can be missed. {remedy}"
    )


def warn_of_thin_baselines(sample: Sample) -> None:
    """Name each factor whose effects are all measured from a level with few rows, or none."""
    total, found = float(sample.weights.sum()), []
    for factor, *others in sample.design.features.coded or ():
        if isinstance(factor, Factor) and not others and factor.coding == "treatment":
            rows, n_levels = (factor.shares[0] or 0) * total, sum(map(bool, factor.shares))
            few = min(_FEW_ROWS - 1e-9, _FEW_BESIDE_OTHERS * total / n_levels)
            if sum(map(bool, factor.shares[1:])) > 1 and rows < few:
                verb = "has" if (sample.design.weights == 1).all() else "counts as"
                count = f"{verb} {rows:.3g} row{'s' * (round(rows, 2) != 1)}"
                found.append(f"{factor.levels[0]!r} of {factor.variable.label!r} {count}")
    if found:
        warn(
            f"The baseline level {first_few(found)}, too few to measure the factor's effects "
            "against. Put a common level first, with relevel(), or merge the rare ones.",
            LeverageWarning,
        )


def warn_of_no_groups(sample: Sample) -> None:
    """Dummies that the user coded are each a term, so ``group_factors`` cannot join them."""
    if np.bincount(sample.terms).max() == 1:
        why = "every term has one column. Give a factor as one categorical column, not as dummies"
        warn_unused({"group_factors": why})


def far_out(sample: Sample, values: Vector, rows: Indices) -> str:
    """The value in the first of these rows, with the later ones only counted."""
    first = f"{values[rows[0]]:.8g} in row {sample.design.y.index[rows[0]]}"
    return first + f" and far out in {len(rows) - 1:,} more" * (len(rows) > 1)


def first_few(found: list[str], separator: str = "; ") -> str:
    """A warning's findings, with the later ones only counted."""
    more = len(found) - _MOST_NAMED
    return separator.join(found[:_MOST_NAMED]) + (f" (and {more:,} more)" if more > 0 else "")
