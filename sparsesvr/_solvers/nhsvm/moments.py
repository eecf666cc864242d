"""The first two moments of each class, which are all that the cone model knows of the rows."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.cone import Ellipsoids
from sparsesvr._solvers.dense import triangle


class Moments(NamedTuple):
    """A class of ``total`` rows ``H``, whose first column is the 1 of the intercept.

    ``root`` is the mean row above a square root of the covariance (with divisor ``total``), so that
    ``H'H = total * root' root``. A singular covariance needs no special care in this form.
    """

    root: Matrix
    total: float

    @classmethod
    def of(cls, blocks: Iterable[tuple[Matrix, Vector]]) -> Self:
        """One pass over blocks of rows with their weights, holding one block at a time."""
        root, total = np.empty((0, 0)), 0.0
        for block, weights in blocks:
            if total or len(block) > block.shape[1]:
                root, total = _merged(root, total, block, weights)
            else:
                root, total = _centred(block, weights)
        return cls(root, total)


@compiled
def _merged(root: Matrix, total: float, rows: Matrix, weights: Vector) -> tuple[Matrix, float]:
    """With more rows. Over its corner, the triangular factor of all the rows is their root.

    Predictors come stored by columns and a kernel by rows. Compiling for each spares a copy.
    """
    stacked, roots = np.empty((rows.shape[1], len(root) + len(rows))), np.sqrt(weights)
    for j in range(len(stacked)):
        for i in range(len(root)):
            stacked[j, i] = root[i, j] * math.sqrt(total)
        below = stacked[j, len(root) :]
        for i in range(len(rows)):
            below[i] = rows[i, j] * roots[i]
    R = triangle(stacked)
    return R / R[0, 0], R[0, 0] * R[0, 0]


def _centred(rows: Matrix, weights: Vector) -> tuple[Matrix, float]:
    """Rows that are no more than their columns would gain nothing from a factorisation."""
    total, root = float(weights.sum()), np.empty((1 + len(rows), rows.shape[1]))
    root[0] = weights @ rows / total
    np.subtract(rows, root[0], out=root[1:])
    root[1:] *= np.sqrt(weights / total)[:, None]
    return root, total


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
        self.counts = first.total, second.total

    @cached_property
    def gram(self) -> Matrix:
        """``G G'``."""
        return self.G.dot(self.G.T)

    @cached_property
    def ellipsoids(self) -> Ellipsoids:
        """The classes' covariance ellipsoids."""
        first, second = (self.G[block, 1:] for block in self.blocks)
        return Ellipsoids((first[0], -second[0]), (first[1:], second[1:]))

    def spreads(self) -> Vector:
        """How much each column varies within the two classes and between them."""
        first, second = (self.G[block] for block in self.blocks)
        return np.linalg.norm(np.vstack([first[1:], second[1:], first[0] + second[0]]), axis=0)

    def narrowed(self, kept: Indices, multiplier: Vector) -> "ClassPair":
        """The classes in only some columns, the intercept's first, times these."""
        classes = []
        for block, sign, count in zip(self.blocks, (1, -1), self.counts, strict=True):
            root = self.G[block, kept] * (sign * multiplier)
            if len(root) > 1 + len(kept):
                root = np.vstack([root[0], triangle(root[1:].T.copy())])
            classes.append(Moments(root, count))
        return ClassPair(*classes)

    def max_eta(self) -> float:
        """The common ``eta`` at which the ellipsoids touch."""
        kappa = self.ellipsoids.clearance((1.0, 1.0))
        return 1.0 if math.isinf(kappa) else kappa**2 / (1 + kappa**2)
