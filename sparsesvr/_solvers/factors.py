"""Triangular factors straight from LAPACK: on small problems SciPy's checks would dominate."""

import numpy as np
from scipy.linalg import null_space
from scipy.linalg.blas import dtrsv
from scipy.linalg.lapack import dgeqrf, dpotrf, dpotrs

from sparsesvr._arrays import Matrix, Vector

_PANEL = 64


def shifted_cholesky(symmetric: Matrix, shift: float) -> Matrix:
    """The lower triangle ``L`` with ``L L' = symmetric + shift * I``."""
    shifted = np.array(symmetric, order="C")
    shifted.ravel()[:: len(shifted) + 1] += shift
    factor, failed = dpotrf(shifted.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return factor


def cholesky_solve(factor: Matrix, right: Vector) -> Vector:
    """The ``x`` with ``L L' x = right``."""
    if len(right) <= _PANEL:
        return dpotrs(factor, right, True)[0]
    return dtrsv(factor, dtrsv(factor, right, lower=1), lower=1, trans=1)


def triangle(tall: Matrix) -> Matrix:
    """The upper triangle ``R`` with ``R'R = tall' tall``, without forming that product."""
    n_columns = tall.shape[1]
    packed = dgeqrf(tall, lwork=_PANEL * n_columns)[0][:n_columns]
    return packed * (np.arange(len(packed))[:, None] <= np.arange(n_columns))


def idle_directions(X: Matrix) -> Matrix:
    """An orthonormal basis of the vectors that ``X`` sends to zero, whatever its columns' units."""
    sizes = np.abs(X).max(axis=0)
    sizes[sizes == 0] = 1.0
    return np.linalg.qr(null_space(triangle(X / sizes), rcond=1e-12) / sizes[:, None])[0]
