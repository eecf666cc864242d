"""Effects that lie in a small difference of columns, as a curve does in a year and its square.

They need huge opposite slopes, which the prior all but rules out and the chains seldom reach. So
least squares looks for them in what an average leaves unexplained.
"""

import numpy as np
from scipy.special import stdtrit

from sparsesvr._arrays import Indices, Mask, Matrix, Vector, blocks
from sparsesvr._solvers.averaging.posterior import Posterior
from sparsesvr._solvers.averaging.problem import Problem
from sparsesvr._solvers.averaging.weights import LEAST_VARIANCE
from sparsesvr._solvers.medians import median, robust_spread

# In residual standard deviations: a slope that another must cancel, and one that the sampler's
# arithmetic may lose even under a flat prior.
CANCELLED, OUT_OF_REACH = 2.0, 1e5
_MOST_TRIED = 300
# The two-sided level of the test, before it is divided among the pairs of columns.
_LEVEL = 1e-3
# In robust standard deviations, the most that one residual may count.
_CAP = 3.0
# Evidence from this effective number of rows or fewer may be only outliers.
_FEWEST_ROWS = 3
# Lets exactly collinear columns be inverted, and leaves them no evidence.
_RIDGE = 1e-20


def overlooked(posterior: Posterior) -> Vector:
    """The size of each column's sure slope on the residuals, or the largest in its group."""
    problem, sizes = posterior.problem, np.zeros(len(posterior.problem.source))
    counts, tried, resid = problem.counts, _most_collinear(problem), _residuals(posterior)
    columns, n = problem.columns[tried], counts.sum()
    slopes = _backward(_triangle(columns, resid, counts), n)
    evidence = slopes.dot(columns) * resid
    if counts.dot(evidence) ** 2 > _FEWEST_ROWS * counts.dot(evidence**2):
        sizes[tried] = np.abs(slopes) / np.sqrt(counts.dot(resid**2) / n)
    starts = np.append(np.arange(problem.prior.bounds[0]), problem.prior.bounds)
    largest = np.maximum.reduceat(sizes, starts[:-1]).repeat(np.diff(starts))
    return np.bincount(problem.source, largest, problem.n_given).astype(float)


def confirms(posterior: Posterior, held: Mask) -> bool:
    """Whether any of these slopes is clearly not 0. A block of outliers can pass the test alone."""
    draws = posterior.draws[:, np.flatnonzero(held)].toarray()
    return bool(np.any(np.abs(draws.mean(axis=0)) > 3 * draws.std(axis=0)))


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


def _triangle(columns: Matrix, resid: Vector, counts: Vector) -> Matrix:
    """The R of the columns and then the residuals. Their cross-products would lose a cubic."""
    R = np.sqrt(_RIDGE * counts.sum()) * np.eye(len(columns) + 1)
    for rows in blocks(len(resid), len(R), cells=2**18):
        weighted = np.vstack([columns[:, rows], resid[rows]]) * np.sqrt(counts[rows])
        R = np.linalg.qr(np.hstack([R.T, weighted]).T, mode="r")
    return R


def _backward(R: Matrix, n: float) -> Vector:
    """The slopes that are left once backward elimination has dropped all but the sure ones."""
    # A root of the inverse keeps its digits as collinear columns leave; the inverse would not.
    root, effects, unexplained = np.linalg.inv(R[:-1, :-1]), R[:-1, -1], R[-1, -1] ** 2
    left, slopes, level = np.arange(len(root)), np.zeros(len(root)), _LEVEL / len(root) ** 2
    while len(left):
        variances, df = np.einsum("ij,ij->i", root, root), max(n - len(left), 1)
        j = (gains := root.dot(effects) ** 2 / variances).argmin()
        if gains[j] > stdtrit(df, level / 2) ** 2 * max(unexplained / df, LEAST_VARIANCE):
            break
        root -= np.outer(root.dot(root[j]), root[j] / variances[j])
        root, left, unexplained = np.delete(root, j, 0), np.delete(left, j), unexplained + gains[j]
    slopes[left] = root.dot(effects)
    return slopes
