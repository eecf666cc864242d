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
                root, total = _merged(root, total, np.ascontiguousarray(block.T), weights)
            else:
                root, total = _centred(block, weights)
        return cls(root, total)


@compiled
def _merged(root: Matrix, total: float, columns: Matrix, weights: Vector) -> tuple[Matrix, float]:
    """With more rows. Over its corner, the triangular factor of all the rows is their root."""
    stacked, roots = np.empty((len(columns), len(root) + len(weights))), np.empty(len(weights))
    for i in range(len(weights)):
        roots[i] = math.sqrt(weights[i])
    for j in range(len(columns)):
        for i in range(len(root)):
            stacked[j, i] = root[i, j] * math.sqrt(total)
        below = stacked[j, len(root) :]
        for i in range(len(weights)):
            below[i] = columns[j, i] * roots[i]
    R = triangle(stacked)
    corner = R[0, 0]
    for i in range(len(R)):
        for j in range(i, len(columns)):
            R[i, j] /= corner
    return R, corner * corner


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
