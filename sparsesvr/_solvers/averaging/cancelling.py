"""Effects that lie in a small difference of columns, as a curve does in a year and its square.

They need huge opposite slopes, which the prior all but rules out and the chains seldom reach. So
least squares looks for them in what an average leaves unexplained.
"""

import numpy as np
from scipy.special import stdtrit

from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._solvers.averaging.posterior import Posterior
from sparsesvr._solvers.averaging.problem import Problem
from sparsesvr._solvers.averaging.weights import LEAST_VARIANCE
from sparsesvr._solvers.dense import row_products
from sparsesvr._solvers.medians import median, robust_spread

_MOST_TRIED = 300
# The two-sided level of the test, before it is divided among the pairs of columns.
_LEVEL = 1e-3
# In robust standard deviations, the most that one residual may count.
_CAP = 3.0
# A slope of this many residual standard deviations must be cancelled by another.
_CANCELLED = 2.0
# Evidence from this effective number of rows or fewer may be only outliers.
_FEWEST_ROWS = 3
# Lets exactly collinear columns be inverted, and leaves them no evidence.
_RIDGE = 1e-11


def overlooked(posterior: Posterior) -> Mask:
    """The optional columns that surely have such an effect, each with the rest of its group."""
    problem, found = posterior.problem, np.zeros(posterior.problem.n_given, dtype=bool)
    counts, tried = problem.counts, _most_collinear(problem)
    columns, resid, n = problem.columns[tried], _residuals(posterior), counts.sum()
    total = counts.dot(resid**2)
    slopes = _backward(row_products(columns, counts), columns.dot(counts * resid), total, n)
    evidence = slopes.dot(columns) * resid
    if counts.dot(evidence) ** 2 <= _FEWEST_ROWS * counts.dot(evidence**2):
        return found
    for column in tried[np.square(slopes) > _CANCELLED**2 * total / n]:
        if column >= problem.prior.bounds[0]:
            found[problem.members(problem.prior.bounds.searchsorted(column, "right") - 1)] = True
    return found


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


def _backward(gram: Matrix, scores: Vector, total: float, n: float) -> Vector:
    """The slopes that are left once backward elimination has dropped all but the sure ones."""
    # A root of the inverse keeps its digits as collinear columns leave; the inverse would not.
    root = np.linalg.inv(np.linalg.cholesky(gram + _RIDGE * n * np.eye(len(gram)))).T
    effects, left, slopes = scores.dot(root), np.arange(len(gram)), np.zeros(len(gram))
    unexplained, level = total - effects.dot(effects), _LEVEL / len(gram) ** 2
    while len(left):
        variances, df = np.einsum("ij,ij->i", root, root), max(n - len(left), 1)
        j = (gains := root.dot(effects) ** 2 / variances).argmin()
        if gains[j] > stdtrit(df, level / 2) ** 2 * max(unexplained / df, LEAST_VARIANCE):
            break
        root -= np.outer(root.dot(root[j]), root[j] / variances[j])
        root, left, unexplained = np.delete(root, j, 0), np.delete(left, j), unexplained + gains[j]
    slopes[left] = root.dot(effects)
    return slopes
