"""Effects that lie in a small difference of columns, as a curve does in a year and its square.

They need huge opposite slopes, which the prior all but rules out and the chains seldom reach. So
least squares looks for them in what an average leaves unexplained, and the differences that it
finds become a candidate of their own.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from sparsesvr._arrays import Indices, Mask, Matrix, Vector, blocks
from sparsesvr._solvers.averaging import choice
from sparsesvr._solvers.averaging.posterior import Posterior
from sparsesvr._solvers.averaging.problem import Problem
from sparsesvr._solvers.averaging.weights import LEAST_VARIANCE
from sparsesvr._solvers.medians import median, robust_spread

_MOST_TRIED = 300
# The two-sided level of the test, before it is divided among the sets of as many columns.
_LEVEL, _LARGEST_SET = 0.2, 4
# The variance inflation of a collinear column, and the most variance that a difference has.
_INFLATED, _SMALL = 2.0, 0.05
# In robust standard deviations, the most that one residual may count.
_CAP = 3.0
# Evidence from this effective number of rows or fewer may be only outliers.
_FEWEST_ROWS = 3
# Lets exactly collinear columns be inverted, and leaves them no evidence.
_RIDGE = 1e-20


class Widened(NamedTuple):
    """An average over the given columns and some differences of them.

    Attributes
    ----------
    posterior : Posterior
        Of the given columns, each of which is in whenever a difference that it is part of is.
    sampled : Posterior
        Of those columns and then the differences.
    recipes : sparse array
        A row for each of the latter, which makes it from the given columns.
    """

    posterior: Posterior
    sampled: Posterior
    recipes: sparse.csr_array

    @property
    def chosen(self) -> Mask:
        """The given columns that make one set."""
        return choice.choose(self.sampled) @ abs(self.recipes) > 0

    @property
    def held(self) -> Mask:
        """The given columns that are part of a probable difference."""
        n_given = self.recipes.shape[1]
        return (self.sampled.inclusion[n_given:] > 0.5) @ abs(self.recipes[n_given:]) > 0


def widen(sample: Callable[[Matrix, Indices], Posterior], X: Matrix, groups: Indices) -> Widened:
    """Sample from these columns, and again with more for as long as a difference is overlooked."""
    posterior = sampled = sample(X, groups)
    problem, recipes, offered = posterior.problem, sparse.eye_array(X.shape[1], format="csr"), set()
    while (places := _overlooked(posterior)) and places not in offered:
        offered.add(places)
        differences = _differences(problem, np.array(places))
        if not differences.shape[0]:
            break
        recipes = sparse.vstack([recipes, differences], format="csr")
        groups = np.append(groups, np.full(differences.shape[0], max(groups.max() + 1, 0)))
        sampled = sample(X @ recipes.T, groups)
        posterior = _folded(sampled, recipes, problem)
    return Widened(posterior, sampled, recipes)


def _overlooked(posterior: Posterior) -> tuple[int, ...]:
    """The places of the groups whose collinear columns have sure slopes on the residuals."""
    problem = posterior.problem
    counts, tried, resid = problem.counts, _most_collinear(problem), _residuals(posterior)
    R = _triangle([*(problem.columns[j] for j in tried), resid], counts)
    left, root = _backward(R, counts.sum())
    evidence = root.dot(R[:-1, -1]).dot(problem.columns[tried[left]]) * resid
    if counts.dot(evidence) ** 2 <= _FEWEST_ROWS * counts.dot(evidence**2):
        return ()
    collinear = tried[left[counts.sum() * np.square(root).sum(axis=1) > _INFLATED]]
    starts = np.append(np.arange(problem.prior.bounds[0]), problem.prior.bounds)
    groups = np.arange(len(starts) - 1).repeat(np.diff(starts))
    return tuple(np.flatnonzero(np.isin(groups, groups[collinear])))


def _differences(problem: Problem, places: Indices) -> sparse.csr_array:
    """The least principal components of some columns, standardised, as rows of slopes."""
    R = _triangle(list(problem.columns[places]), problem.counts)
    _, sizes, axes = np.linalg.svd(R / np.sqrt(problem.counts.sum()))
    small = (sizes**2 > 2 * _RIDGE) & (sizes**2 < _SMALL)
    slopes = np.zeros((np.count_nonzero(small), len(problem.source)))
    slopes[:, places] = axes[small] / sizes[small, None]
    return problem.in_given_units(sparse.csr_array(slopes)) / problem.spread


def _folded(sampled: Posterior, recipes: sparse.csr_array, problem: Problem) -> Posterior:
    """The posterior of the given columns alone."""
    n_given, parts = problem.n_given, (recipes != 0).astype(float)
    present = ((sampled.draws != 0) @ parts > 0).mean(axis=0)
    inclusion = np.where(parts.sum(axis=0) > 1, present, sampled.inclusion[:n_given])
    # Doubt about one way in matters only while the others are out.
    doubts = sparse.diags_array(sampled.error / np.maximum(1 - sampled.inclusion, 1e-9)) @ parts
    return replace(
        sampled,
        problem=problem,
        inclusion=inclusion,
        error=(1 - inclusion) * doubts.max(axis=0).toarray().ravel(),
        mean=sampled.mean @ recipes,
        draws=sampled.draws @ recipes,
    )


def _most_collinear(problem: Problem) -> Indices:
    """As many columns as the rows can test: the unpenalised, then those most like another."""
    correlations, bounds = problem.correlations, problem.prior.bounds
    nearest = np.max(correlations, 0, where=~np.eye(len(correlations), dtype=bool), initial=0)
    nearest = np.append(np.full(bounds[0], np.inf), nearest.repeat(np.diff(bounds)[: len(nearest)]))
    return np.argsort(-nearest, kind="stable")[: min(1 + len(problem.counts) // 2, _MOST_TRIED)]


def _residuals(posterior: Posterior) -> Vector:
    """Those of the noisiest draw, since some chains may have found what others overlooked."""
    problem, draw = posterior.problem, posterior.draws[[posterior.sigma.argmax()]].toarray()[0]
    coef = draw[problem.source] * problem.signs / problem.spread
    resid = problem.columns[-1] - coef.dot(problem.columns[:-1])
    if not problem.prior.robust:
        return resid
    cap = _CAP * robust_spread(resid, problem.counts)
    return np.clip(resid - median(resid, problem.counts), -cap, cap)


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
