"""The folds that calibrate a classifier, in which a row's weight may be dealt out in parts."""

import math

import numpy as np
import pandas as pd
from scipy.special import entr

from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._design import Design
from sparsesvr._fitting.sample import ClassSample
from sparsesvr._tuning.folds import is_cross_table, random_folds

MIN_ROWS = 3
_FOLDS = 5
_MAX_PARTS = 25
# With fewer rows than this to each distinct one, copies change little.
_COPIED = 1.1
# A fold has no room for a row that is more of its class than this.
_MOST_SHARE = 0.1
# Rows seldom coincide by chance among so many times as many possible ones.
_POSSIBLE = 20
# With more classes than this to each distinct row, the rows are a table's and no copies.
_MIXED = 1.4


class TooFewRowsError(ValueError):
    """A class is too small for its probabilities to be calibrated."""


def calibration_folds(sample: ClassSample, seed: int) -> list[Vector]:
    """The folds, if every class has enough rows to calibrate on."""
    parts = _parts(sample)
    in_fold = " outside a fold" if sample.nobs < np.count_nonzero(sample.design.weights) else ""
    for label, members in zip(sample.classes.tolist(), sample.members, strict=True):
        if (count := parts[members].sum()) < MIN_ROWS:
            raise TooFewRowsError(
                f"Probabilities need {MIN_ROWS} rows of each class to calibrate on, but {label!r} "
                f"has {count}{in_fold}. Merge or leave out that class."
            )
    return dealt_out(sample, seed)


def dealt_out(sample: ClassSample, seed: int) -> list[Vector]:
    """The weight that each stratified fold holds out of each row.

    The rows are sorted first, so a table of counts has the probabilities of its cases, in whatever
    order they come.
    """
    weights, parts = sample.weights, _parts(sample)
    follows = (originals := _originals(sample, parts)) >= 0
    dealt = np.where(follows, originals == np.arange(len(weights)), parts)
    order = np.lexsort((*sample.design.X.T, sample.y))
    rows = order.repeat(dealt[order])
    ids = random_folds(_FOLDS, seed, np.ones(len(rows)), sample.y[rows])
    counts = (np.bincount(rows[ids == fold], minlength=len(weights)) for fold in range(_FOLDS))
    return [weights * np.where(follows, n[originals], n / np.maximum(parts, 1)) for n in counts]


def _parts(sample: ClassSample) -> Indices:
    """The number of parts in which each row can be dealt out.

    Whole weights are the rows that they count. Otherwise a row stays whole, unless it is a table's
    cell: without that, a fit would predict the opposite.
    """
    if np.any(sample.weights % 1):
        return (sample.weights > 0) * (_MAX_PARTS if is_cross_table(sample) else 1)
    return sample.weights.clip(max=_MAX_PARTS).astype(np.intp)


def _originals(sample: ClassSample, parts: Indices) -> Indices:
    """For each row that is held out with all that share its predictors, one of them; else -1.

    A fit that has seen a row is too sure of its copy. But some rows recur of themselves, and will
    in new data too.
    """
    used, originals = np.flatnonzero(sample.weights), np.full(len(sample.y), -1)
    groups = pd.factorize(sample.row_hashes)[0]
    if parts.sum() < _COPIED * (n_distinct := groups.max() + 1):
        return originals
    cells = pd.Series(sample.weights_used).groupby([groups, sample.y_used]).sum()
    if len(cells) > _MIXED * n_distinct:
        return originals
    # Of its earliest class, so that the order of the rows does not matter.
    firsts = used[pd.Series(sample.y_used).groupby(groups).idxmin()]
    shares = (cells / cells.groupby(level=1).transform("sum")).groupby(level=0).max()
    unlikely = _multiplied(cells) | (not _fill_their_table(sample.design, firsts))
    whole = (shares <= _MOST_SHARE) & unlikely & ~_have_a_level_alone(sample.design.X[firsts])
    originals[used] = np.where(whole, firsts, -1)[groups]
    return originals


def _multiplied(cells: pd.Series) -> pd.Series:
    """The groups with a class whose counts all share a factor, as a sampling weight makes them."""
    counts = cells.where(cells % 1 == 0, 1).clip(upper=2**53).astype(np.int64)
    factors = counts.groupby(level=1).transform(lambda own: np.gcd.reduce(own.to_numpy()))
    return (factors > np.gcd.reduce(counts.to_numpy())).groupby(level=0).any()


def _fill_their_table(design: Design, distinct: Indices) -> bool:
    """Whether the variables' values make few rows but these.

    A variable counts by its entropy, so that a factor's dummies add up to about the factor.
    """
    (names, X, _), crossings = design.measurements, design.crossings
    variables = {**dict(design.levels()), **dict(zip(names, X.T, strict=True)), **crossings.numbers}
    values = (x[distinct] for name, x in variables.items() if name not in crossings.terms)
    entropy = sum(entr(np.unique(x, return_counts=True)[1] / len(x)).sum() for x in values)
    # Less than the rows' own entropy means that a spline's input is not among the variables.
    return bool(-1e-9 < entropy - math.log(len(distinct)) < math.log(_POSSIBLE))


def _have_a_level_alone(distinct: Matrix) -> Mask:
    indicators = distinct[:, pd.DataFrame(distinct).nunique().to_numpy() == 2] != 0
    return np.any(indicators[:, indicators.sum(axis=0) == 1], axis=1)
