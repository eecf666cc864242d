"""A robust fit that is exact in most rows ignores the others, whatever they hold."""

import numpy as np

from sparsesvr._arrays import RESOLUTION, Mask, Vector
from sparsesvr._exceptions import warn
from sparsesvr._fitting.regression.standardised import Units
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.medians import median

# When so many residuals are so many times the median one, that one is no noise.
MANY, _TIMES = 0.15, 1000
# So many times are enough if the rows share one response, as a code for missing does.
_FAR, _FEWEST_CODED = 10, 2


def warn_of_exact_fit(sample: Sample, units: Units, coef: Vector) -> None:
    """Warn if these coefficients, on the solvers' scale, are such a fit."""
    if why := as_exact_fit(sample, units, coef):
        warn(why)


def as_exact_fit(sample: Sample, units: Units, coef: Vector) -> str | None:
    """What to say if they are."""
    fitted, weights = units.to_data(coef), sample.weights
    misses = np.abs(sample.y - fitted[0] - sample.design.X @ fitted[1:])
    usual = max(median(misses, weights), RESOLUTION * median(np.abs(sample.y), weights))
    # Any fit can pass through as many rows as it has coefficients.
    if np.count_nonzero((misses <= usual) & (weights > 0)) <= 2 * np.count_nonzero(coef):
        return None
    if why := as_missing_code(sample, misses > _FAR * usual):
        return why
    if np.average(misses > _TIMES * usual, weights=weights) < MANY:
        return None
    return (
        "Most rows are fitted almost exactly, so the many others count as outliers. If they "
        "hold the signal, as when most rows did not change from a baseline, use SparseOLS, or "
        "model the change, rounded so that equal changes tie."
    )


def as_missing_code(sample: Sample, outlying: Mask) -> str | None:
    """What to say if these rows are many, and are much the same as those with one response."""
    y, shares = sample.y, sample.weights / sample.weights.sum()
    if shares[outlying].sum() < MANY:
        return None
    coded = y == (code := median(y[outlying], shares[outlying]))
    if shares[coded & outlying].sum() < 0.9 * shares[coded | outlying].sum():
        return None
    if sample.weights[coded].sum() < _FEWEST_CODED:
        return None
    return (
        f"{shares[coded].sum():.0%} of the responses are exactly {code:g}, and count as outliers. "
        "If that is a code for missing, mark them as missing; if not, use SparseOLS."
    )
