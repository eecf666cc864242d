"""A spread of the errors that varies with the fit. The model has one, but predictions follow this.

Under the model, a draw's residuals are independent of its fitted values. Those of the mean
equation are not, if it overfits, so all of this works on the draws.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._solvers.averaging.errors import GROSS
from sparsesvr._solvers.medians import median, midranks, quantiles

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

    def outgrown(self, fits: Vector) -> Mask:
        """Where the width is held at an end's, though its trend would have added half again."""
        ends, rise = fits.clip(self.fits[0], self.fits[-1]), self.widths[-1] - self.widths[0]
        return (fits - ends) * rise > self.at(ends) / 2 * np.ptp(self.fits)

    @property
    def ratio(self) -> float:
        """The greatest width over the least."""
        return float(self.widths.max() / self.widths.min())


CONSTANT = Spread(np.zeros(1), np.ones(1))


def varying_spread(
    y: Vector, weights: Vector, fits: Matrix, levels: Vector
) -> tuple[Spread, Vector] | None:
    """The spread, and the errors' quantiles at width 1; or None if one width fits the data.

    ``fits`` has the fitted values of a draw in each row. The weights sum to the effective number
    of rows.
    """
    resid, shares = y - fits, np.broadcast_to(weights / len(fits), fits.shape)
    clean = ~_gross(fits.ravel(), np.abs(resid).ravel(), shares.ravel()).reshape(fits.shape)
    # Within each draw, since one draw may fit worse than another everywhere.
    ranks = [
        midranks(np.abs(each[rows]), weights[rows]) for each, rows in zip(resid, clean, strict=True)
    ]
    fitted, resid, shares = fits[clean], resid[clean], shares[clean]
    bins = _bins(fitted, shares)
    if _p_value(np.concatenate(ranks), shares, bins) >= _LEVEL:
        return None
    members = [bins == number for number in range(bins.max() + 1)]
    centres = np.array([median(fitted[rows], shares[rows]) for rows in members])
    widths = np.array([quantiles(abs(resid[rows]), shares[rows], _MEASURED_AT) for rows in members])
    if not widths.all():
        return None
    spread = Spread(centres, widths / widths.max())
    # The gross errors are taken to lie half in each tail, so the others must be covered more often.
    levels = np.clip(0.5 + (levels - 0.5) * weights.sum() / shares.sum(), 0, 1)
    return spread, quantiles(resid / spread.at(fitted), shares, levels)


def _gross(fitted: Vector, sizes: Vector, weights: Vector) -> Mask:
    """The residuals that are gross for their third of the fitted values."""
    thirds, gross = _cut(fitted, weights, np.array([1, 2]) / 3), np.empty(len(sizes), dtype=bool)
    for rows in (thirds == number for number in range(thirds.max() + 1)):
        gross[rows] = sizes[rows] > GROSS * median(sizes[rows], weights[rows])
    return gross


def _bins(fitted: Vector, weights: Vector) -> Indices:
    """Bins that narrow toward the ends, where the spread changes fastest."""
    count = int(np.clip(np.cbrt(weights.sum() + 0.5), 2, _MOST_BINS))
    return _cut(fitted, weights, (1 - np.cos(np.pi * np.arange(1, count) / count)) / 2)


def _cut(values: Vector, weights: Vector, levels: Vector) -> Indices:
    """Numbers for the parts between these quantiles. Ties stay together, and no part is empty."""
    return np.unique(quantiles(values, weights, levels)).searchsorted(values)


def _p_value(ranks: Vector, weights: Vector, bins: Indices) -> float:
    """Conover's squared ranks test of equal spreads in the bins."""
    scores = ranks**2 - np.average(ranks**2, weights=weights)
    between = np.sum(np.bincount(bins, weights * scores) ** 2 / np.bincount(bins, weights))
    variance = np.average(scores**2, weights=weights)
    return float(chdtrc(bins.max(), between / variance)) if bins.any() and variance else 1.0
