"""Warnings of what was lost with the rows that resisting set aside."""

import numpy as np
from scipy.special import betainc

from sparsesvr._exceptions import LeverageWarning, warn
from sparsesvr._fitting.sample import Sample
from sparsesvr._models.cautions import first_few

# A level is singled out if it loses this share of its rows, and so many times the others' share,
# as a binomial count would so rarely. A numeric column with so few values has levels too.
_THINNED, _TIMES, _RARELY, _MOST_DOSES = 0.2, 4, 0.01, 10
_FEW_ROWS = 5


def warn_of_lost_levels(sample: Sample) -> None:
    """Name each factor with a level whose rows were all set aside."""
    design, set_aside = sample.design, np.broadcast_to(sample.set_aside, len(sample.y))
    if found := [
        f"row {design.y.index[lost][0]}'s level of {factor!r}"
        for factor, confined in design.confined_levels(set_aside)
        if (lost := confined & set_aside).any()
    ]:
        warn(
            f"Resisting set aside every row with {first_few(found)}. The fit knows nothing of "
            "that level, so do not rely on its coefficient or on predictions for it.",
            LeverageWarning,
        )


def warn_of_thinned_levels(sample: Sample) -> None:
    """Name each level that lost a far larger share of its rows than the others did."""
    design, used = sample.design, sample.design.weights > 0
    if (aside := used & sample.set_aside).sum() < _FEW_ROWS:
        return
    numeric, found = set(design.measurements.names), []
    for name, levels in design.strata(most_values=_MOST_DOSES):
        lost, rows = np.bincount(levels, aside), np.bincount(levels, used)
        elsewhere = (lost.sum() - lost) / np.maximum(rows.sum() - rows, 1)
        thinned = (lost >= _FEW_ROWS) & (lost > np.maximum(_THINNED, _TIMES * elsewhere) * rows)
        by_chance = betainc(np.maximum(lost, 1), rows - lost + 1, lost.sum() / rows.sum())
        thinned &= by_chance * design.X.shape[1] < _RARELY
        # A factor's level that is wholly lost has a warning of its own.
        thinned &= (lost < rows) | (name in numeric)
        for level in np.flatnonzero(thinned):
            row = design.y.index[aside & (levels == level)][0]
            found.append(f"{lost[level]:,.0f} of the {rows[level]:,.0f} like row {row} in {name!r}")
    if found:
        warn(
            f"The rows set aside include {first_few(found)}, and few of the others. If they are no "
            "slips but a group that lies apart, such as the highest dose, its effect can be lost "
            "or misstated: do not resist.",
            LeverageWarning,
        )


def warn_of_stretched_inputs(sample: Sample) -> None:
    """Name each input of a spline or a polynomial whose range is mostly that of rows set aside."""
    if found := [
        repr(name)
        for name, column in sample.design.expanded.items()
        if np.ptp(column[sample.design.weights > 0]) > 2 * np.ptp(column[sample.weights > 0])
    ]:
        warn(
            f"The rows set aside still stretch the range of {first_few(found)}. Splines and "
            "poly() are computed from all rows, and can then fit the others badly. If they are "
            "slips, drop the rows in set_aside from the data, and fit again.",
            LeverageWarning,
        )
