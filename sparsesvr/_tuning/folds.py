"""Folds, and what to make of their scores."""

from collections.abc import Iterator, Sized
from typing import NamedTuple

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._exceptions import warn, warn_unused
from sparsesvr._fitting.sample import ClassSample, Sample

# Rare levels fall wholly into one fold now and then, and change the error little.
_FEW_UNSEEN = 0.1
# In a frequency table, at least so many rows share a cell, and so many cells their predictors.
_SHARED = 1.5


class Folds(NamedTuple):
    """Each row's fold, from 0, and where those came from."""

    ids: Indices
    origin: str
    random: bool

    def __str__(self) -> str:
        return f"{self.ids.max() + 1}-fold cross-validation ({self.origin})"

    @property
    def held_out(self) -> list[Mask]:
        """The rows of each fold."""
        return [self.ids == fold for fold in range(self.ids.max() + 1)]


def assign_folds(
    sample: Sample, folds: object, seed: object, strata: Indices | None = None
) -> Folds:
    """So many random folds, which spread any ``strata`` evenly, or the user's own ids."""
    if isinstance(folds, str):
        raise ValueError(f"folds must be a number or an id for each row, as data[{folds!r}] has.")
    if hasattr(folds, "split") or isinstance(folds, Iterator):
        raise ValueError("folds must be a number or an id for each row, not scikit-learn's splits.")
    if not isinstance(folds, Sized):
        warn_of_frequency_table(sample)
        origin = f"seed {seed}" if strata is None else f"stratified, seed {seed}"
        return Folds(random_folds(folds, seed, sample.weights, strata), origin, random=True)
    ids = pd.factorize(sample.design.per_row("folds", folds), sort=True)[0]
    if ids.min() < 0:
        raise ValueError("folds has a missing id.")
    if len(counted := np.unique(ids[sample.weights > 0])) < 2:
        raise ValueError("folds needs at least two ids, each with a row of positive weight.")
    # An id whose rows all have weight 0 makes no fold; they join a neighbour, and change nothing.
    ids = counted[:-1].searchsorted(ids)
    for factor, confined in sample.design.confined_levels(ids):
        if confined.sum() > _FEW_UNSEEN * sample.nobs:
            warn(
                f"In {confined.sum():,} rows, the level of {factor!r} occurs in no other fold, so "
                "their error depends on how it is coded. Leave it out, or use other folds."
            )
    # A classifier's seed also draws its landmarks.
    if seed != 0 and strata is None:
        warn_unused({"seed": "the folds are given"})
    return Folds(ids, "the user's folds", random=False)


def random_folds(
    count: object, seed: object, weights: Vector, strata: Indices | None = None
) -> Indices:
    """A fold number, from 0, for each row."""
    n_rows, counted = len(weights), weights > 0
    if (n_folds := _checks.whole("folds", count, minimum=2)) > counted.sum():
        raise ValueError(f"folds is {n_folds}, but there are only {counted.sum()} rows. Use fewer.")
    shuffle = np.random.default_rng(_checks.whole("seed", seed, minimum=0)).permutation(n_rows)
    order = np.lexsort((shuffle, np.zeros(n_rows) if strata is None else strata, counted))
    ids = np.empty(n_rows, dtype=np.intp)
    ids[order] = np.arange(n_rows) % n_folds
    return ids


def is_cross_table(sample: Sample) -> bool:
    """Whether the rows are the cells of a table by class, so that the weights hold the evidence."""
    if not isinstance(sample, ClassSample) or not np.ptp(sample.weights_used):
        return False
    cells = pd.DataFrame({"x": sample.row_hashes, "y": sample.y_used})
    # A variable that the model leaves out repeats every cell alike; cases fall unevenly.
    return _SHARED * cells["x"].nunique() <= len(cells) and cells.value_counts().nunique() == 1


def warn_of_frequency_table(sample: Sample) -> None:
    """Resampling takes a row with all its weight, and without a cell the table is distorted."""
    counted = sample.weight_type == "count" and sample.weights.sum() >= _SHARED * sample.nobs
    if (counted and _SHARED * sample.row_hashes.nunique() <= sample.nobs) or is_cross_table(sample):
        warn(
            "These data look like a frequency table, and leaving out whole cells of one makes "
            "false effects. To resample what it counts, repeat each row as often as its weight."
        )


def mean_and_standard_error(scores: Matrix, fold_weights: Vector) -> tuple[Vector, Vector]:
    """Pool one row of scores for each fold, weighting folds by their size, as glmnet does."""
    mean = np.average(scores, axis=0, weights=fold_weights)
    shares = fold_weights / fold_weights.sum() / max(int(np.count_nonzero(fold_weights)) - 1, 1)
    # A sum of squares would overflow, or vanish, in extreme units.
    return mean, np.hypot.reduce((scores - mean).T * np.sqrt(shares), axis=-1).T
