"""Least squares on what an average leaves unexplained, to find differences of columns in it."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from sparsesvr._arrays import Indices, Mask, Matrix, Vector, blocks
from sparsesvr._solvers.averaging.baselines import baselines
from sparsesvr._solvers.averaging.posterior import Posterior
from sparsesvr._solvers.averaging.problem import Problem
from sparsesvr._solvers.averaging.weights import LEAST_VARIANCE
from sparsesvr._solvers.collinearity import span
from sparsesvr._solvers.medians import median, robust_spread

_MOST_TRIED, _DRAWS_COMPARED = 300, 8
# The two-sided level of the test, before it is divided among the sets of as many columns.
_LEVEL, _LARGEST_SET = 0.2, 4
# That for a baseline or a cell, of which weak effects are left to the levels' own columns.
_STRICT = 1e-3
# The variance inflation of a collinear column, and the most variance that a difference has.
_INFLATED, _SMALL = 2.0, 0.05
# In robust standard deviations, the most that one residual may count.
_CAP = 3.0
# Evidence from this effective number of rows or fewer may be only outliers.
_FEWEST_ROWS = 3
# Lets exactly collinear columns be inverted, and leaves them no evidence.
_RIDGE = 1e-20
# The most of a column's variance that others leave, if it is their combination exactly, or as
# nearly as matters to a factor.
_EXACT, _DEPENDENT = 1e-18, 1e-12
# With this share of its residuals capped, a baseline counts as outlying in all its rows.
_MANY_CAPPED = 0.25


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
    problem, (resid, capped) = posterior.problem, _residuals(posterior)
    counts, tried = problem.counts, _most_collinear(problem)
    factors, outlying = list(baselines(problem, terms[problem.source])), capped
    for factor in factors:
        if _differs(factor.rows, resid, counts, _STRICT / len(factors)):
            yield Differences(tuple(factor.places), factor.slopes[None])
        # A slope of the baseline's own leaves some of its rows near the fit.
        if np.average(capped, weights=counts * factor.rows) > _MANY_CAPPED:
            outlying = outlying | factor.rows
    R = _triangle([*(problem.columns[j] for j in tried), resid], counts)
    if outlying.any():
        yield from _confined(problem, tried, R, outlying, resid)
    yield from _collinear(problem, tried, R, resid)


def _residuals(posterior: Posterior) -> tuple[Vector, Mask]:
    """Residuals, and which of them were capped.

    They are of a draw that fits badly, since some chains may have found what others overlooked.
    """
    problem, step = posterior.problem, 1 + len(posterior.sigma) // _DRAWS_COMPARED
    coef = posterior.draws[::step].toarray()[:, problem.source] * problem.signs / problem.spread
    of_draws = problem.columns[-1] - coef.dot(problem.columns[:-1])
    resid = of_draws[np.log1p(np.abs(of_draws)).dot(problem.counts).argmax()]
    if not problem.prior.robust:
        return resid, np.zeros(len(resid), dtype=bool)
    resid, cap = resid - median(resid, problem.counts), _CAP * robust_spread(resid, problem.counts)
    return np.clip(resid, -cap, cap), np.abs(resid) > cap


def _differs(rows: Mask, resid: Vector, counts: Vector, level: float) -> bool:
    """Welch's test of some rows against the others, with the fewer's degrees of freedom."""
    if (count := counts.dot(rows)) <= _FEWEST_ROWS:
        return False
    sides = np.array([rows, ~rows]) * counts
    means = sides.dot(resid) / (sizes := sides.sum(axis=1))
    squares = (sides * (resid - means[:, None]) ** 2).sum(axis=1)
    variance = np.sum(np.maximum(squares / (sizes - 1), LEAST_VARIANCE) / sizes)
    return bool(np.ptp(means) ** 2 > stdtrit(count - 1, level / 2) ** 2 * variance)


def _confined(
    problem: Problem, tried: Indices, R: Matrix, outlying: Mask, resid: Vector
) -> Iterator[Differences]:
    """Combinations that vary in the outlying rows alone, as a cell of a factorial design may."""
    counts, n = problem.counts, problem.counts.sum()
    rest = _triangle([problem.columns[j] for j in tried], counts * ~outlying)
    distinct, basis = (T.diagonal()[: len(tried)] ** 2 > _DEPENDENT * n for T in (R, rest))
    # Each column that the other rows make of earlier ones, less those.
    slopes = np.eye(len(tried))[distinct & ~basis]
    slopes[:, basis] = -np.linalg.solve(rest[basis][:, basis], rest[basis] @ slopes.T).T
    slopes[np.abs(slopes) ** 2 < _DEPENDENT] = 0
    varies = slopes.dot(problem.columns[np.ix_(tried, outlying.nonzero()[0])]) ** 2 > _DEPENDENT
    slopes[:, 0] = 0
    # One column alone is a candidate already.
    new = (varies @ counts[outlying] > _FEWEST_ROWS) & (np.count_nonzero(slopes, axis=1) > 1)
    if not new.any():
        return
    slopes, varies = slopes[new], varies[new]
    columns = list(slopes.dot(problem.columns[tried]))
    left, root, fitted = _sure(
        lambda j: columns[j], _triangle([*columns, resid], counts), resid, counts, n, _STRICT
    )
    # These rows were picked for their large residuals, so their own scatter has to judge them.
    rows = outlying.copy()
    rows[outlying] = varies[left].any(axis=0)
    if _differs(rows, np.where(rows, np.sign(fitted), 1) * resid, counts, _STRICT):
        axes, sizes, _ = np.linalg.svd(root, full_matrices=False)
        slopes, used = math.sqrt(n) * (axes * sizes).T @ slopes[left], slopes[left].any(axis=0)
        yield Differences(tuple(tried[used]), slopes[:, used])


def _collinear(problem: Problem, tried: Indices, R: Matrix, resid: Vector) -> Iterator[Differences]:
    """The least principal components of the groups whose collinear columns have sure slopes."""
    counts, bounds = problem.counts, problem.prior.bounds
    # Unpenalised slopes are free to follow, so only what their columns leave of the others counts.
    within, others = _within(problem), np.r_[0, bounds[0] : len(R)]
    tried, R, n = tried[others[:-1]], R[np.ix_(others, others)], counts.sum() - (problem.n_free - 1)
    left, root, _ = _sure(
        lambda j: within(problem.columns[tried[j]]), R, within(resid), counts, n, _LEVEL
    )
    collinear = tried[left[counts.sum() * np.square(root).sum(axis=1) > _INFLATED]]
    starts = np.append(np.arange(bounds[0]), bounds)
    groups = np.arange(len(starts) - 1).repeat(np.diff(starts))
    if not len(places := np.flatnonzero(np.isin(groups, groups[collinear]))):
        return
    columns = [within(problem.columns[j]) for j in places]
    _, sizes, axes = np.linalg.svd(_triangle(columns, counts / counts.sum()))
    if (small := (sizes**2 > 2 * _RIDGE) & (sizes**2 < _SMALL)).any():
        yield Differences(tuple(places), axes[small] / sizes[small, None])


def _within(problem: Problem) -> Callable[[Vector], Vector]:
    """A function that takes from a column its fit on the unpenalised variables."""
    if (n_always := problem.prior.bounds[0]) == 1:
        return np.asarray
    roots = np.sqrt(problem.counts)
    basis = span((problem.columns[1:n_always] * roots).T)
    return lambda column: column - basis @ ((column * roots) @ basis) / roots


def _sure(
    column: Callable[[int], Vector],
    R: Matrix,
    resid: Vector,
    counts: Vector,
    n: float,
    level: float,
) -> tuple[Indices, Matrix, Vector]:
    """What backward elimination leaves, unless the evidence lies in a few rows, and its fit."""
    left, root = _backward(R, n, level)
    slopes = zip(left, root.dot(R[:-1, -1]), strict=True)
    fitted = sum((slope * column(j) for j, slope in slopes), np.zeros(len(resid)))
    widespread = counts.dot(fitted * resid) ** 2 > _FEWEST_ROWS * counts.dot((fitted * resid) ** 2)
    return (left, root, fitted) if widespread else (left[:0], root[:0], fitted)


def _most_collinear(problem: Problem) -> Indices:
    """The unpenalised columns, then as many of those most like another as the rows can test."""
    correlations, bounds = problem.correlations, problem.prior.bounds
    nearest = np.max(correlations, 0, where=~np.eye(len(correlations), dtype=bool), initial=0)
    nearest = np.append(np.full(bounds[0], np.inf), nearest.repeat(np.diff(bounds)[: len(nearest)]))
    spare = max(len(problem.counts) - problem.n_free + 1, 0)
    return np.argsort(-nearest, kind="stable")[: bounds[0] + min(spare // 2, _MOST_TRIED - 1)]


def _triangle(columns: list[Vector], counts: Vector) -> Matrix:
    """The R of some columns' QR decomposition. Their cross-products would lose a cubic."""
    R = np.sqrt(_RIDGE * counts.sum()) * np.eye(len(columns))
    for rows in blocks(len(counts), len(R), cells=2**18):
        weighted = np.array([column[rows] for column in columns]) * np.sqrt(counts[rows])
        R = np.linalg.qr(np.hstack([R.T, weighted]).T, mode="r")
    return R


def _backward(R: Matrix, n: float, level: float) -> tuple[Indices, Matrix]:
    """The columns that backward elimination leaves, and a root of their slopes' covariance."""
    # Of an exactly collinear set the last is to leave first, and not one that rounding picks.
    R = np.where(R.diagonal()[:, None] ** 2 < _EXACT * n, np.diag(R.diagonal()), R)
    # A root of the inverse keeps its digits as collinear columns leave; the inverse would not.
    root, effects, unexplained = np.linalg.inv(R[:-1, :-1]), R[:-1, -1], R[-1, -1] ** 2
    left = np.arange(len(root))
    while len(left):
        variances, df = np.einsum("ij,ij->i", root, root), max(n - len(left), 1)
        j = (gains := root.dot(effects) ** 2 / variances).argmin()
        each = level / math.comb(len(effects), min(len(left), _LARGEST_SET))
        if gains[j] > stdtrit(df, each / 2) ** 2 * max(unexplained / df, LEAST_VARIANCE):
            break
        root -= np.outer(root.dot(root[j]), root[j] / variances[j])
        root, left, unexplained = np.delete(root, j, 0), np.delete(left, j), unexplained + gains[j]
    return left, root
