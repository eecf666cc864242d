"""The columns in which a fit is linear: the predictors, or the kernel at some centres."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector, blocks
from sparsesvr._design import Scaling
from sparsesvr._solvers.kernels import Kernel

_CELLS_IN_BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class Basis:
    """Maps rows of the design to a 1, for the intercept, and their standardised predictors."""

    scaling: Scaling

    @property
    def width(self) -> int:
        """The number of columns."""
        return 1 + len(self.scaling.center)

    def __call__(self, X: Matrix) -> Matrix:
        """The basis at these rows, stored in the same order."""
        columns = np.empty_like(X, float, shape=(len(X), self.width))
        columns[:, 0] = 1.0
        self.scaling.apply(X, out=columns[:, 1:])
        return columns

    def blocks(self, n_rows: int, at_least: int = 1) -> Iterator[slice]:
        """Runs of rows whose basis takes little memory."""
        return blocks(n_rows, self.width, cells=max(_CELLS_IN_BLOCK, at_least * self.width))

    def values(self, X: Matrix, planes: Matrix) -> Matrix:
        """Each plane's value at each row; planes stacked in any shape keep that shape."""
        values = np.empty((*planes.shape[:-1], len(X)))
        for block in self.blocks(len(X)):
            values[..., block] = planes @ self(X[block]).T
        return values

    def lengths(self, planes: Matrix) -> Vector:
        """The length of each plane's normal vector."""
        return np.linalg.norm(planes[..., 1:], axis=-1)


@dataclass(frozen=True, eq=False)
class KernelBasis(Basis):
    """Maps rows to a 1 and their kernel with each centre.

    Attributes
    ----------
    rows : ndarray of int
        The numbers of the rows that are centres.
    centres : ndarray
        Those rows in the data's units.
    """

    kernel: Kernel
    rows: Indices
    centres: Matrix

    @property
    def width(self) -> int:
        """The number of columns."""
        return 1 + len(self.rows)

    def __call__(self, X: Matrix) -> Matrix:
        """The basis at these rows."""
        columns = np.empty((len(X), self.width))
        columns[:, 0] = 1.0
        if columns[:, 1:].size:
            columns[:, 1:] = self.kernel(self.scaling.apply(X), self.scaling.apply(self.centres))
        return columns

    def lengths(self, planes: Matrix) -> Vector:
        """The length ``sqrt(s'Ks)`` of each plane's normal vector in the kernel's own space."""
        at_centres = self.values(self.centres, planes) - planes[..., :1]
        squares = np.sum(at_centres * planes[..., 1:], axis=-1)
        if np.any(squares < 0):
            raise ValueError(
                "rule='nearest' measures distances, which needs a positive semidefinite kernel; "
                "this one is not, or its values are so vast that rounding spoils them. Use "
                "rule='sign'."
            )
        return np.sqrt(squares)
