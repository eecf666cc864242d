"""The objective that keeps each plane near its own class, and its inverse, which duals need.

It is ``(v1' P1 v1 + v2' P2 v2) / 2`` with ``Pi = Hi'Hi + theta I = count_i Gi'Gi + theta I``.
Multipliers ``z`` on the rows of ``G`` give the planes ``v1 = P1^-1 G'z``, ``v2 = -P2^-1 G'z``.
"""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy.linalg.blas import ddot
from scipy.linalg.lapack import dtrtri

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import (
    backward,
    column_products,
    combine,
    forward,
    forward_columns,
    shifted_factor,
    times,
    triangle,
)
from sparsesvr._solvers.nhsvm.moments import ClassPair

_SIGNS = np.array([[1.0], [-1.0]])
# Cross-products lose this factor of their sixteen digits.
_MAX_CONDITION = 1e9


class Proximity(ABC):
    """The objective for one ``theta``, factorised once for any number of ``eta``."""

    def __init__(self, pair: ClassPair, theta: float) -> None:
        self.pair, self.theta = pair, float(theta)

    @property
    @abstractmethod
    def hessian(self) -> Matrix:
        """``G (P1^-1 + P2^-1) G'``."""

    @abstractmethod
    def planes(self, z: Vector) -> Matrix:
        """The two planes, one in each row, that the multipliers stand for."""


class ByGram(Proximity):
    """Woodbury's identity on ``G G'``: the least arithmetic, and nothing columns x columns."""

    def __init__(self, pair: ClassPair, theta: float) -> None:
        super().__init__(pair, theta)
        self._hessian, self._factors = _woodbury(pair.gram, pair.split, pair.counts, self.theta)

    @property
    def hessian(self) -> Matrix:
        """``G (P1^-1 + P2^-1) G'``."""
        return self._hessian

    def planes(self, z: Vector) -> Matrix:
        """The two planes, one in each row, that the multipliers stand for."""
        return _woodbury_planes(self.pair.G, self.pair.gram, *self._factors, self.theta, z)

    @cached_property
    def careful(self) -> Proximity:
        """The same objective, for when this one proves too coarse."""
        return ByQR(self.pair, self.theta)


class ByQR(Proximity):
    """Orthogonal factors: slower, but accurate for huge columns or a tiny ``theta``.

    Attributes
    ----------
    inverses : list of two ndarrays of shape (k, k)
        The inverse triangular factor of each ``Pi``, on the span of the rows if that is smaller.
    """

    def __init__(self, pair: ClassPair, theta: float) -> None:
        super().__init__(pair, theta)
        # The penalty keeps both planes within the span of the rows.
        self._basis = np.linalg.qr(pair.G.T)[0] if pair.G.shape[1] > len(pair.G) else None
        self._G = pair.G if self._basis is None else pair.G @ self._basis
        self.inverses = [
            self._inverse_factor(self._G[block], count)
            for block, count in zip(pair.blocks, pair.counts, strict=True)
        ]

    def _inverse_factor(self, root: Matrix, count: float) -> Matrix:
        columns = np.zeros((root.shape[1], sum(root.shape)))
        np.multiply(root.T, math.sqrt(count), out=columns[:, : len(root)])
        np.fill_diagonal(columns[:, len(root) :], math.sqrt(self.theta))
        return dtrtri(triangle(columns).T, lower=True, overwrite_c=True)[0].T

    def widened(self, planes: Matrix) -> Matrix:
        """Planes in the coordinates of ``inverses``, with all their columns again."""
        return planes if self._basis is None else planes @ self._basis.T

    @cached_property
    def hessian(self) -> Matrix:
        """``G (P1^-1 + P2^-1) G'``."""
        first, second = (self._G @ inverse for inverse in self.inverses)
        return first @ first.T + second @ second.T

    def planes(self, z: Vector) -> Matrix:
        """The two planes, one in each row, that the multipliers stand for."""
        return self.of_slope(z @ self._G)

    def of_slope(self, slope: Vector) -> Matrix:
        """The planes ``P1^-1 slope`` and ``-P2^-1 slope``, for a slope in those coordinates."""
        return self.widened(_SIGNS * [inverse @ (slope @ inverse) for inverse in self.inverses])


@compiled
def _woodbury(
    gram: Matrix, split: int, counts: tuple[float, float], theta: float
) -> tuple[Matrix, tuple[Matrix, Matrix]]:
    """``(2 gram - E'E) / theta``, and the factors by which E is ``gram`` solved forward."""
    first = shifted_factor(gram, np.intp(0), split, theta / counts[0])
    second = shifted_factor(gram, split, len(gram), theta / counts[1])
    explained = gram.copy()
    forward_columns(first, explained[:split])
    forward_columns(second, explained[split:])
    hessian = column_products(explained, np.ones(len(gram)))
    for i in range(len(gram)):
        for j in range(i, len(gram)):
            hessian[i, j] = hessian[j, i] = (2 * gram[i, j] - hessian[i, j]) / theta
    return hessian, (first, second)


@compiled
def _woodbury_planes(
    G: Matrix, gram: Matrix, first: Matrix, second: Matrix, theta: float, z: Vector
) -> Matrix:
    """Each plane is ``G'z`` less what its own class's rows explain of that, over ``theta``."""
    explained, split, planes = times(gram, z), len(first), np.empty((2, G.shape[1]))
    own1 = combine(backward(first, forward(first, explained[:split])), G[:split])
    own2 = combine(backward(second, forward(second, explained[split:])), G[split:])
    slope = combine(z, G)
    for j in range(len(slope)):
        planes[0, j], planes[1, j] = (slope[j] - own1[j]) / theta, (own2[j] - slope[j]) / theta
    return planes


def proximity(pair: ClassPair, theta: float) -> Proximity:
    """The quicker factorisation where it is accurate enough."""
    condition = max(pair.counts) * ddot(pair.G.ravel(), pair.G.ravel()) / theta
    return (ByGram if condition < _MAX_CONDITION else ByQR)(pair, theta)
