"""With factors alone, e1071 does not standardise the response, whose units then matter."""

import numpy as np

from sparsesvr._exceptions import warn
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.medians import quantiles, robust_spread

# A level's effect is at most the cost times its rows. With all rows that should be so many spreads.
_AMPLE_REACH = 10
# Within this factor of 1, the response's spread is not to blame.
_UNLIKE_ONE = 5
# In standard deviations, the width of the middle 90% of a normal distribution.
_NORMAL_WIDTH = 3.29


def raw_spread(sample: Sample) -> float:
    """The response's spread if factors alone leave it unstandardised, and otherwise 1.

    A few outliers do not inflate it, but unlike the MAD it shows the effect of a minority's level.
    """
    varies = ~sample.scaling.constant
    if not varies.any() or sample.design.features.scalable[varies].any():
        return 1.0
    y, weights = sample.y[sample.weights > 0], sample.weights[sample.weights > 0]
    width = float(np.ptp(quantiles(y, weights, np.array([0.05, 0.95]))))
    return max(width / _NORMAL_WIDTH, robust_spread(y, weights))


def warn_of_raw_response(sample: Sample, epsilon: float, cost: float) -> None:
    """Warn if such a response's units make the tube wide or the cost low."""
    spread = raw_spread(sample)
    if spread < min(2 * epsilon, 1 / _UNLIKE_ONE):
        harm = f"epsilon={epsilon:g} is a wide tube that can hide effects"
    elif spread > max(cost * sample.weights.sum() / _AMPLE_REACH, _UNLIKE_ONE):
        harm = f"cost={cost:g} is so low that it can shrink the effects greatly"
    else:
        return
    warn(
        "Every predictor is a factor, so as in e1071 the response is not standardised. Beside its "
        f"spread of {spread:.3g}, {harm}. Pass response_scale='mad', and tune the cost."
    )
