"""The distributions that the errors may have, in units of their scale sigma.

Student's t has errors of every size. A contaminated normal has clean rows and a few gross ones.
Either, used for the other's data, overstates the evidence for a variable, so the prior has both.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr

from sparsesvr._arrays import Matrix, Vector

# Two distributions are about as wide if they share this quantile.
COMPARED_AT = 0.82
# A gross residual is so many times the median one.
GROSS = 30
_GRID = np.sinh(np.linspace(-14, 14, 4001))


class Errors(NamedTuple):
    """Standard normal errors, but for a ``share`` that are ``scale`` times a t on ``df``."""

    share: float
    scale: float
    df: float

    def __str__(self) -> str:
        if 0 < self.share < 1:
            return f"normal errors, about {self.share:.0%} of them gross"
        if self.df >= 30:
            return "nearly normal errors" if self.share else "normal errors"
        return f"t errors with about {self.df:g} df"


NORMAL = Errors(0.0, 1.0, np.inf)
# Neighbours are alike. The last t is one that few samples can tell from the normal.
_ROBUST = (
    *(Errors(1.0, 1.0, df) for df in (1, 1.5, 2, 3, 5, 10, 30, 200)),
    *(Errors(share, 10.0, 1) for share in (0.02, 0.06, 0.12, 0.25)),
)


def robust_errors(tied: float) -> tuple[Errors, ...]:
    """A t likelihood is unbounded once a share df / (df + 1) is ``tied``: stay far from that."""
    return tuple(errors for errors in _ROBUST if errors.df >= min(10 * tied / (1 - tied), 200))


def quantiles(errors: Errors, levels: Vector) -> Vector:
    """The inverse of the distribution function."""
    return np.interp(levels, _distribution(errors), _GRID)


def as_table(candidates: tuple[Errors, ...]) -> Matrix:
    """A row for each: its fields, then a quantile by which to compare their scales."""
    return np.array(
        [[*errors, *quantiles(errors, np.array([COMPARED_AT]))] for errors in candidates]
    )


@cache
def _distribution(errors: Errors) -> Vector:
    share, scale, df = errors
    return (1 - share) * ndtr(_GRID) + share * stdtr(df, _GRID / scale)
