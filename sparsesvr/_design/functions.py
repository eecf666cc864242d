"""The R functions that a formula may call."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Matrix, Vector
from sparsesvr._design.limits import check_cells
from sparsesvr._design.values import Values, as_factor, level_name

# What a function learns from the training rows, to treat new rows in the same way.
Memory = dict[str, Any]


def _log(x: Vector, base: float = np.e) -> Vector:
    return np.log(x) / np.log(base)


def _factor(x: Values, levels: Values | None = None, ordered: bool = False) -> pd.Categorical:
    factor = as_factor(x)
    if levels is not None:
        names = [level_name(level) for level in levels]
        if unlisted := sorted(set(factor) - set(names)):
            raise ValueError(f"its levels leave out {unlisted[0]!r}")
        factor = factor.set_categories(names)
    return factor.as_ordered() if ordered else factor


def _relevel(x: Values, ref: Values, *, memory: Memory) -> pd.Categorical:
    factor, first = as_factor(x), level_name(np.asarray(ref).item())
    if first not in memory.setdefault("levels", factor.categories):
        raise ValueError(f"there is no level {first!r}")
    return factor.set_categories([first, *factor.categories.drop(first, errors="ignore")])


def _poly(x: Vector, degree: Vector, *, raw: bool = False, memory: Memory) -> Matrix:
    from formulaic.transforms import poly

    order = _checks.whole("the degree", float(degree))
    check_cells(len(x), order)
    if not memory and order >= len(np.unique(x)):
        raise ValueError("the degree must be less than the number of distinct values")
    memory["trained"] = True
    return np.asarray(poly(x, order, raw=bool(raw), _state=memory))


def _scale(x: Vector, *, memory: Memory) -> Vector:
    if not memory:
        memory.update(mean=x.mean(), sd=x.std(ddof=1))
    return (x - memory["mean"]) / memory["sd"]


ON_NUMBERS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(np, name)
        for name in ("abs", "cos", "exp", "floor", "log10", "log1p", "log2", "sin", "sqrt", "tan")
    },
    "as.numeric": np.asarray,
    "ceiling": np.ceil,
    "log": _log,
    "pmax": np.maximum,
    "pmin": np.minimum,
    "poly": _poly,
    "scale": _scale,
}
ON_ANY_VALUES: dict[str, Callable[..., Any]] = {
    "I": lambda x: x,
    "c": lambda *items: np.array(items),
    "factor": _factor,
    "as.factor": _factor,
    "C": _factor,
    "ordered": lambda x, levels=None: _factor(x, levels, ordered=True),
    "relevel": _relevel,
    "ifelse": np.where,
}
REMEMBERING = {"poly", "relevel", "scale"}
