"""The cells of interactions: combinations of levels, numbered with the first factor's fastest."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from sparsesvr._arrays import Indices, Mask, Vector
from sparsesvr._design.coding import CodedTerm, Factor, label
from sparsesvr._design.values import Values
from sparsesvr._design.variables import Variable
from sparsesvr._exceptions import warn

# Under a term's label, the numbers of the cells that had no weight.
EmptyCells = Mapping[str, Sequence[int]]


def empty_cells(
    terms: Sequence[CodedTerm], training: Mapping[Variable, Values], weights: Vector
) -> EmptyCells:
    """The cells that have no weight though each of their levels has, in each term with any."""
    found = {}
    for term in terms:
        if len(factors := _factors(term)) > 1:
            possible = reduce(np.kron, [np.array(f.shares, dtype=bool) for f in factors[::-1]])
            totals = np.bincount(_cells(factors, training), weights, len(possible))
            if empty := np.flatnonzero(possible & (totals == 0)).tolist():
                found[label(term)] = empty
    return found


def in_empty_cell(
    term: CodedTerm, empty: Sequence[int], given: Mapping[Variable, Values], *, quietly: bool
) -> Mask:
    """The rows whose levels are each known, but were never seen together."""
    factors = _factors(term)
    rows = np.isin(_cells(factors, given), empty)
    if rows.any() and not quietly:
        levels = (f"{f.variable.label} = {given[f.variable][rows.argmax()]!r}" for f in factors)
        warn(
            f"No row of the fit had {' with '.join(levels)}, so the data say nothing of "
            f"{label(term)} there. Pass unseen='average' to predict such rows all the same, or "
            "unseen='missing'."
        )
    return rows


def _factors(term: CodedTerm) -> list[Factor]:
    return [part for part in term if isinstance(part, Factor)]


def _cells(factors: Sequence[Factor], given: Mapping[Variable, Values]) -> Indices:
    """Each row's cell, or -1 if one of its levels is unknown."""
    codes = np.array([factor.codes(given[factor.variable]) for factor in factors])
    cells = np.ravel_multi_index(codes, [len(f.levels) for f in factors], "clip", "F")
    return np.where((codes < 0).any(axis=0), -1, cells)
