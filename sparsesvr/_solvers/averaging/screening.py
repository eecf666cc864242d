"""A robust start for a chain: the columns that an adaptive ridge keeps longest."""

import numpy as np
from scipy.linalg.lapack import dposv

from sparsesvr._arrays import Mask, Matrix, Vector
from sparsesvr._solvers.averaging.errors import GROSS
from sparsesvr._solvers.medians import median

# The power q of the penalty at each step: from the lasso halfway to L0.
_POWERS = np.linspace(1, 0.5, 10)
# A prior variance that, beside a response of unit spread, does not shrink.
_FLAT = 1e3
_COLLINEAR = 1e-12
# Values of a standardised column that differ by less do so by rounding.
_SAME = 1e-9
# A column's rows may be just outliers if they are fewer, or if some column's are by this chance.
_FEWEST_ROWS, _CHANCE = 3, 1e-3
# A column explains its rows' residuals if it leaves no more than this share of them.
_UNEXPLAINED = 0.1


def screen(
    X: Matrix, y: Vector, weights: Vector, optional: Mask, *, n_keep: int, shrinkage: float
) -> Vector:
    """The coefficients of a sparse least-absolute-deviations fit to standardised columns.

    The loss and the penalty are both reweighted into squares. The weakest columns leave at each
    step, until ``n_keep`` optional ones remain. Under an absolute loss the right weight for the
    penalty does not depend on the noise: it is ``shrinkage`` times the root of n.
    """
    n, columns = weights.sum(), np.arange(X.shape[1])
    sizes, distances = np.full(len(columns), len(columns) ** -0.5), np.hypot(y, 1)
    counts = np.geomspace(len(columns), n_keep + np.count_nonzero(~optional), len(_POWERS))
    for q, count in zip(_POWERS, counts.round().astype(int), strict=True):
        relative = sizes / np.average(sizes, weights=sizes)
        prior = np.where(optional[columns], sizes * relative ** (1 - q), np.inf)
        kept = np.sort(np.argsort(-prior, kind="stable")[:count])
        if len(kept) < len(columns):
            columns, X = columns[kept], X[:, kept]
        prior = np.minimum(prior[kept] / (shrinkage * np.sqrt(n)), _FLAT)
        # The floor keeps a row that is fitted exactly from taking all the weight.
        noise = distances + 0.1 * median(distances, weights) + 1e-6
        coef = _ridge(X, y, prior, noise / weights)
        sizes, distances = np.abs(coef) + 1e-9, np.abs(y - X.dot(coef))
    return np.bincount(columns, coef, len(optional)).astype(float)


def confined_effects(X: Matrix, resid: Vector, weights: Vector) -> Vector:
    """What to add to a fit for columns that vary only among its gross residuals, and explain them.

    A rare level with a huge effect is one. Without it a chain takes those rows for outliers, after
    which nothing speaks for it. The first column is the intercept's.
    """
    center, coef = median(resid, weights), np.zeros(X.shape[1])
    sizes = np.abs(resid - center)
    if not (gross := sizes > GROSS * median(sizes, weights)).any():
        return coef
    usual, misses = X[sizes.argmin()], resid[gross] - center
    offsets = X[gross] - usual
    rows = (np.abs(offsets) > _SAME).T
    enough = max(_FEWEST_ROWS, np.log(_CHANCE / len(coef)) / np.log(gross.mean()))
    confined = (rows.sum(axis=1) >= enough) & (np.abs(usual - X) <= _SAME)[~gross].all(axis=0)
    coef[confined] = np.linalg.lstsq(offsets[:, confined], misses, rcond=None)[0]
    coef *= rows @ np.abs(misses - offsets @ coef) < _UNEXPLAINED * (rows @ np.abs(misses))
    coef[0] = center * coef.any() - usual @ coef
    return coef


def plain_fit(X: Matrix, y: Vector, weights: Vector, *, robust: bool) -> Vector:
    """Roughly least absolute deviations if ``robust``, or else least squares, on every column."""
    lengths, root = np.sqrt(weights @ (X * X) / weights.sum()), np.sqrt(weights)
    weighted = X / lengths * root[:, None]
    if not robust:
        return np.linalg.lstsq(weighted, y * root, rcond=None)[0] / lengths
    # Along uncorrelated axes no slope is huge, so none is shrunk.
    squares, axes = np.linalg.eigh(weighted.T @ weighted / weights.sum())
    distinct = squares > _COLLINEAR
    axes = axes[:, distinct] / np.outer(lengths, np.sqrt(squares[distinct]))
    optional = np.zeros(axes.shape[1], dtype=bool)
    return axes @ screen(X @ axes, y, weights, optional, n_keep=0, shrinkage=1)


def _ridge(X: Matrix, y: Vector, prior: Vector, noise: Vector) -> Vector:
    """The ridge fit for these variances of coefficients and of rows, by the smaller system."""
    whitened, target = X / np.sqrt(noise)[:, None], y / np.sqrt(noise)
    whitened *= np.sqrt(prior)
    if X.shape[1] > len(y):
        gram = whitened.dot(whitened.T) + np.eye(len(y))
        return np.sqrt(prior) * dposv(gram, target)[1].dot(whitened)
    gram = whitened.T.dot(whitened) + np.eye(X.shape[1])
    return np.sqrt(prior) * dposv(gram, target.dot(whitened))[1]
