"""The first two moments of each class, which are all that the cone model knows of the rows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.cone import Ellipsoids
from sparsesvr._solvers.dense import combine, dot, triangle


@dataclass(frozen=True, eq=False)
class Moments:
    """A class of ``count`` rows ``H``, whose first column is the 1 of the intercept.

    ``root`` is the mean row above a square root of the covariance (with divisor ``count``), so that
    ``H'H = count * root' root``. A singular covariance needs no special care in this form.
    """

    root: Matrix
    count: float

    @classmethod
    def of(cls, blocks: Iterable[tuple[Matrix, Vector]]) -> Self:
        """One pass over blocks of rows with their weights, holding one block at a time."""
        rows = np.empty((0, 0))
        for block, weights in blocks:
            block, roots = np.ascontiguousarray(block), np.sqrt(weights)
            if len(rows) + len(block) > block.shape[1]:
                rows = _triangle_with(rows, block, roots)
            else:
                rows = (
                    np.vstack([rows, block * roots[:, None]])
                    if len(rows)
                    else block * roots[:, None]
                )
        root = np.empty((1 + len(rows), rows.shape[1]))
        return cls(root, _centre(rows, root))


@compiled
def _triangle_with(rows: Matrix, block: Matrix, roots: Vector) -> Matrix:
    """A triangle with the cross-products of ``rows`` and of the weighted block together."""
    columns = np.empty((block.shape[1], len(rows) + len(block)))
    for j in range(len(columns)):
        for i in range(len(rows)):
            columns[j, i] = rows[i, j]
        below = columns[j, len(rows) :]
        for i in range(len(block)):
            below[i] = block[i, j] * roots[i]
    return triangle(columns)


@compiled
def _centre(rows: Matrix, root: Matrix) -> float:
    """Fill in the root and return the count, from rows with the class's cross-products."""
    n, p = rows.shape
    ones = np.empty(n)
    for i in range(n):
        ones[i] = rows[i, 0]
    count, total = dot(ones, ones), combine(ones, rows)
    for j in range(p):
        root[0, j] = total[j] / count
    mean, factor = root[0], 1 / math.sqrt(count)
    for i in range(n):
        row, centred = rows[i], root[1 + i]
        for j in range(p):
            centred[j] = (row[j] - ones[i] * mean[j]) * factor
    return count


class ClassPair:
    """Two classes, as the matrix ``G`` that stacks the first's root on minus the second's.

    For the difference ``v`` of two planes, each of the two ``blocks`` of ``G @ v`` starts with its
    class's mean margin, and the length of the rest is the margin's standard deviation.
    """

    def __init__(self, first: Moments, second: Moments) -> None:
        self.split = len(first.root)
        self.G = np.empty((self.split + len(second.root), first.root.shape[1]))
        self.G[: self.split] = first.root
        np.negative(second.root, out=self.G[self.split :])
        self.blocks = slice(0, self.split), slice(self.split, len(self.G))
        self.counts = float(first.count), float(second.count)

    @cached_property
    def heads(self) -> Vector:
        """1 at the first row of each block, and 0 elsewhere."""
        return np.bincount([0, self.split], [1.0, 1.0], len(self.G))

    @cached_property
    def gram(self) -> Matrix:
        """``G G'``."""
        return self.G.dot(self.G.T)

    @cached_property
    def ellipsoids(self) -> Ellipsoids:
        """The classes' covariance ellipsoids."""
        first, second = (self.G[block, 1:] for block in self.blocks)
        return Ellipsoids((first[0], -second[0]), (first[1:], second[1:]))

    def max_eta(self) -> float:
        """The common ``eta`` at which the ellipsoids touch."""
        kappa = self.ellipsoids.clearance((1.0, 1.0))
        return 1.0 if math.isinf(kappa) else kappa**2 / (1 + kappa**2)
