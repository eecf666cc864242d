"""Measures of a classifier: each takes the actual labels, then the predicted ones."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsesvr._arrays import Vector
from sparsesvr._design import rows, tables
from sparsesvr._exceptions import warn

__all__ = ["accuracy", "balanced_accuracy", "confusion_table", "f_measure", "g_mean"]


def confusion_table(
    actual: ArrayLike, predicted: ArrayLike, *, weights: ArrayLike | None = None
) -> pd.DataFrame:
    """Count the rows of each actual class by their predicted class.

    Parameters
    ----------
    actual, predicted : array_like
        One label for each row, none of them missing. Two Series are matched by their index.
    weights : array_like, optional
        How many rows each row counts as.

    Returns
    -------
    DataFrame
        Actual classes down and predicted classes across, in level order, else sorted.
    """
    indexed = isinstance(actual, pd.Series)
    index = actual.index if isinstance(actual, pd.Series) else pd.RangeIndex(np.size(actual))
    if isinstance(actual, pd.DataFrame):
        for name, given in [("predicted", predicted), ("weights", weights)]:
            if isinstance(given, pd.Series | pd.DataFrame) and not given.index.equals(actual.index):
                warn(
                    f"{name} has another index, but is taken by position. Give actual as a Series."
                )
    truth = tables.as_column(actual, "actual", index, indexed)
    guess = tables.as_column(predicted, "predicted", index, indexed)
    counts = rows.read_weights(weights, index, indexed)
    for name, column in [("actual", truth), ("predicted", guess), ("weights", pd.Series(counts))]:
        if missing := column.isna().sum():
            raise ValueError(f"{name} is missing in {missing:,} rows. Leave those rows out.")
    if not counts.any():
        raise ValueError("There are no rows to measure.")
    if _kinds(truth).isdisjoint(_kinds(guess)):
        raise ValueError(
            f"actual holds labels such as {truth.tolist()[0]!r} and predicted such as "
            f"{guess.tolist()[0]!r}, which can never agree. Convert one to the other's type."
        )
    if guess.dtype.kind == "f" and (guess % 1).any() and not guess.isin(truth).all():
        warn(
            "predicted holds fractions that actual does not. It must be labels, not probabilities."
        )
    both = pd.concat([truth, guess])
    if isinstance(truth.dtype, pd.CategoricalDtype) and both.isin(truth.cat.categories).all():
        both = both.astype(object).astype(truth.dtype)
    codes, found = pd.factorize(both, sort=True)
    labels = pd.Index(found.tolist())
    cells = codes[: len(index)] * len(labels) + codes[len(index) :]
    table = np.bincount(cells, None if weights is None else counts, len(labels) ** 2)
    return pd.DataFrame(
        table.reshape(len(labels), -1), labels.rename("actual"), labels.rename("predicted")
    )


def accuracy(actual: ArrayLike, predicted: ArrayLike, *, weights: ArrayLike | None = None) -> float:
    """The share of rows that are predicted correctly.

    The arguments are those of :func:`confusion_table`.
    """
    table = confusion_table(actual, predicted, weights=weights).to_numpy()
    return float(table.trace() / table.sum())


def balanced_accuracy(
    actual: ArrayLike, predicted: ArrayLike, *, weights: ArrayLike | None = None
) -> float:
    """The mean, over the actual classes, of the share of each that is predicted correctly.

    The arguments are those of :func:`confusion_table`. Neither class is singled out as positive.
    """
    return float(_recalls(confusion_table(actual, predicted, weights=weights)).mean())


def g_mean(actual: ArrayLike, predicted: ArrayLike, *, weights: ArrayLike | None = None) -> float:
    """The geometric mean of the classes' accuracies: for two, ``sqrt(sensitivity * specificity)``.

    The arguments are those of :func:`confusion_table`. Neither class is singled out as positive.
    """
    recalls = _recalls(confusion_table(actual, predicted, weights=weights))
    return float(np.prod(recalls ** (1 / len(recalls))))


def f_measure(
    actual: ArrayLike, predicted: ArrayLike, *, positive: Hashable, weights: ArrayLike | None = None
) -> float:
    """The harmonic mean of precision and recall for the class ``positive``, against all others.

    The value depends on which class is positive, so that has no default. The other arguments are
    those of :func:`confusion_table`.
    """
    table = confusion_table(actual, predicted, weights=weights)
    labels, counts = table.index.tolist(), table.to_numpy()
    k = labels.index(positive) if positive in labels else None
    if k is None or not (total := counts[k].sum() + counts[:, k].sum()):
        raise ValueError(f"positive must be a label that occurs, of {labels}, not {positive!r}.")
    return float(2 * counts[k, k] / total)


def _kinds(labels: pd.Series) -> set[bool]:
    return {isinstance(label, str) for label in labels.unique()}


def _recalls(table: pd.DataFrame) -> Vector:
    counts = table.to_numpy()
    sizes = counts.sum(axis=1)
    return counts.diagonal()[sizes > 0] / sizes[sizes > 0]
