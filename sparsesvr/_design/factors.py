"""R's functions that make factors."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from pandas.arrays import BooleanArray

from sparsesvr import _checks
from sparsesvr._arrays import Vector
from sparsesvr._design import operators, values
from sparsesvr._design.limits import check_levels


def learn_factor(
    categories: pd.Categorical,
    levels: Any = None,
    labels: Any = None,
    *,
    ordered: bool | None = None,
) -> dict[str, Any]:
    """The levels, wherever they are listed or stand for labels."""
    learnt: dict[str, Any] = {}
    if levels is not None or labels is not None:
        found = categories.remove_unused_categories().categories.tolist()
        learnt["levels"] = found if levels is None else _names(levels)
        if unlisted := sorted(set(found).difference(learnt["levels"])):
            raise ValueError(f"its levels leave out {unlisted[0]!r}")
    if labels is not None:
        names, count = _names(labels), len(learnt["levels"])
        is_prefix = len(names) == 1 < count
        learnt["labels"] = [f"{names[0]}{k + 1}" for k in range(count)] if is_prefix else names
    return learnt if ordered is None else learnt | {"ordered": ordered}


def factor(
    categories: pd.Categorical,
    levels: Any = None,
    labels: Any = None,
    *,
    ordered: bool | None = None,
) -> pd.Categorical:
    """R's ``factor``, except that a value outside ``levels`` stays, to be met as an unseen one."""
    made = categories.remove_unused_categories()
    if levels is not None:
        listed = _names(levels)
        if len(set(listed)) < len(listed):
            raise ValueError("its levels are not distinct")
        names = listed if labels is None else _names(labels)
        if len(names) != len(listed):
            raise ValueError(f"it has {len(listed)} levels, but {len(names)} labels")
        others, taken = made.categories.difference(listed).tolist(), set(names)
        apart = [f"{other} (unlisted)" if other in taken else other for other in others]
        made = values.factor_of(
            made.set_categories(listed + others).codes, names + apart, bool(made.ordered)
        )
    return made.set_categories(made.categories, ordered=ordered)


def as_factor(
    categories: pd.Categorical, levels: Any = None, *, ordered: bool | None = None
) -> pd.Categorical:
    """R's ``as.factor``, which leaves a factor as it is, unused levels and all."""
    if levels is None and ordered is None:
        return categories
    return factor(categories, levels, ordered=ordered)


def learn_relevel(vector: Any, ref: Any) -> dict[str, Any]:
    """The name of the first level. Of a factor's levels, a number picks one by position."""
    if len(ref) != 1:
        raise ValueError("ref must be one level")
    levels, (name,) = operators.factor(vector).categories.tolist(), _names(ref)
    counts = isinstance(vector, pd.Categorical) and values.is_numeric(ref)
    if counts and ref.item() in range(1, len(levels) + 1):
        name = levels[int(ref.item()) - 1]
    if name not in levels:
        raise ValueError(f"there is no level {name!r}")
    return {"ref": name}


def relevel(vector: Any, ref: Any) -> pd.Categorical:
    """The factor with the level named ``ref`` first, and so no longer ordered."""
    made, (first,) = operators.factor(vector), _names(ref)
    return made.set_categories(
        [first, *made.categories.drop(first, errors="ignore")], ordered=False
    )


def learn_cut(
    x: Vector,
    breaks: Vector,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> dict[str, Any]:
    """The breaks and the intervals' names. One number asks for that many equal intervals."""
    if breaks.size == 1:
        check_levels("cut()", count := _checks.whole("the number of intervals", breaks.item(), 2))
        known = x[~np.isnan(x)]
        if not (known.size and 0 < np.ptp(known) < np.inf):
            raise ValueError("equal intervals need finite values that vary")
        breaks = np.linspace(known.min(), known.max(), count + 1)
        breaks[[0, -1]] += np.ptp(known) / np.array([-1000, 1000])
    if isinstance(labels, BooleanArray):
        raise ValueError("labels must be the intervals' names")
    breaks = _checked(np.sort(breaks))
    names = _intervals(breaks, include_lowest, right, dig_lab) if labels is None else _names(labels)
    options = {"include_lowest": include_lowest, "right": right, "ordered_result": ordered_result}
    return {"breaks": breaks, "labels": names} | options


def cut(
    x: Vector, breaks: Vector, labels: Any, include_lowest: bool, right: bool, ordered_result: bool
) -> pd.Categorical:
    """The interval that each value lies in; outside them all it is missing."""
    count, names = len(_checked(breaks)) - 1, _names(labels)
    if len(names) != count or x.ndim > 1:
        raise ValueError(f"it needs one column, and a label for each of its {count} intervals")
    codes = np.searchsorted(breaks, x, side="left" if right else "right") - 1
    if include_lowest:
        codes[x == breaks[0 if right else -1]] = 0 if right else count - 1
    codes[codes == count] = -1
    return values.factor_of(codes, names, ordered_result)


def _checked(breaks: Vector) -> Vector:
    check_levels("cut()", len(breaks) - 1)
    if breaks.ndim > 1 or len(breaks) < 2 or not (breaks[1:] > breaks[:-1]).all():
        raise ValueError("its breaks must be distinct numbers")
    return breaks


def _intervals(breaks: Vector, include_lowest: bool, right: bool, fewest_digits: int) -> list[str]:
    """R's names, such as "(0,2.5]", with as many digits as keep the ends apart."""
    # R pads Inf to the width of -Inf.
    infinity = " Inf" if breaks[0] == -np.inf else "Inf"
    for digits in range(min(fewest_digits, 50), max(12, fewest_digits) + 1):
        ends = [
            f"{end + 0:.{digits}g}".replace("-inf", "-Inf").replace("inf", infinity)
            for end in breaks
        ]
        if len(set(ends)) == len(ends):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(breaks))]
    pairs = map(",".join, pairwise(ends))
    names = [f"({pair}]" if right else f"[{pair})" for pair in pairs]
    if include_lowest:
        names[0 if right else -1] = f"[{names[0 if right else -1][1:-1]}]"
    return names


def _names(vector: Any) -> list[str]:
    made = operators.factor(vector)
    if made.isna().any():
        raise ValueError("a level or a label cannot be missing")
    return list(map(str, made))
