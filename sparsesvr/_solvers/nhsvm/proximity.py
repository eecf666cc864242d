"""The objective that keeps each plane near its own class, and its inverse, which duals need.

It is ``(v1' P1 v1 + v2' P2 v2) / 2`` with ``Pi = Hi'Hi + theta I = count_i Gi'Gi + theta I``.
Multipliers ``z`` on the rows of ``G`` give the planes ``v1 = P1^-1 G'z``, ``v2 = -P2^-1 G'z``.
"""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtrtri

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import (
    backward,
    column_products,
    dot,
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

    def value(self, planes: Matrix) -> float:
        """The objective at two planes, from its definition."""
        pair = self.pair
        return _value(pair.G, pair.split, *pair.counts, self.theta, np.ascontiguousarray(planes))

    def curvature(self, z: Vector) -> float:
        """``z' hessian z`` as the maximum of a quadratic, where rounding enters only squared."""
        planes = self.planes(z)
        return 2 * (z.dot(self.pair.G).dot(planes[0] - planes[1]) - self.value(planes))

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
        gram, split, (first, second) = pair.gram, pair.split, pair.counts
        self._factors = (
            shifted_factor(gram, 0, split, theta / first),
            shifted_factor(gram, split, len(gram), theta / second),
        )

    @cached_property
    def hessian(self) -> Matrix:
        """``G (P1^-1 + P2^-1) G'``."""
        return _woodbury_hessian(self.pair.gram, *self._factors, self.theta)

    def planes(self, z: Vector) -> Matrix:
        """The two planes, one in each row, that the multipliers stand for."""
        return _woodbury_planes(self.pair.gram, *self._factors, self.theta, z).dot(self.pair.G)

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
        self._G = self.in_span(pair.G)
        self.inverses = [
            self._inverse_factor(self._G[block], count)
            for block, count in zip(pair.blocks, pair.counts, strict=True)
        ]

    def _inverse_factor(self, root: Matrix, count: float) -> Matrix:
        columns = np.zeros((root.shape[1], sum(root.shape)))
        np.multiply(root.T, math.sqrt(count), out=columns[:, : len(root)])
        np.fill_diagonal(columns[:, len(root) :], math.sqrt(self.theta))
        return dtrtri(triangle(columns).T, lower=True, overwrite_c=True)[0].T

    def in_span(self, rows: Matrix) -> Matrix:
        """Rows in the coordinates of ``inverses``."""
        return rows if self._basis is None else rows @ self._basis

    @cached_property
    def hessian(self) -> Matrix:
        """``G (P1^-1 + P2^-1) G'``."""
        first, second = (self._G @ inverse for inverse in self.inverses)
        return first @ first.T + second @ second.T

    def planes(self, z: Vector) -> Matrix:
        """The two planes, one in each row, that the multipliers stand for."""
        return self.of_slope(z @ self._G)

    def of_slope(self, slope: Vector) -> Matrix:
        """The planes ``P1^-1 slope`` and ``-P2^-1 slope``, for a slope that is ``in_span``."""
        planes = _SIGNS * [inverse @ (slope @ inverse) for inverse in self.inverses]
        return planes if self._basis is None else planes @ self._basis.T


@compiled
def _value(
    G: Matrix, split: int, count1: float, count2: float, theta: float, planes: Matrix
) -> float:
    first, second = times(G[:split], planes[0]), times(G[split:], planes[1])
    ridge = theta * (dot(planes[0], planes[0]) + dot(planes[1], planes[1]))
    return (count1 * dot(first, first) + count2 * dot(second, second) + ridge) / 2


@compiled
def _woodbury_hessian(gram: Matrix, first: Matrix, second: Matrix, theta: float) -> Matrix:
    """``(2 gram - E'E) / theta``, where E is each class's rows of ``gram``, solved forward."""
    explained = gram.copy()
    forward_columns(first, explained[: len(first)])
    forward_columns(second, explained[len(first) :])
    hessian = column_products(explained, np.ones(len(gram)))
    for i in range(len(gram)):
        for j in range(i, len(gram)):
            hessian[i, j] = hessian[j, i] = (2 * gram[i, j] - hessian[i, j]) / theta
    return hessian


@compiled
def _woodbury_planes(
    gram: Matrix, first: Matrix, second: Matrix, theta: float, z: Vector
) -> Matrix:
    """Each plane as a combination of the rows of ``G``."""
    explained, split, mixtures = times(gram, z), len(first), np.empty((2, len(z)))
    backward(first, forward(first, explained[:split]))
    backward(second, forward(second, explained[split:]))
    for i in range(len(z)):
        mixtures[0, i] = (z[i] - (explained[i] if i < split else 0.0)) / theta
        mixtures[1, i] = ((0.0 if i < split else explained[i]) - z[i]) / theta
    return mixtures


def proximity(pair: ClassPair, theta: float) -> Proximity:
    """The quicker factorisation where it is accurate enough."""
    condition = max(pair.counts) * np.vdot(pair.G, pair.G) / theta
    return (ByGram if condition < _MAX_CONDITION else ByQR)(pair, theta)
