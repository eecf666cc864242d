"""Warnings about the data, which a fit may well survive but the user should know of."""

import numpy as np
from scipy.linalg import norm
from scipy.special import betainc

from sparsesvr._arrays import Vector
from sparsesvr._design import Scaling
from sparsesvr._design.coding import Factor
from sparsesvr._exceptions import LeverageWarning, warn, warn_unused
from sparsesvr._fitting.regression.exact_fit import MANY
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.collinearity import principal_axes
from sparsesvr._solvers.distances import dominant_cells
from sparsesvr._solvers.medians import median, quantiles

_MOST_NAMED = 3
# A baseline is thin below this many rows, if that is also below this share of the mean level's.
_FEW_ROWS, _FEW_BESIDE_OTHERS = 5, 0.25
# Beside an error of so many spreads, a mean keeps few digits of the others. A spread below 1 may
# itself be only rounding.
_SWAMPING = 1e12
# Standardised columns agree if a combination of them varies by less than this. Its slope is noise
# within so many standard errors, and vast beyond so many of the response's spreads.
_AGREEING, _ERRORS, _VAST = 1e-4, 4, 10
# The spread that rounding leaves in a constant: in single precision, beside its size or 1, and in
# a 0 that was computed in double precision.
_FAINT, _OF_ZERO = 1e-6, (1e-18, 1e-13)
_LITTLE_BETTER = 0.9
# A level is singled out if it loses this share of its rows, and so many times the others' share,
# as a binomial count would so rarely. A numeric column with so few values has levels too.
_THINNED, _TIMES, _RARELY, _MOST_DOSES = 0.2, 4, 0.01, 10
# Beside the responses' reach: what single precision may leave of a tie, and what is just beyond.
_SINGLE, _BEYOND = 1e-4, 1e-2


def warn_of_gross_cells(sample: Sample, *, of_slopes: bool = False) -> None:
    """Name each column in which one cell, or a few, carry most of the variation.

    Nine tenths leave the rest of a standardised column all but constant, which harms any model.
    A regression's slope can already be decided by one value with half.
    """
    in_one, remedy = (0.5, "pass leverage='resist'") if of_slopes else (0.9, "mark it as missing")
    names, X, _ = sample.design.measurements
    scaling, weights, labels = sample.scaling, sample.weights, sample.design.y.index
    if X is not sample.design.X or not sample.scaled.all():
        scaling = Scaling.of(X, weights, np.ones(len(names), dtype=bool))
    if found := [
        f"{names[j]!r} is {X[rows[0], j]:.8g} in row {labels[rows[0]]}"
        + f" and far out in {len(rows) - 1:,} more" * (len(rows) > 1)
        for j, rows in dominant_cells(X, weights, scaling.center, scaling.factor, in_one)
    ]:
        warn(
            f"{first_few(found)}. That carries most of the column's variation, and can decide "
            f"its effect. If the value is a slip or a code, correct it or {remedy}.",
            LeverageWarning,
        )


def warn_of_faint_columns(sample: Sample) -> None:
    """Name each column whose variation may be rounding, which scaling would magnify into data."""
    center, factor = sample.scaling.center, sample.scaling.factor
    if factor.max() < 1 / _FAINT:
        return
    of_zero = (1 / _OF_ZERO[1] < factor) & (factor < 1 / _OF_ZERO[0])
    faint = of_zero | (np.minimum(np.abs(center), 1) * factor > 1 / _FAINT)
    if found := [
        f"{sample.design.features.names[j]!r} varies by only {1 / factor[j]:.1g} about "
        f"{center[j]:.4g}"
        for j in np.flatnonzero(faint).tolist()
    ]:
        warn(
            f"{first_few(found)}. If that is the rounding of a constant, as in a sum of shares, "
            "leave it out, or it will be fitted as data. If not, centre and rescale it."
        )


def warn_of_swamping_response(sample: Sample) -> None:
    """Name a response whose error would round every candidate's mean error to the same number."""
    y, weights = sample.y, sample.weights
    sizes = np.abs(y - median(y, weights)) * (weights > 0)
    if sizes[row := int(sizes.argmax())] > _SWAMPING * max(sample.y_spread, 1):
        warn(
            f"The response is {y[row]:.3g} in row {sample.design.y.index[row]}, so far out that "
            "rounding can hide the differences in error. If it is a code, mark it as missing."
        )


def warn_of_near_ties(sample: Sample) -> None:
    """Warn of a crowd of responses too far apart to be tied, and too close to be measured."""
    y = sample.y[sample.weights > 0]
    values, counts = np.unique(y, return_counts=True)
    misses = np.abs(values - (usual := values[counts.argmax()]))
    reach = quantiles(misses, counts.astype(float), 0.9)
    near, beyond = misses < _SINGLE * reach, misses < _BEYOND * reach
    n_copies = counts[near & (misses > 0)].sum()
    repeated = 2 * near.sum() <= counts[near].sum()
    # Codes for missing, which put all the others near, have few values.
    apart = 5 * counts[beyond & ~near].sum() < n_copies and (~beyond).sum() >= _FEW_ROWS
    if n_copies > MANY * len(y) and repeated and apart:
        warn(
            f"{counts[near].sum() / len(y):.0%} of the responses are within "
            f"{misses[near].max():.1g} of {usual:.4g}, as equal changes are when computed in "
            "single precision. Unless they are rounded so as to tie, the fit can be far off."
        )


def warn_of_tied_majority(sample: Sample, least_error: float) -> None:
    """Warn if the least absolute error is about the median's own, and ties hold that still."""
    y, weights = sample.y, sample.weights
    misses = np.abs(y - (usual := median(y, weights) + 0.0))
    share, of_median = np.average([misses == 0, misses], axis=1, weights=weights)
    if share > 0.5 and least_error > _LITTLE_BETTER * of_median:
        warn(
            f"{share:.0%} of the responses are {usual:g}. The absolute error rewards predicting "
            "that for every row, so clear effects can be missed. Use select(), or SparseOLS with "
            "loss='squared'."
        )


def warn_of_fitted_rounding(sample: Sample, coef: Vector) -> None:
    """Name unpenalised columns that differ only by rounding, to which vast slopes were fitted.

    A small difference that has a clear effect, as between a start and an end time, is data.
    """
    design, used = sample.design, sample.weights > 0
    if len(free := np.flatnonzero(sample.free & design.features.scalable)) < 2:
        return
    X, weights = design.X[np.ix_(used, free)], sample.weights[used]
    scaling, n = Scaling.of(X, weights, np.ones(len(free), dtype=bool)), weights.sum()
    roots = np.sqrt(weights / n)
    spreads, directions = principal_axes(roots[:, None] * scaling.apply(X))
    slopes = directions @ (coef[1 + free] / scaling.factor)
    error = norm(roots * (sample.y - coef[0] - design.X @ coef[1:])[used]) / np.sqrt(n)
    idle = (spreads < _AGREEING) & (np.abs(slopes) * spreads < _ERRORS * error)
    if (vast := free[np.abs(slopes[idle] @ directions[idle]) > _VAST * sample.y_spread]).size:
        names = first_few([repr(design.features.names[j]) for j in vast], ", ")
        warn(
            f"The unpenalised {names} are almost exactly collinear, as when one is the rounded "
            "sum of others. Their large slopes cancel, and mean nothing one by one. Leave one "
            "out, or centre a variable before taking its powers."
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


def warn_of_lost_levels(sample: Sample) -> None:
    """Name each factor with a level whose rows were all set aside."""
    design, set_aside = sample.design, np.broadcast_to(sample.set_aside, len(sample.y))
    if found := [
        f"row {design.y.index[lost][0]}'s level of {factor!r}"
        for factor, confined in design.confined_levels(set_aside)
        if (lost := confined & set_aside).any()
    ]:
        warn(
            f"Resisting set aside every row with {first_few(found)}. The fit knows nothing of "
            "that level, so do not rely on its coefficient or on predictions for it.",
            LeverageWarning,
        )


def warn_of_thinned_levels(sample: Sample) -> None:
    """Name each level that lost a far larger share of its rows than the others did."""
    design, used = sample.design, sample.design.weights > 0
    if (aside := used & sample.set_aside).sum() < _FEW_ROWS:
        return
    numeric, found = set(design.measurements.names), []
    for name, levels in design.strata(most_values=_MOST_DOSES):
        lost, rows = np.bincount(levels, aside), np.bincount(levels, used)
        elsewhere = (lost.sum() - lost) / np.maximum(rows.sum() - rows, 1)
        thinned = (lost >= _FEW_ROWS) & (lost > np.maximum(_THINNED, _TIMES * elsewhere) * rows)
        by_chance = betainc(np.maximum(lost, 1), rows - lost + 1, lost.sum() / rows.sum())
        thinned &= by_chance * design.X.shape[1] < _RARELY
        # A factor's level that is wholly lost has a warning of its own.
        thinned &= (lost < rows) | (name in numeric)
        for level in np.flatnonzero(thinned):
            row = design.y.index[aside & (levels == level)][0]
            found.append(f"{lost[level]:,.0f} of the {rows[level]:,.0f} like row {row} in {name!r}")
    if found:
        warn(
            f"The rows set aside include {first_few(found)}, and few of the others. If they are no "
            "slips but a group that lies apart, such as the highest dose, its effect can be lost "
            "or misstated: do not resist.",
            LeverageWarning,
        )


def warn_of_stretched_inputs(sample: Sample) -> None:
    """Name each input of a spline or a polynomial whose range is mostly that of rows set aside."""
    if found := [
        repr(name)
        for name, column in sample.design.expanded.items()
        if np.ptp(column) > 2 * np.ptp(column[sample.weights > 0])
    ]:
        warn(
            f"The rows set aside still stretch the range of {first_few(found)}. Splines and "
            "poly() are computed from all rows, and can then fit the others badly. Drop the rows "
            "in set_aside from the data, and fit again.",
            LeverageWarning,
        )


def warn_of_no_groups(sample: Sample) -> None:
    """Dummies that the user coded are each a term, so ``group_factors`` cannot join them."""
    if np.bincount(sample.terms).max() == 1:
        why = "every term has one column. Give a factor as one categorical column, not as dummies"
        warn_unused({"group_factors": why})


def first_few(found: list[str], separator: str = "; ") -> str:
    """A warning's findings, with the later ones only counted."""
    more = len(found) - _MOST_NAMED
    return separator.join(found[:_MOST_NAMED]) + (f" (and {more:,} more)" if more > 0 else "")
