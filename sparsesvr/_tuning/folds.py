"""Folds and resamples, and what to make of their scores."""

from collections.abc import Sized
from typing import NamedTuple

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._exceptions import warn_unused
from sparsesvr._fitting.sample import ClassSample, Sample


class Folds(NamedTuple):
    """Each row's fold, from 0, and where those came from."""

    ids: Indices
    origin: str

    def __str__(self) -> str:
        return f"{self.ids.max() + 1}-fold cross-validation ({self.origin})"


def assign_folds(sample: Sample, folds: object, seed: object, *, seed_used: bool = False) -> Folds:
    """So many random folds, which spread each class evenly, or the user's own ids.

    ``seed_used`` says that the seed has another use, so that it is not idle beside given ids.
    """
    strata = sample.y if isinstance(sample, ClassSample) else None
    if isinstance(folds, Sized) and not isinstance(folds, str):
        assigned = Folds(_given_folds(sample, folds), "the user's folds")
        if seed != 0 and not seed_used:
            warn_unused({"seed": "the folds are given"})
    else:
        origin = f"seed {seed}" if strata is None else f"stratified, seed {seed}"
        assigned = Folds(random_folds(folds, seed, sample.weights, strata), origin)
    if isinstance(sample, ClassSample):
        _require_spread(sample, assigned.ids)
    return assigned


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


def draw_subsets(weights: Vector, count: object, fraction: object, seed: object) -> list[Mask]:
    """Random subsets, without replacement, of the rows that have a weight."""
    rows, share = np.flatnonzero(weights), _checks.positive("fraction", fraction)
    if not 2 <= (size := round(share * len(rows))) < len(rows):
        raise ValueError(
            f"fraction={share:g} takes {size} of {len(rows)} rows; it must take at least 2 and "
            "leave some out."
        )
    rng = np.random.default_rng(_checks.whole("seed", seed, minimum=0))
    subsets = np.zeros((_checks.whole("n_resamples", count), len(weights)), dtype=bool)
    for subset in subsets:
        subset[rng.choice(rows, size, replace=False)] = True
    return list(subsets)


def mean_and_standard_error(scores: Matrix, fold_weights: Vector) -> tuple[Vector, Vector]:
    """Pool one row of scores for each fold, weighting folds by their size, as glmnet does."""
    mean = np.average(scores, axis=0, weights=fold_weights)
    variance = np.average((scores - mean) ** 2, axis=0, weights=fold_weights)
    return mean, np.sqrt(variance / (len(scores) - 1))


def _given_folds(sample: Sample, folds: object) -> Indices:
    ids, labels = pd.factorize(sample.design.per_row("folds", folds), sort=True)
    if ids.min() < 0:
        raise ValueError("folds has a missing id.")
    if len(labels) < 2 or len(np.unique(ids[sample.weights > 0])) < len(labels):
        raise ValueError("folds needs at least two ids, each with a row of positive weight.")
    return ids


def _require_spread(sample: ClassSample, ids: Indices) -> None:
    for label, rows in zip(sample.classes.tolist(), sample.members, strict=True):
        if np.all(ids[rows] == ids[rows[0]]):
            raise ValueError(
                f"Every row of class {label!r} ({len(rows)} in all) is in one fold, so it could "
                "never be predicted. Merge or leave out that class, or give other folds."
            )
