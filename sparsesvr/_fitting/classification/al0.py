"""The regression's adaptive L0 penalty inside a classifier. This is in neither paper."""

import numpy as np

from sparsesvr._fitting.classification.losses import MarginLoss
from sparsesvr._fitting.classification.pairs import Pair

_MAX_ROUNDS = 100
_TOL = 1e-3
# A variable that moves the planes by less than this, beside a margin of 1, is dropped.
_NEGLIGIBLE = 1e-3


def select_variables(loss: MarginLoss, pair: Pair) -> Pair:
    """The pair with only the variables that the adaptive ridge keeps.

    Each round multiplies every column by the length of its two weights in the round before, so
    that the ridge comes to charge each variable alike. A round that fails ends the loop at the
    last set that had planes; if that is the first, all are kept, for the caller to say why.
    """
    spreads, kept = pair.moments.spreads(), np.arange(pair.basis.width)
    scales, solved = np.ones(len(kept)), kept
    for _ in range(_MAX_ROUNDS):
        solution = next(loss.solve_each([loss], pair.narrowed(kept, scales)))
        if not (solution and solution.converged):
            break
        solved, growth = kept, np.hypot(*solution.planes)
        growth[0] = 1.0
        scales = scales * growth
        stays = (scales * spreads[kept] > _NEGLIGIBLE) | (kept == 0)
        if stays.all() and np.abs(growth - 1).max() < _TOL:
            break
        kept, scales = kept[stays], scales[stays]
    return pair.narrowed(solved, np.ones(len(solved)))
