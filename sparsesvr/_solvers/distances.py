"""How far out a row lies in the predictors, by measures that the far rows cannot move."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import chdtri, ndtri, stdtrit

from sparsesvr._arrays import Indices, Mask, Matrix, Vector, blocks, is_dummy, layout
from sparsesvr._solvers.medians import NORMAL_MAD, median, quantiles, upper_quartile
from sparsesvr._solvers.ties import ROUNDING, restore_ties

# A column that is mostly one value is continuous elsewhere only if it has this many others.
_FEW_VALUES = 10
# Otherwise it is a count or a rating, whose spread is taken to be this many of its usual steps.
_STEPS_A_SPREAD = 15
# Among fewer, a robust spread is so rough that it would call many rows far.
_ROWS_A_LEVEL = 20
# The covariance is that of this share of the rows, found in at most so many steps.
_CORE, _MAX_STEPS = 0.75, 20
# In standard deviations. Fewer than a twelfth of a column's cells can be so far from its mean.
_STANDS_OUT = 3.5


def cell_distances(
    X: Matrix, weights: Vector, groupings: Iterable[tuple[Indices, Indices]] = ()
) -> Matrix:
    """Each cell's distance from its column's median, in units of the distance that counts as far.

    That is ``max(3, z)`` robust standard deviations, with z the normal quantile at 1 - 0.01 / p.
    A dummy is never far, and a count that is mostly one value only if it is absurd. A grouping is
    each row's level, and some columns: these are also judged within each level of enough rows.
    """
    cutoff, used = max(3.0, ndtri(1 - 0.01 / max(X.shape[1], 1))), weights > 0
    distances = np.empty_like(X)
    for block in blocks(X.shape[1], len(X), cells=2**20):
        distances[:, block] = _standardised(X[:, block], used, weights[used]) / cutoff
    for levels, columns in groupings:
        for level in np.flatnonzero(np.bincount(levels, weights) >= _ROWS_A_LEVEL):
            cells = np.ix_(rows := levels == level, columns)
            within = _standardised(X[cells], used[rows], weights[rows & used]) / cutoff
            distances[cells] = np.maximum(distances[cells], within)
    return distances


def joint_distances(X: Matrix, weights: Vector) -> Matrix:
    """Each cell's part of its row's squared Mahalanobis distance, over the 99% point of that.

    The mean and covariance are those of the rows that the concentration steps of the minimum
    covariance determinant keep, from the rows nearest to the medians, reweighted once.
    """
    used, k = np.flatnonzero(weights), X.shape[1]
    X = X / np.ptp(X[used], axis=0)

    def parts(rows: Indices) -> Matrix:
        deviations = X - np.average(X[rows], axis=0, weights=weights[rows])
        covariance = np.atleast_2d(np.cov(X[rows].T, aweights=weights[rows], bias=True))
        shares = deviations * (deviations @ np.linalg.pinv(covariance, 1e-10, hermitian=True))
        # Trimming shrinks the covariance; the median distance says by how much.
        return shares * chdtri(k, 0.5) / (median(shares[used].sum(axis=1), weights[used]) or 1.0)

    squares, core = np.square(cell_distances(X, weights)).sum(axis=1), used
    for _ in range(_MAX_STEPS):
        core, previous = used[squares[used] <= quantiles(squares[used], weights[used], _CORE)], core
        squares = parts(core).sum(axis=1)
        if np.array_equal(core, previous):
            break
    return parts(used[squares[used] <= chdtri(k, 0.001)]) / chdtri(k, 0.01)


def dominant_cells(
    X: Matrix, weights: Vector, mean: Vector, factor: Vector, in_one: float
) -> Iterator[tuple[int, Indices]]:
    """Each continuous column whose variation lies in a few cells, and their rows, farthest first.

    Those cells stand out, and hold nine tenths of it, or a share ``in_one`` value. Among few rows
    that can be chance, so it must also be beyond any in 100,000 normal tables. ``factor`` is 1 over
    each column's standard deviation, and 0 for a constant.
    """
    total, n = weights.sum() - 1, np.count_nonzero(weights)
    limit = min(_STANDS_OUT, np.sqrt(in_one * total))
    for j, rows in _standing_out(X, weights, mean, factor, limit, at_least=in_one * total):
        column = X[:, j]
        if is_dummy(column):
            continue  # A dummy is never far, and a table can have thousands.
        # Beside very uneven weights, such as boosting's, ordinary values would seem far.
        rows = rows[cell_distances(X[:, [j]], np.sign(weights))[rows, 0] > 1]
        rows = rows[np.argsort(-np.abs(column[rows] - mean[j]), kind="stable")]
        shares = weights[rows] * np.square((column[rows] - mean[j]) * factor[j]) / total
        counted = (shares.sum() > 0.9) | (column[rows] == column[rows[:1]])
        t_squared = stdtrit(max(n - 2, 1), 0.5e-5 / X.size) ** 2
        by_chance = (n - 1) / n * t_squared / (t_squared + n - 2)
        if shares[counted].sum() > max(in_one, by_chance):
            yield j, rows[counted]


def _standing_out(
    X: Matrix, weights: Vector, mean: Vector, factor: Vector, limit: float, at_least: float
) -> Iterator[tuple[int, Indices]]:
    """The cells beyond ``limit`` deviations, in each column where their squares add up so far."""
    reach, order = limit / np.where(factor, factor, np.nan), layout(*X.shape)
    low, high, unused = mean - reach, mean + reach, np.flatnonzero(weights == 0)
    for block in blocks(X.shape[1], len(X), cells=2**18):
        out = (X[:, block] > high[block]) | (X[:, block] < low[block])
        out[unused] = False
        i, j = np.unravel_index(np.flatnonzero(out.ravel(order)), out.shape, order)
        j += block.start
        squares = weights[i] * np.square((X[i, j] - mean[j]) * factor[j])
        for column in np.flatnonzero(np.bincount(j, squares) > at_least).tolist():
            yield column, i[j == column]


def _standardised(X: Matrix, used: Mask, weights: Vector) -> Matrix:
    deviations = np.abs(X - (centers := _medians(X[used], weights)))
    spreads = _medians(deviations[used], weights) / NORMAL_MAD
    # Where a spread may be nothing but rounding.
    for j in np.flatnonzero(spreads <= ROUNDING * np.maximum(np.abs(centers), 1)):
        if np.array_equal(column := restore_ties(X[:, j]), X[:, j]):
            continue
        deviations[:, j] = np.abs(column - median(column[used], weights))
        spreads[j] = median(deviations[used, j], weights) / NORMAL_MAD
    mostly_tied = np.flatnonzero(spreads == 0)
    # Where nearly half of the values are tied, the MAD alone would call most of the rest far.
    spreads = np.maximum(spreads, upper_quartile(deviations[used], weights) / ndtri(0.875))
    for j in mostly_tied:
        others = deviations[:, j] > 0
        values, counts = X[others & used, j], weights[others[used]]
        step = median(deviations[others & used, j], counts) if len(values) else np.inf
        spreads[j] = _STEPS_A_SPREAD * step
        if (np.any(values % 1) or step >= _FEW_VALUES) and len(np.unique(values)) >= _FEW_VALUES:
            # An amount that is often zero is judged among the rows that have some.
            deviations[others, j] = np.abs(X[others, j] - median(values, counts))
            spreads[j] = median(deviations[others & used, j], counts) / NORMAL_MAD or spreads[j]
    return deviations / spreads


def _medians(X: Matrix, weights: Vector) -> Vector:
    # For one column, NumPy's overhead is several times the work.
    if X.shape[1] > 1 and weights.min() == weights.max():
        return np.median(X, axis=0)
    return np.array([median(column, weights) for column in X.T])
