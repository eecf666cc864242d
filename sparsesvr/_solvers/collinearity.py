"""Columns that others make redundant, and the coefficients that they leave undetermined."""

import numpy as np
from scipy.linalg import null_space, orth, svdvals

from sparsesvr._arrays import RESOLUTION, Mask, Matrix, Vector


def span(X: Matrix) -> Matrix:
    """An orthonormal basis of what standardised columns can explain."""
    return orth(X, rcond=1e-10)


def spanned(X: Matrix, by: Mask) -> Mask:
    """Which standardised columns are linear combinations of some of them."""
    explained = span(X[:, by]).T @ X
    return np.square(explained).sum(axis=0) > (1 - 1e-12) * np.einsum("ij,ij->j", X, X)


def rank(X: Matrix) -> int:
    """The number of independent columns, whatever their units. None may be all zeros."""
    X = X / np.abs(X).max(axis=0)
    return int(np.linalg.matrix_rank(X.T @ X, hermitian=True))


def principal_axes(X: Matrix) -> tuple[Vector, Matrix]:
    """The singular values and right vectors, without the left ones, which are as large as ``X``."""
    return np.linalg.svd(np.linalg.qr(X, mode="r"), full_matrices=False)[1:]


def idle_directions(X: Matrix) -> Matrix:
    """An orthonormal basis of the vectors that ``X`` sends to zero, whatever its columns' units."""
    sizes = np.abs(X).max(axis=0)
    sizes[sizes == 0] = 1.0
    return np.linalg.qr(
        null_space(np.linalg.qr(X / sizes, mode="r"), rcond=1e-12) / sizes[:, None]
    )[0]


def exactly_collinear(X: Matrix, centers: Vector) -> Matrix:
    """Columns less their ``centers``, with each combination that is only rounding made constant.

    Centring magnifies that error, as in end = start + duration, and a fit would take it for data.
    """
    sizes, spreads = np.abs(centers), np.abs(X).mean(axis=0)
    if np.all(sizes < 100 * spreads):
        return X
    centred = X - X.mean(axis=0)
    # One column that is itself little more than rounding is not a combination.
    relative = (centred / (sizes + spreads))[:, spreads > 100 * RESOLUTION * sizes]
    n_idle = np.count_nonzero(svdvals(relative) < RESOLUTION * np.sqrt(len(X)))
    if not n_idle:
        return X
    _, directions = principal_axes(centred / spreads)
    idle = directions[-n_idle:]
    # Unlike BLAS, this treats every row alike, so copies of a row stay copies.
    errors = np.einsum("ij,kj->ik", centred, idle / spreads)
    return X - np.einsum("ik,kj->ij", errors, idle * spreads)
