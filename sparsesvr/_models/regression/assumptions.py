"""Warnings that a selection rests on errors that are dependent, gross, or not of one scale."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import pinvh

from sparsesvr._arrays import Mask, Matrix, Vector
from sparsesvr._design import Scaling
from sparsesvr._exceptions import warn
from sparsesvr._fitting.sample import Sample
from sparsesvr._models.cautions import far_out, first_few
from sparsesvr._solvers.distances import cell_distances
from sparsesvr._solvers.medians import NORMAL_MAD, median, midranks, robust_spread

# If r is the product of the residuals' autocorrelation and a column's, under AR(1) the variance
# of its slope is (1 + r) / (1 - r) times that under independence. This r doubles it.
_DEPENDENT = 1 / 3
# Chance gives an autocorrelation of so many standard errors in about one table of 4,000.
_BEYOND_CHANCE = 3.5
# If this share of the response's steps go one way, it was sorted, perhaps within groups.
_SORTED = 0.75
# Residuals below this share of the response's spread are the shrinkage of an exact fit.
_EXACT = 1e-4
# Errors this many times the usual ones turn a one-in-400 chance into one in 20.
_NOISIER = 1.5
# Under one scale, about one column in 700 has a rank statistic so high.
_UNEQUAL = 3.0
# An effect of so many standard errors, at its own rows' scale, stands in any case.
_CLEAR = 4.0
# A response is gross at twice the distance that counts as far: six robust standard deviations.
_GROSS = 2
# Errors with this share of the response's variation triple the variance of a slope, at least.
_SWAMPING = 2 / 3


def warn_of_residuals(
    sample: Sample, resid: pd.Series, selected: list[str], *, robust: bool, by_term: bool
) -> None:
    """Check the errors that a selection assumed. ``by_term``: it took each term whole or not."""
    if not robust:
        _warn_of_gross_responses(sample, resid.to_numpy())
    _warn_of_dependent_rows(sample, resid, selected)
    features = sample.design.features
    if (chosen := np.isin(features.names, selected) & sample.penalised).any():
        effects = np.array(features.terms if by_term else features.names)
        _warn_of_unequal_spread(sample, resid.to_numpy(), chosen, effects)


def _warn_of_gross_responses(sample: Sample, resid: Vector) -> None:
    """Warn if gross responses, which the fit does not explain, carry the variation."""
    y, weights, scaling = sample.y[:, None], sample.weights, sample.y_scaling
    distances = cell_distances(y, weights)[:, 0]
    rows = np.flatnonzero((distances > _GROSS) & (weights > 0))
    rows = rows[np.argsort(-distances[rows], kind="stable")]
    # Noise columns can be found to explain any one row, so the farthest counts in full.
    errors = np.append(scaling.apply(y[rows[:1]]), resid[rows[1:]] * scaling.factor)
    if weights[rows] @ errors**2 > _SWAMPING * max(weights.sum() - 1, 1):
        warn(
            f"The response is {far_out(sample, sample.y, rows)}. That carries most of its "
            "variation, so least squares can miss clear effects, or select noise. If it is a slip "
            "or a code, correct it or use SparseSVR. If the response is skewed, transform it."
        )


def _warn_of_dependent_rows(sample: Sample, resid: pd.Series, selected: list[str]) -> None:
    """Warn if both the residuals and a selected column are alike in neighbouring rows."""
    rows = np.flatnonzero(sample.weights)
    # A copy of the row before has a warning of its own.
    rows = rows[resid.iloc[rows].diff().ne(0)]
    errors, y, weights = resid.to_numpy()[rows], sample.y[rows], sample.weights[rows]
    serial = _autocorrelation(errors)
    if serial <= max(_DEPENDENT, _BEYOND_CHANCE / np.sqrt(len(rows))):
        return
    X = dict(zip(sample.design.features.names, sample.design.X.T, strict=True))
    columns = {name: X[name][rows] for name in selected}
    if _looks_sorted(y) and not any(map(_looks_like_time, columns.values())):
        return
    if not _show_noise(errors, y, weights):
        return
    products = {name: serial * _autocorrelation(column) for name, column in columns.items()}
    if harmed := [repr(name) for name, r in products.items() if r > _DEPENDENT]:
        warn(
            f"The residuals of neighbouring rows are correlated ({serial:.2f}), as with a time "
            "series, repeated measurements, a missing curve or rows grouped by the response. The "
            f"rows count as independent, so the evidence for {first_few(harmed)} may be "
            "overstated, and noise selected. Model what neighbours share, as with lags or a "
            "factor, or take differences."
        )


def _warn_of_unequal_spread(
    sample: Sample, resid: Vector, chosen: Mask, effects: NDArray[np.str_]
) -> None:
    """Warn if the rows that decide a chosen column's effect are noisy enough to account for it."""
    used, kept, weights = sample.weights > 0, chosen | sample.free, sample.weights_used
    fitted = sample.y_used - resid[used]
    # In this unit no square overflows.
    unit = np.abs(fitted).max() or 1.0
    # A row that counts as a fraction of one is already allowed a larger error.
    errors = resid[used] * np.sqrt(weights.clip(max=1))
    sizes = np.abs(errors)
    ranks, usual = midranks(sizes, weights) - 0.5, median(sizes, weights)
    groups = {name: (chosen & (effects == name))[kept] for name in effects[chosen].tolist()}
    parts = _own_parts(sample.design.X[np.ix_(used, kept)], fitted / unit, weights, groups.values())
    found = []
    for name, part in zip(groups, parts, strict=True):
        if _rank_statistic(np.abs(part), ranks, weights) <= _UNEQUAL:
            continue
        squares = weights * part**2
        local, signal = median(sizes, squares), unit * np.sqrt(squares.sum())
        if 0 < _NOISIER * usual < local and signal < _CLEAR * local / NORMAL_MAD:
            found.append(f"{name!r} ({local / usual:,.1f} times)")
    if found and _show_noise(errors, sample.y_used, weights):
        warn(
            "The residuals are larger than usual in the rows that decide the effect of "
            f"{first_few(found)}. The errors count as being of one scale, so such an effect may be "
            "noise, and its interval too narrow. Look for slips in those rows, transform the "
            "response, or test the effect with heteroscedasticity-consistent standard errors."
        )


def _own_parts(
    X: Matrix, fitted: Vector, weights: Vector, groups: Iterable[Mask]
) -> Iterator[Vector]:
    """For each group of columns, the part of the fitted values that the others cannot give."""
    X = Scaling.of(X, weights, np.ones(X.shape[1], dtype=bool)).apply(X, out=X)
    inverse = pinvh((X.T * weights) @ X)
    slopes = inverse @ ((weights * fitted) @ X)
    for group in groups:
        yield X @ (inverse[:, group] @ (pinvh(inverse[np.ix_(group, group)]) @ slopes[group]))


def _rank_statistic(scores: Vector, ranks: Vector, weights: Vector) -> float:
    """By how many standard errors the ranks rise with the scores. A heavy row is still one draw."""
    scores = weights * (scores - np.average(scores, weights=weights))
    return float(scores @ ranks / np.sqrt(scores @ scores / 12 or 1))


def _show_noise(errors: Vector, y: Vector, weights: Vector) -> bool:
    """Residuals do not where the fit is exact, or where most responses tie and they mirror it."""
    if np.unique(y, return_counts=True)[1].max() >= len(y) / 2:
        return False
    return robust_spread(errors, weights) >= _EXACT * robust_spread(y, weights)


def _looks_sorted(y: Vector) -> bool:
    rises, falls = np.sum(y[1:] > y[:-1]), np.sum(y[1:] < y[:-1])
    return bool(max(rises, falls) >= _SORTED * (rises + falls))


def _looks_like_time(column: Vector) -> bool:
    """Whether it moves one way at every row. Then a response that mostly does so has a trend."""
    return bool(np.all(column[1:] > column[:-1]) or np.all(column[1:] < column[:-1]))


def _autocorrelation(values: Vector) -> float:
    """At lag 1, and of the ranks, so that an outlier neither makes nor hides it."""
    ranks = pd.Series(values).rank().to_numpy() - (len(values) + 1) / 2
    return float(ranks[1:] @ ranks[:-1] / (ranks @ ranks or 1))
