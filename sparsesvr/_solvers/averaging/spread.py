"""A spread of the errors that varies with the fit. The model has one, but predictions follow this.

Under the model, a draw's residuals are independent of its fitted values. Those of the mean
equation are not, if it overfits, so all of this works on the draws.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.medians import median, quantiles

_LEVEL = 0.01
_MOST_BINS = 10
# The quantile of the residuals' sizes that measures a bin's spread.
_MEASURED_AT = 0.8


class Spread(NamedTuple):
    """The errors' relative widths at some rising fitted values, joined by straight lines."""

    fits: Vector
    widths: Vector

    def at(self, fits: Matrix) -> Matrix:
        """The width at any fitted values."""
        return np.interp(fits, self.fits, self.widths)

    @property
    def ratio(self) -> float:
        """The greatest width over the least."""
        return float(self.widths.max() / self.widths.min())


CONSTANT = Spread(np.zeros(1), np.ones(1))


def varying_spread(
    y: Vector, weights: Vector, fits: Matrix, levels: Vector
) -> tuple[Spread, Vector] | None:
    """The spread, and the errors' quantiles at width 1; or None if one width fits the data.

    ``fits`` has the fitted values of a draw in each row.
    """
    resid, n_draws = (y - fits).ravel(), len(fits)
    fitted, shares, sizes = fits.ravel(), np.tile(weights / n_draws, n_draws), np.abs(resid)
    bins = _bins(fitted, shares)
    # Within each draw, since one draw may fit worse than another everywhere.
    ranks = np.concatenate([_ranks(np.abs(y - fit), weights) for fit in fits])
    if _p_value(ranks, shares, bins) >= _LEVEL:
        return None
    members = [bins == number for number in range(bins.max() + 1)]
    centres = np.array([median(fitted[rows], shares[rows]) for rows in members])
    widths = np.array([quantiles(sizes[rows], shares[rows], _MEASURED_AT) for rows in members])
    if not widths.all():
        return None
    spread = Spread(centres, widths / widths.max())
    return spread, quantiles(resid / spread.at(fitted), shares, levels)


def _bins(fitted: Vector, weights: Vector) -> Indices:
    """Bins that narrow toward the ends, where the spread changes fastest. Ties stay together."""
    count = int(np.clip(np.cbrt(weights.sum() + 0.5), 2, _MOST_BINS))
    edges = quantiles(fitted, weights, (1 - np.cos(np.pi * np.arange(1, count) / count)) / 2)
    return np.unique(edges.searchsorted(fitted), return_inverse=True)[1]


def _ranks(values: Vector, weights: Vector) -> Vector:
    """The weight below each value, and half of that at it."""
    places = np.unique(values, return_inverse=True)[1]
    tied = np.bincount(places, weights)
    return (tied.cumsum() - tied / 2)[places]


def _p_value(ranks: Vector, weights: Vector, bins: Indices) -> float:
    """Conover's squared ranks test of equal spreads in the bins."""
    scores = ranks**2 - np.average(ranks**2, weights=weights)
    between = np.sum(np.bincount(bins, weights * scores) ** 2 / np.bincount(bins, weights))
    variance = np.average(scores**2, weights=weights)
    return float(chdtrc(bins.max(), between / variance)) if bins.any() and variance else 1.0
