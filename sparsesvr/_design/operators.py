"""R's vectors and operators, in which a value may be missing.

A vector is floats with NaN, a pandas BooleanArray, text as objects with None, or a Categorical.
A constant is a vector of one value, and only numbers can have several columns.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from pandas.arrays import BooleanArray

from sparsesvr._arrays import Mask, Vector
from sparsesvr._design import values
from sparsesvr._design.limits import MAX_LEVELS
from sparsesvr._design.values import Values
from sparsesvr._exceptions import warn


def constant(value: float | str | bool | None) -> Any:
    """A vector of one value."""
    if isinstance(value, bool | None):
        return logical(np.array([value], dtype=float))
    return np.array([value], dtype=object if isinstance(value, str) else float)


def padded(given: Values, present: Mask) -> Any:
    """A column's vector, from the values that are present. With none it is logical, as in R."""
    if not len(given):
        return logical(np.full(len(present), np.nan))
    if isinstance(given, pd.Categorical):
        return given.take(np.where(present, present.cumsum() - 1, -1), allow_fill=True)
    vector = np.full(len(present), None if values.is_text(given) else np.nan)
    vector[present] = given
    return logical(vector) if given.dtype == bool else vector


def logical(numbers: Vector) -> BooleanArray:
    """Numbers as logicals."""
    if numbers.ndim > 1:
        raise ValueError("logic needs one column, not several")
    return BooleanArray(numbers != 0, np.isnan(numbers))


def numbers(vector: Any, name: str) -> Vector:
    """A vector as floats, if it is numbers or logicals."""
    if isinstance(vector, BooleanArray):
        return vector.to_numpy(dtype=float, na_value=np.nan)
    return values.as_numbers(vector, name)


def factor(vector: Any) -> pd.Categorical:
    """A vector as a factor. One of logicals has both levels."""
    if isinstance(vector, BooleanArray):
        codes = vector.to_numpy(dtype=int, na_value=-1)
        return values.factor_of(codes, ["FALSE", "TRUE"], ordered=False)
    if np.ndim(vector) != 1:
        raise ValueError("a factor needs one column, not several")
    return values.as_factor(vector)


def common(*vectors: Any) -> tuple[list[Any], Callable[[Any], Any]]:
    """Plain arrays of the one type that can hold them all, and the way back to a vector."""
    if any(map(_is_words, vectors)):
        return [np.asarray(factor(vector), dtype=object) for vector in vectors], np.asarray
    all_logical = all(isinstance(vector, BooleanArray) for vector in vectors)
    return [numbers(vector, "it") for vector in vectors], logical if all_logical else np.asarray


def aligned(*arrays: Any) -> list[Any]:
    """Arrays that pair row by row, or are single values. R would recycle others in silence."""
    if len({len(array) for array in arrays} - {1}) > 1:
        raise ValueError("its parts have different lengths; to test for several values, use %in%")
    if len({array.shape[1] for array in arrays if array.ndim > 1}) > 1:
        raise ValueError("its parts have different numbers of columns")
    wide = any(array.ndim > 1 for array in arrays)
    return [array[:, None] if wide and array.ndim == 1 else array for array in arrays]


def elementwise(function: np.ufunc) -> Callable[..., Vector]:
    """An arithmetic operator, for any number of operands."""
    return lambda *operands: reduce(function, aligned(*operands))


def _is_words(vector: Any) -> bool:
    return values.is_text(vector) or isinstance(vector, pd.Categorical)


def _comparable(left: Any, right: Any) -> list[Any]:
    """R compares text and numbers as text, which one stray word in a column turns into nonsense."""
    for words, other in [(left, right), (right, left)]:
        if _is_words(words) and not _is_words(other):
            values.warn_of_respelt(levels := factor(words).categories, factor(other).categories)
            stray = levels[np.isnan(pd.to_numeric(levels.tolist(), errors="coerce"))]
            if values.is_text(words) and values.is_numeric(other) and 0 < len(stray) < len(levels):
                warn(
                    f"Text such as {stray[0]!r} is compared with a number, and counts as unequal. "
                    "If it is a missing value, mark it so; if not, quote the number."
                )
    return common(left, right)[0]


def _comparison(function: np.ufunc) -> Callable[[Any, Any], BooleanArray]:
    def compare(left: Any, right: Any) -> BooleanArray:
        left, right = aligned(*_comparable(left, right))
        return logical(np.where(pd.isna(left) | pd.isna(right), np.nan, function(left, right)))

    return compare


def _connective(decisive: bool) -> Callable[[Vector, Vector], BooleanArray]:
    """A side that is false settles "and", and a true one "or", even if the other is missing."""

    def connect(left: Vector, right: Vector) -> BooleanArray:
        left, right = (np.abs(np.sign(side)) for side in aligned(left, right))
        return logical(np.where((left == decisive) | (right == decisive), decisive, left * right))

    return connect


def _is_in(left: Any, right: Any) -> BooleanArray:
    left, right = _comparable(left, right)
    found = np.where(pd.isna(left), pd.isna(right).any(), pd.Series(left).isin(right))
    return logical(found.astype(float))


def _sequence(start: Vector, end: Vector) -> Vector:
    if start.size != 1 or end.size != 1 or not abs(span := (end - start).item()) < MAX_LEVELS:
        raise ValueError(f"a:b here counts from one number to another, at most {MAX_LEVELS:,} on")
    return start + np.sign(span) * np.arange(int(abs(span) + 1e-10) + 1)


SIGNS: dict[str, Callable[[Vector], Any]] = {
    "+": np.positive,
    "-": np.negative,
    "!": lambda x: ~logical(x),
}
ON_NUMBERS: dict[str, Callable[[Vector, Vector], Any]] = {
    "+": elementwise(np.add),
    "-": elementwise(np.subtract),
    "*": elementwise(np.multiply),
    "/": elementwise(np.divide),
    "^": elementwise(np.power),
    "%%": elementwise(np.mod),
    "%/%": elementwise(np.floor_divide),
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    "&": _connective(False),
    "|": _connective(True),
    ":": _sequence,
}
ON_ANY_VALUES: dict[str, Callable[[Any, Any], Any]] = {
    "==": _comparison(np.equal),
    "!=": _comparison(np.not_equal),
    "%in%": _is_in,
}
