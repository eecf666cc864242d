"""Warnings that rounding may pass for data, or hide them."""

import math

import numpy as np
from scipy.linalg import norm

from sparsesvr._arrays import Vector
from sparsesvr._design import Scaling
from sparsesvr._exceptions import warn
from sparsesvr._fitting.regression.exact_fit import MANY
from sparsesvr._fitting.sample import Sample
from sparsesvr._models.cautions import first_few
from sparsesvr._solvers.collinearity import principal_axes
from sparsesvr._solvers.medians import median, quantiles

# The spread that rounding leaves in a constant: in single precision, beside its size or 1, and in
# a 0 that was computed in double precision.
_FAINT, _OF_ZERO = 1e-6, (1e-18, 1e-13)
# Beside an error of so many spreads, a mean keeps few digits of the others. A spread below 1 may
# itself be only rounding.
_SWAMPING = 1e12
# Beside the responses' reach: what single precision may leave of a tie, and what is just beyond.
_SINGLE, _BEYOND = 1e-4, 1e-2
_FEW_CODES = 5
# Standardised columns agree if a combination of them varies by less than this. Its slope is noise
# within so many standard errors, and vast beyond so many of the response's spreads.
_AGREEING, _ERRORS, _VAST = 1e-4, 4, 10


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
    y = sample.y_used
    values, counts = np.unique(y, return_counts=True)
    misses = np.abs(values - (usual := values[counts.argmax()]))
    reach = quantiles(misses, counts.astype(float), 0.9)
    near, beyond = misses < _SINGLE * reach, misses < _BEYOND * reach
    n_copies = counts[near & (misses > 0)].sum()
    repeated = 2 * near.sum() <= counts[near].sum()
    # Codes for missing, which put all the others near, have few values.
    apart = 5 * counts[beyond & ~near].sum() < n_copies and (~beyond).sum() >= _FEW_CODES
    if n_copies > MANY * len(y) and repeated and apart and not _have_few_digits(values[near]):
        warn(
            f"{counts[near].sum() / len(y):.0%} of the responses are within "
            f"{misses[near].max():.1g} of {usual:.4g}, as equal changes are when computed in "
            "single precision. Unless they are rounded so as to tie, the fit can be far off."
        )


def _have_few_digits(values: Vector) -> bool:
    """Whether all have four significant digits, as measurements may and rounding errors do not."""
    return all(math.isclose(float(f"{value:.4g}"), value, rel_tol=1e-7) for value in values)


def warn_of_fitted_rounding(sample: Sample, coef: Vector) -> None:
    """Name unpenalised columns that differ only by rounding, to which vast slopes were fitted.

    A small difference that has a clear effect, as between a start and an end time, is data.
    """
    design, used = sample.design, sample.weights > 0
    if len(free := np.flatnonzero(sample.free & design.features.scalable)) < 2:
        return
    X, weights = design.X[np.ix_(np.flatnonzero(used), free)], sample.weights_used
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
