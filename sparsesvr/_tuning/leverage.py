"""Setting aside rows that are far out in the predictors and disagree with the rest."""

import numpy as np
from scipy.special import ndtri

from sparsesvr._arrays import take_columns
from sparsesvr._design import Rows
from sparsesvr._fitting.regression.average import AverageSpec
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.medians import median, robust_spread, upper_quartile
from sparsesvr._tuning.parallel import one_blas_thread

_HALF_BAND = ndtri(0.995)
_QUARTILES, _TO_BAND = np.array([0.25, 0.5, 0.75]), _HALF_BAND / ndtri(0.75)
# The errors that come with 100 draws are evenly spread quantiles, from 0.005 to 0.995.
_PILOT = AverageSpec(robust=True, n_chains=1, n_draws=100)
# Nearer than this, a row that the band cannot test is more often a long tail than a slip.
_VERY_FAR = 3


def resist(sample: Sample) -> Sample:
    """The sample without the far rows that the other rows' 99% band does not vouch for.

    Rows of weight 0 have no say but are judged too, as a fold's held-out rows must be.
    """
    distance = sample.distances().max(axis=1, initial=0.0)
    # No more than a quarter of the rows count as far.
    far = distance > max(upper_quartile(distance[:, None], sample.weights)[0], 1.0)
    if not far.any():
        return sample.setting_aside(far)
    with one_blas_thread():
        pilot = _PILOT.fit(sample.without(far)).predictor
    X, y = take_columns(sample.design.X[far], pilot.needed), sample.y[far]
    # By its quartiles, so that a few draws without the far variable cannot admit the row.
    lower, middle, upper = pilot.prediction_quantiles(Rows.of(X), _QUARTILES, noisy=False).T
    of_line = (upper - lower) * _TO_BAND
    of_noise = pilot.spread.at(middle) * pilot.step * np.ptp(pilot.noise)
    outside = np.abs(y - middle) > np.hypot(of_line, of_noise) / 2
    # A band wider than the responses' own would pass an ordinary one whatever its predictors.
    near = ~far & (sample.weights > 0)
    others = sample.y[near], sample.weights[near]
    reach = _HALF_BAND * robust_spread(*others)
    untested = (of_line > 2 * reach) & (np.abs(y - median(*others)) < reach)
    far[far] = outside | (untested & (distance[far] > _VERY_FAR))
    return sample.setting_aside(far)
