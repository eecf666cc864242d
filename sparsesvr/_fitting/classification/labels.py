"""The user's class labels to numbers from 0."""

import math

import numpy as np
import pandas as pd

from sparsesvr._arrays import Indices, Vector
from sparsesvr._design import Design, values
from sparsesvr._exceptions import warn

MAX_CLASSES = 100
_FEW_CLASSES = 20


def encode(design: Design, weights: Vector) -> tuple[pd.Series, Indices]:
    """The classes that occur, in level order or else sorted, and each row's place among them.

    A class that has only weight 0 is no class, and its rows have the code -1.
    """
    y = design.y
    # Without the hint, which a Series ignores, the hash table has room for a class in every row.
    codes = pd.factorize(y.values, sort=True, size_hint=MAX_CLASSES)[0]  # type: ignore[arg-type]
    counts = np.bincount(codes, weights)
    example = np.empty(len(counts), dtype=np.intp)
    example[codes] = np.arange(len(y))
    classes = y.iloc[example[counts > 0]].reset_index(drop=True)
    # Predictions are these, repeated, whatever the user's table forbade.
    classes.flags.allows_duplicate_labels = True
    n_rows = max(float(counts.sum()), int(np.count_nonzero(weights)))
    _check_classes(classes, n_rows, design.response.written)
    renumbered = np.full(len(counts), -1)
    renumbered[counts > 0] = np.arange(len(classes))
    return classes, renumbered[codes]


def _check_classes(classes: pd.Series, n_rows: float, written: str) -> None:
    """Refuse a response with one class, or one that is a measurement rather than a class."""
    name, count = str(classes.name), len(classes)
    if count == 1:
        raise ValueError(
            f"{name!r} has only one class, {classes.tolist()[0]!r}, in the rows used. "
            "A classifier needs at least two."
        )
    numeric = values.is_numeric(given := values.read(classes, name))
    if numeric and not np.isfinite(given).all():
        raise ValueError(f"{name!r} has an infinite value. Correct it, or mark it as missing.")
    fractional = numeric and count > 2 and np.any(np.asarray(given) % 1)
    many = count > max(4, n_rows / 2) or (numeric and count > max(_FEW_CLASSES, math.sqrt(n_rows)))
    if (fractional or many) and classes.dtype != "category":
        as_classes = f" If these are classes, make it categorical: factor({written})."
        raise ValueError(
            f"{name!r} looks continuous, or like an identifier: it has {count:,} distinct values, "
            f"such as {classes.tolist()[1]!r}, in {n_rows:,.0f} rows. For a numeric response use "
            f"SparseSVR.{as_classes * (count <= MAX_CLASSES)}"
        )
    if count > MAX_CLASSES:
        raise ValueError(
            f"{name!r} has {count:,} classes; the limit is {MAX_CLASSES}, since every two of them "
            "get a fit of their own. Merge rare classes."
        )
    _warn_of_lost_order(classes, given, written)


def _warn_of_lost_order(classes: pd.Series, given: values.Values, written: str) -> None:
    """An Arrow dictionary's order may be the user's levels, or only that of first appearance."""
    if isinstance(given, pd.Categorical) and np.any(np.diff(given.codes) < 0):
        warn(
            f"The classes of {classes.name!r} are sorted, with {classes.tolist()[0]!r} first, "
            "though its Arrow dictionary has another order. Signs, and options for each class, "
            f"follow the classes. To keep that order, write factor({written})."
        )
