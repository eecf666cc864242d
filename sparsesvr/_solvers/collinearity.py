"""The directions in which collinear columns leave their coefficients undetermined."""

import numpy as np
from scipy.linalg import null_space

from sparsesvr._arrays import Matrix


def idle_directions(X: Matrix) -> Matrix:
    """An orthonormal basis of the vectors that ``X`` sends to zero, whatever its columns' units."""
    sizes = np.abs(X).max(axis=0)
    sizes[sizes == 0] = 1.0
    return np.linalg.qr(
        null_space(np.linalg.qr(X / sizes, mode="r"), rcond=1e-12) / sizes[:, None]
    )[0]
