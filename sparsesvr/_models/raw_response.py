"""With no column to scale, e1071 does not standardise the response, whose units then matter."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from sparsesvr._arrays import Vector
from sparsesvr._exceptions import warn
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.medians import median, quantiles

# A level's effect is at most the cost times its rows. With all rows that should be so many spreads.
_AMPLE_REACH = 10
# Within this factor of 1, the response's spread is not to blame for a low cost.
_UNLIKE_ONE = 5
# A tube is wide beside a spread of fewer half-widths: the second if it also holds most rows.
_WIDE, _WIDE_IF_FULL, _MOST_INSIDE = 2, 5, 0.9
_USUAL_EPSILON = 0.1
# A penalty pushes some rows just beyond the edge.
_NEAR_EDGE = 1.25
# In standard deviations, the width of the middle 90% of a normal distribution.
_NORMAL_WIDTH = 3.29
# One outlier does not move the median of so many.
_FEWEST_ROWS = 3


def has_only_factors(sample: Sample) -> bool:
    """Whether the response is raw because no number varies, which the user may not expect."""
    varies = ~sample.scaling.constant
    return bool(varies.any() and not sample.design.features.scalable[varies].any())


def spread_to_reach(sample: Sample) -> float:
    """The response's spread, with every level's effect, however rare the level."""
    return _spread(sample, _medians_of_levels(sample))


def warn_of_raw_response(sample: Sample, resid: Vector, epsilon: float, cost: float) -> None:
    """With factors alone, warn if the response's units make the tube wide or the cost low."""
    # With no noise beyond it, the tube takes its whole width off each effect.
    inside = np.abs(resid) <= _NEAR_EDGE * epsilon
    full = np.average(inside, weights=sample.weights_used) > _MOST_INSIDE
    reach = max(cost * sample.weights.sum() / _AMPLE_REACH, _UNLIKE_ONE)
    spread = _spread(sample)
    if spread < (_WIDE_IF_FULL if full else _WIDE) * min(epsilon, _USUAL_EPSILON):
        harm = f"epsilon={epsilon:g} is a wide tube that can hide effects"
    elif np.ptp(sample.y) > reach and (spread := spread_to_reach(sample)) > reach:
        harm = f"cost={cost:g} is so low that it can shrink the effects greatly"
    else:
        return
    warn(
        "Every predictor is a factor, so as in e1071 the response is not standardised. Beside its "
        f"spread of {spread:.3g}, {harm}. Pass response_scale='mad'."
    )


def _spread(sample: Sample, also: Iterable[float] = ()) -> float:
    """The response's spread, which a few outliers do not inflate, but these values ``also`` do."""
    y, weights = sample.y_used, sample.weights_used
    ends = [*quantiles(y, weights, np.array([0.05, 0.95])), *also]
    return max(float(np.ptp(ends)) / _NORMAL_WIDTH, sample.y_spread)


def _medians_of_levels(sample: Sample) -> Iterator[float]:
    y, weights, used = sample.y_used, sample.weights_used, sample.weights > 0
    for _, levels in sample.design.levels():
        for rows in pd.Series(y).groupby(levels[used]).indices.values():
            if len(rows) >= _FEWEST_ROWS:
                yield median(y[rows], weights[rows])
