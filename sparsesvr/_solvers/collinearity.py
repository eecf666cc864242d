"""Columns that others make redundant, and the coefficients that they leave undetermined."""

import numpy as np
from scipy.linalg import null_space, orth

from sparsesvr._arrays import Mask, Matrix


def spanned(X: Matrix, by: Mask) -> Mask:
    """Which standardised columns are linear combinations of some of them."""
    explained = orth(X[:, by], rcond=1e-10).T @ X
    return np.square(explained).sum(axis=0) > (1 - 1e-12) * np.einsum("ij,ij->j", X, X)


def rank(X: Matrix) -> int:
    """The number of independent columns, whatever their units. None may be all zeros."""
    X = X / np.abs(X).max(axis=0)
    return int(np.linalg.matrix_rank(X.T @ X, hermitian=True))


def idle_directions(X: Matrix) -> Matrix:
    """An orthonormal basis of the vectors that ``X`` sends to zero, whatever its columns' units."""
    sizes = np.abs(X).max(axis=0)
    sizes[sizes == 0] = 1.0
    return np.linalg.qr(
        null_space(np.linalg.qr(X / sizes, mode="r"), rcond=1e-12) / sizes[:, None]
    )[0]
