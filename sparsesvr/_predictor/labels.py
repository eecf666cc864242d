"""Class numbers back to the user's labels, in the type in which they came, and in a file."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sparsesvr._arrays import Indices
from sparsesvr._exceptions import warn
from sparsesvr._predictor.predictor import Plain

Scalar: TypeAlias = str | int | float
# A file names one of these, so that it cannot ask pandas for any other.
_DTYPES = {
    *("object", "str", "string", "bool", "boolean", "float32", "float64", "Float32", "Float64"),
    *(f"{kind}{bits}" for kind in ("int", "uint", "Int", "UInt") for bits in (8, 16, 32, 64)),
}


def decode(classes: pd.Series, codes: Indices, index: pd.Index | None) -> pd.Series | NDArray[Any]:
    """The label of each code, missing for -1; a Series if there is an index."""
    # Whole numbers and logicals would turn into floats to make room for a missing value.
    if nullable := codes.min(initial=0) < 0 and classes.dtype.kind in "iub":
        classes = classes.convert_dtypes()
    labels = classes.reindex(codes)
    if index is not None:
        return labels.set_axis(index)
    if nullable or (codes.min(initial=0) < 0 and classes.dtype == "category"):
        return np.array([*classes.tolist(), np.nan], dtype=object)[codes]
    return labels.to_numpy(copy=True)


def classes_to_plain(classes: pd.Series) -> Plain:
    """The labels with their type, or with all the levels if they are a factor."""
    labels = as_scalars(classes)
    if labels != classes.tolist():
        warn(f"JSON has no type for a class such as {classes[0]!r}, so they are saved as text.")
    if isinstance(classes.dtype, pd.CategoricalDtype):
        levels = as_scalars(classes.cat.categories)
        return {"labels": labels, "levels": levels, "ordered": bool(classes.cat.ordered)}
    return {"labels": labels, "type": name if (name := str(classes.dtype)) in _DTYPES else "object"}


def classes_from_plain(plain: Plain, name: str) -> pd.Series:
    """The labels that gave this plain form."""
    if "levels" in plain:
        factor = pd.Categorical(plain["labels"], plain["levels"], plain["ordered"])
        return pd.Series(factor, name=name)
    if plain["type"] not in _DTYPES:
        raise ValueError("the classes are of an unknown type")
    return pd.Series(plain["labels"], dtype=plain["type"], name=name)


def as_scalars(labels: Iterable[object]) -> list[Scalar]:
    """Labels as JSON can hold them: any that is no number, logical or text becomes text."""
    plain = (label.item() if isinstance(label, np.generic) else label for label in labels)
    return [label if _is_scalar(label) else str(label) for label in plain]


def _is_scalar(label: object) -> TypeGuard[Scalar]:
    return isinstance(label, str | int) or (isinstance(label, float) and math.isfinite(label))
