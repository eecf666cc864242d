"""Least squares on what an average leaves unexplained, to find differences of columns in it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from sparsesvr._arrays import Indices, Mask, Matrix, Vector, blocks
from sparsesvr._solvers.averaging.posterior import Posterior
from sparsesvr._solvers.averaging.problem import Problem
from sparsesvr._solvers.averaging.weights import LEAST_VARIANCE
from sparsesvr._solvers.medians import median, robust_spread

_MOST_TRIED, _DRAWS_COMPARED = 300, 8
# The two-sided level of the test, before it is divided among the sets of as many columns.
_LEVEL, _LARGEST_SET = 0.2, 4
# That of a baseline's, before it is divided among the factors.
_BASELINE_LEVEL = 1e-3
# The variance inflation of a collinear column, and the most variance that a difference has.
_INFLATED, _SMALL = 2.0, 0.05
# In robust standard deviations, the most that one residual may count.
_CAP = 3.0
# Evidence from this effective number of rows or fewer may be only outliers.
_FEWEST_ROWS = 3
# Lets exactly collinear columns be inverted, and leaves them no evidence.
_RIDGE = 1e-20


class Differences(NamedTuple):
    """Standardised combinations of the problem's columns at ``places``, a row of slopes each."""

    places: tuple[int, ...]
    slopes: Matrix

    def as_recipes(self, problem: Problem) -> sparse.csr_array:
        """The same rows, as slopes of the columns that were given."""
        slopes = np.zeros((len(self.slopes), len(problem.source)))
        slopes[:, self.places] = self.slopes
        return problem.in_given_units(sparse.csr_array(slopes)) / problem.spread


def overlooked(posterior: Posterior, terms: Indices) -> Iterator[Differences]:
    """The differences that have sure slopes on the residuals. ``terms`` numbers the columns."""
    problem, (resid, inliers) = posterior.problem, _residuals(posterior)
    terms = terms[problem.source]
    yield from _baselines(problem, resid, list(_factors(problem, terms)))
    places = np.flatnonzero(np.isin(terms, terms[_collinear(problem, resid, inliers)]))
    if len(slopes := _least_components(problem, places, inliers)):
        yield Differences(tuple(places), slopes)


def _residuals(posterior: Posterior) -> tuple[Vector, Vector]:
    """Capped residuals, and the counts of the rows that are within the cap.

    They are of a draw that fits badly, since some chains may have found what others overlooked.
    """
    problem, step = posterior.problem, 1 + len(posterior.sigma) // _DRAWS_COMPARED
    coef = posterior.draws[::step].toarray()[:, problem.source] * problem.signs / problem.spread
    of_draws = problem.columns[-1] - coef.dot(problem.columns[:-1])
    resid = of_draws[np.log1p(np.abs(of_draws)).dot(problem.counts).argmax()]
    if not problem.prior.robust:
        return resid, problem.counts
    resid, cap = resid - median(resid, problem.counts), _CAP * robust_spread(resid, problem.counts)
    return np.clip(resid, -cap, cap), problem.counts * (np.abs(resid) <= cap)


def _baselines(problem: Problem, resid: Vector, factors: list[Indices]) -> Iterator[Differences]:
    """The indicator of each level that has no column, and whose rows surely differ."""
    counts, n = problem.counts, problem.counts.sum()
    for places in factors:
        slopes = problem.signs[places] / np.ptp(problem.columns[places], axis=1)
        indicator = slopes.dot(problem.columns[places])
        evidence, size = indicator * resid, math.sqrt(counts.dot(indicator**2) / n)
        critical = stdtrit(max(n - 2, 1), _BASELINE_LEVEL / len(factors) / 2)
        variance = max(counts.dot(resid**2), n * LEAST_VARIANCE) * size**2
        if counts.dot(evidence) ** 2 > critical**2 * variance and _widespread(evidence, counts):
            yield Differences(tuple(places), slopes[None] / size)


def _factors(problem: Problem, terms: Indices) -> Iterator[Indices]:
    """The places of each factor's dummies, if they cover most of the rows but not all."""
    columns = problem.columns[:-1]
    low, high = columns.min(axis=1, keepdims=True), columns.max(axis=1, keepdims=True)
    dummies = np.flatnonzero(((columns == low) | (columns == high)).all(axis=1))
    dummies = dummies[dummies >= problem.prior.bounds[0]]
    # Dummies that the user coded are each a term, so a factor is a run of them that share no row.
    kinds = np.where(np.bincount(terms)[terms] > 1, terms, -1)
    runs: list[tuple[list[int], Mask]] = []
    for j in dummies[problem.source[dummies].argsort()]:
        ones = problem.signs[j] * columns[j] > 0
        if not runs or kinds[j] != kinds[runs[-1][0][0]] or (ones & runs[-1][1]).any():
            runs.append(([j], ones))
        else:
            runs[-1] = ([*runs[-1][0], j], ones | runs[-1][1])
    for run, covered in runs:
        if len(run) > 1 and 0 < problem.counts.dot(~covered) < problem.counts.dot(covered):
            yield np.sort(run)


def _collinear(problem: Problem, resid: Vector, inliers: Vector) -> Indices:
    """The places of the columns that have sure slopes, and are collinear among the inliers."""
    counts, tried = problem.counts, _most_collinear(problem)
    R = _triangle([*(problem.columns[j] for j in tried), resid], counts)
    left, root = _backward(R, counts.sum())
    if not _widespread(root.dot(R[:-1, -1]).dot(problem.columns[tried[left]]) * resid, counts):
        return left[:0]
    sure = tried[left[left > 0]]
    inflation = np.square(np.linalg.inv(_covariance_root(problem, sure, inliers))).sum(axis=1)
    return sure[inflation > _INFLATED]


def _least_components(problem: Problem, places: Indices, inliers: Vector) -> Matrix:
    """Those that are small among the inliers, since chains give the other rows little weight."""
    if not len(places):
        return np.empty((0, 0))
    _, sizes, axes = np.linalg.svd(_covariance_root(problem, places, inliers))
    overall = np.linalg.norm(_covariance_root(problem, places, problem.counts) @ axes.T, axis=0)
    small = (overall**2 > 2 * _RIDGE) & (sizes**2 < _SMALL)
    return axes[small] / overall[small, None]


def _widespread(evidence: Vector, counts: Vector) -> bool:
    return bool(counts.dot(evidence) ** 2 > _FEWEST_ROWS * counts.dot(evidence**2))


def _most_collinear(problem: Problem) -> Indices:
    """As many columns as the rows can test: the unpenalised, then those most like another."""
    correlations, bounds = problem.correlations, problem.prior.bounds
    nearest = np.max(correlations, 0, where=~np.eye(len(correlations), dtype=bool), initial=0)
    nearest = np.append(np.full(bounds[0], np.inf), nearest.repeat(np.diff(bounds)[: len(nearest)]))
    return np.argsort(-nearest, kind="stable")[: min(1 + len(problem.counts) // 2, _MOST_TRIED)]


def _covariance_root(problem: Problem, places: Indices, counts: Vector) -> Matrix:
    """The triangle of some columns, once centred by the intercept's."""
    return _triangle([problem.columns[j] for j in (0, *places)], counts / counts.sum())[1:, 1:]


def _triangle(columns: list[Vector], counts: Vector) -> Matrix:
    """The R of some columns' QR decomposition. Their cross-products would lose a cubic."""
    R = np.sqrt(_RIDGE * counts.sum()) * np.eye(len(columns))
    for rows in blocks(len(counts), len(R), cells=2**18):
        weighted = np.array([column[rows] for column in columns]) * np.sqrt(counts[rows])
        R = np.linalg.qr(np.hstack([R.T, weighted]).T, mode="r")
    return R


def _backward(R: Matrix, n: float) -> tuple[Indices, Matrix]:
    """The columns that backward elimination leaves, and a root of their slopes' covariance."""
    # A root of the inverse keeps its digits as collinear columns leave; the inverse would not.
    root, effects, unexplained = np.linalg.inv(R[:-1, :-1]), R[:-1, -1], R[-1, -1] ** 2
    left = np.arange(len(root))
    while len(left):
        variances, df = np.einsum("ij,ij->i", root, root), max(n - len(left), 1)
        j = (gains := root.dot(effects) ** 2 / variances).argmin()
        level = _LEVEL / math.comb(len(effects), min(len(left), _LARGEST_SET))
        if gains[j] > stdtrit(df, level / 2) ** 2 * max(unexplained / df, LEAST_VARIANCE):
            break
        root -= np.outer(root.dot(root[j]), root[j] / variances[j])
        root, left, unexplained = np.delete(root, j, 0), np.delete(left, j), unexplained + gains[j]
    return left, root
