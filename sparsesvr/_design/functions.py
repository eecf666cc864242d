"""The R functions that a formula may call, with R's arguments in R's order.

One that depends on the training rows has a learner. That takes the user's arguments, and returns
those with which the function itself treats any rows alike.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.arrays import BooleanArray

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._design import bases, factors, operators
from sparsesvr._design.limits import check_cells


def _log(x: Vector, base: Vector | None = None) -> Vector:
    if base is None:
        return np.log(x)
    x, base = operators.aligned(x, base)
    # log(1000) / log(10) falls short of 3.
    return np.select([base == 10, base == 2], [np.log10(x), np.log2(x)], np.log(x) / np.log(base))


def _parallel(strict: np.ufunc, lenient: np.ufunc) -> Callable[..., Vector]:
    return lambda *x, na_rm=False: operators.elementwise(lenient if na_rm else strict)(*x)


def _of_one(function: Callable[[Vector], Any]) -> Callable[..., Vector]:
    return lambda x: function(x)


def _ifelse(test: Vector, yes: Any, no: Any) -> Any:
    branches, as_vector = operators.common(yes, no)
    if any(branch.ndim > test.ndim for branch in branches):
        raise ValueError("it chooses between single columns")
    test, yes, no = operators.aligned(test, *branches)
    return as_vector(np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no)))


def _is_missing(vector: Any) -> BooleanArray:
    return operators.logical(pd.isna(vector).astype(float))


def _concatenate(*vectors: Any) -> Any:
    check_cells(sum(vector.size for vector in vectors), 1)
    parts, as_vector = operators.common(*vectors)
    return as_vector(np.concatenate([part.ravel("F") for part in parts])) if parts else np.empty(0)


def _mean(x: Matrix) -> Vector:
    """R's two passes in extended precision, so that a value at the mean falls on neither side."""
    extended, counts = x.astype(np.longdouble), (~np.isnan(x)).sum(axis=0)
    first = np.nansum(extended, axis=0) / counts
    correction = np.nansum(extended - first, axis=0) / counts
    return np.where(np.isfinite(first), first + correction, first).astype(float)


def _learn_scale(x: Matrix, center: Any = None, scale: Any = None) -> dict[str, Any]:
    def chosen(given: Any, usual: Vector, neutral: float) -> Vector:
        if given is None or (isinstance(given, BooleanArray) and len(given) == 1):
            return usual if given is None or given[0] else np.full(len(usual), neutral)
        return operators.numbers(given, "center or scale")

    x = x[:, None] if x.ndim == 1 else x
    counts = (~np.isnan(x)).sum(axis=0)
    center = chosen(center, _mean(x), 0)
    squares = np.nansum(_scale(x, center, np.ones(len(counts))) ** 2, axis=0)
    return {
        "center": center,
        "scale": chosen(scale, np.sqrt(squares / np.maximum(counts - 1, 1)), 1),
    }


def _scale(x: Matrix, center: Any, scale: Any) -> Matrix:
    x = x[:, None] if x.ndim == 1 else x
    center, scale = operators.numbers(center, "center"), operators.numbers(scale, "scale")
    if not center.shape == scale.shape == x.shape[1:]:
        raise ValueError("center and scale need one number for each column")
    if not (np.isfinite(center).all() and np.isfinite(scale).all() and scale.all()):
        raise ValueError("it is constant, infinite or missing, and so cannot be scaled")
    return (x - center) / scale


def _known(x: Vector, na_rm: bool) -> Vector:
    if np.isnan(x).any() and not na_rm:
        raise ValueError("a value is missing, and so would the result be; pass na.rm = TRUE")
    if len(known := x[~np.isnan(x)]) < 2:
        raise ValueError("a summary needs at least two values")
    return known


def _summary(function: Callable[[Vector], Any]) -> Callable[..., Any]:
    return lambda x, *, na_rm=False: function(_known(x, na_rm))


def _quantile(x: Vector, probs: Vector | None = None, na_rm: bool = False) -> Vector:
    return bases.quantiles(_known(x, na_rm), np.linspace(0, 1, 5) if probs is None else probs)


_AS_IN_NUMPY = "abs cos exp expm1 floor log10 log1p log2 round sign sin sqrt tan tanh"
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _of_one(getattr(np, name)) for name in _AS_IN_NUMPY.split()},
    "as.factor": factors.as_factor,
    "as.numeric": _of_one(np.asarray),
    "bs": bases.bs,
    "c": _concatenate,
    "C": factors.factor,
    "ceiling": _of_one(np.ceil),
    "cut": factors.cut,
    "factor": factors.factor,
    "I": lambda vector: vector,
    "ifelse": _ifelse,
    "is.na": _is_missing,
    "list": lambda *, alpha, norm2: {"alpha": alpha, "norm2": norm2},
    "log": _log,
    "ns": bases.ns,
    "offset": _of_one(np.asarray),
    "ordered": lambda categories, levels=None, labels=None: factors.factor(
        categories, levels, labels, ordered=True
    ),
    "pmax": _parallel(np.maximum, np.fmax),
    "pmin": _parallel(np.minimum, np.fmin),
    "poly": bases.poly,
    "relevel": factors.relevel,
    "scale": _scale,
}
LEARNERS: dict[str, Callable[..., dict[str, Any]]] = {
    "as.factor": factors.learn_factor,
    "bs": bases.learn_bs,
    "C": factors.learn_factor,
    "cut": factors.learn_cut,
    "factor": factors.learn_factor,
    "ns": bases.learn_ns,
    "ordered": factors.learn_factor,
    "poly": bases.learn_poly,
    "relevel": factors.learn_relevel,
    "scale": _learn_scale,
}
# Each is replaced by its value in the training rows.
SUMMARIES: dict[str, Callable[..., Any]] = {
    **{name: _summary(getattr(np, name)) for name in ("max", "median", "min")},
    "mean": _summary(_mean),
    "quantile": _quantile,
    "sd": _summary(lambda x: x.std(ddof=1)),
}
NAMES = sorted({*FUNCTIONS, *SUMMARIES} - {"list"}, key=lambda name: (name.lower(), name))
