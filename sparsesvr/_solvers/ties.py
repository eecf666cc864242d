"""Ties that arithmetic has broken: equal changes, each taken as after - before, differ slightly."""

import numpy as np

from sparsesvr._arrays import RESOLUTION, Vector

# The most that rounding leaves in a difference: beside its size, if five digits cancelled, and
# outright, so that large whole numbers such as timestamps stay apart.
ROUNDING, _OUTRIGHT = 1e-10, 1e-7
# Copies of 0 have no size, but show that they are left from a cancellation by their few bits.
_FEW_BITS = 20
# Copies of one value lie at least this many times nearer to each other than to any other value.
_APART = 1e5


def restore_ties(values: Vector) -> Vector:
    """The values, with the rounded copies of any common one made equal.

    Rounding has few outcomes, so the copies repeat, as measurements so close together would not.
    """
    ordered = np.sort(values)
    if (gaps := ordered[1:] - ordered[:-1]).all():
        return values
    apart = gaps > np.minimum((slack := _slack(ordered))[1:], slack[:-1])
    if not apart.any() or not gaps[~apart].any():
        return values
    # Runs of values that are all but equal.
    first, last = np.flatnonzero(np.append(True, apart)), np.flatnonzero(np.append(apart, True))
    n_distinct = np.add.reduceat(np.append(True, gaps > 0), first)
    around = np.concatenate([[np.inf], gaps[apart], [np.inf]])
    alone = _APART * (ordered[last] - ordered[first]) < np.minimum(around[:-1], around[1:])
    copies = alone & (2 * n_distinct <= 1 + last - first)
    run = ordered[last].searchsorted(values)
    return np.where(copies[run], ordered[(first + last) // 2][run], values)


def _slack(values: Vector) -> Vector:
    """How far rounding may have moved each."""
    bits = np.frexp(values)[0] * 2**_FEW_BITS
    sizes = np.maximum(np.abs(values), bits == np.rint(bits))
    return np.maximum(RESOLUTION * sizes, np.minimum(ROUNDING * sizes, _OUTRIGHT))
