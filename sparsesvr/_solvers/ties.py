"""Ties that arithmetic has broken: equal changes, each taken as after - before, differ slightly."""

import numpy as np

from sparsesvr._arrays import Vector

# The most that rounding leaves in a difference, beside its size, if five digits cancelled.
ROUNDING = 1e-10
# Copies of one value lie at least this many times nearer to each other than to any other value.
_APART = 1e5


def restore_ties(values: Vector) -> Vector:
    """The values, with the rounded copies of any common one made equal.

    Rounding has few outcomes, so the copies repeat, as measurements so close together would not.
    """
    ordered = np.sort(values)
    if (gaps := ordered[1:] - ordered[:-1]).all():
        return values
    # Copies of 0 have no size of their own.
    sizes = np.maximum(np.abs(ordered[1:]), min(ordered[-1] - ordered[0], 1.0))
    apart = gaps > ROUNDING * sizes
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
