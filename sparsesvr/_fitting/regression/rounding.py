"""Effects that an average may have lost to the limits of its arithmetic."""

import numpy as np

from sparsesvr._exceptions import ConvergenceWarning, warn
from sparsesvr._fitting.regression.average import AverageFit
from sparsesvr._fitting.regression.exact_fit import MANY

# In the response's spreads: a standardised slope so large that rounding may hide a larger one.
_OUT_OF_REACH = 1e5
# A residual beyond so many sigmas is an outlier, and one below this share of the terms is none.
_OUTLYING, _ROUNDING = 100, 1e-12


def warn_of_rounding(fit: AverageFit) -> None:
    """Warn of columns that are almost too collinear, and of noise that is too small to be seen."""
    sizes = np.abs(fit.posterior.mean[1:]) / fit.posterior.problem.spread
    if sizes.max() > _OUT_OF_REACH:
        warn(
            f"{fit.sample.design.features.names[int(sizes.argmax())]!r} is so nearly a "
            "combination of other columns that rounding may hide part of their effect. Centre "
            "the variables before taking powers or products, or use poly().",
            ConvergenceWarning,
        )
    elif fit.posterior.nearly_exact and (left := _unexplained(fit)):
        warn(
            f"The fit leaves residuals of about {left:.2g}, a millionth of the response's spread "
            "or less. Effects of that size cannot be seen, and intervals are too wide. If they "
            "matter, take the main part out of the response, as with offset().",
            ConvergenceWarning,
        )


def _unexplained(fit: AverageFit) -> float:
    """The median residual of least squares on a draw's columns, or 0 if the data have no noise."""
    sample, coef = fit.sample, fit.units.to_data(fit.posterior.typical_draw)
    X, slopes = sample.design.X[:, coef[1:] != 0], coef[1:][coef[1:] != 0]
    resid, sigma = sample.y - coef[0] - X @ slopes, fit.posterior.sigma.max() * fit.units.y_unit
    near = (sample.weights > 0) & (np.abs(resid) < _OUTLYING * sigma)
    # A fit that discounts many rows, or has a column for most, is exact for other reasons.
    if np.average(near, weights=sample.weights) <= 1 - MANY or near.sum() <= 2 * len(slopes):
        return 0.0
    X, resid = X[near] * slopes, resid[near] - resid[near].mean()
    centred = X - X.mean(axis=0)
    left = float(
        np.median(np.abs(resid - centred @ np.linalg.lstsq(centred, resid, rcond=None)[0]))
    )
    return left if left > _ROUNDING * (abs(coef[0]) + np.abs(X).sum(axis=1).mean()) else 0.0
