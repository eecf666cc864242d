"""A problem with the same solution on fewer rows, for n >> p."""

from typing import Self

import numpy as np

from sparsesvr._arrays import Indices, Vector
from sparsesvr._solvers.svr.problem import Point, SVRProblem


class Band:
    """The problem on the rows near the tube's edges, if every other row keeps its side.

    Rows inside the tube are left out, and those beyond it merge into one row, which is exact if
    none of them crosses an edge. Rows below the fit are negated, so that all meet the upper edge;
    the lower one is kept only if the band is wider than the tube.
    """

    def __init__(
        self, whole: SVRProblem, sides: Vector, rows: Indices, resid: Vector, one_sided: bool
    ) -> None:
        self._whole, self._sides, self._rows = whole, sides, rows
        self._signs = np.ones(len(rows)) if whole.one_sided else np.copysign(1.0, resid[rows])
        self._fixed = sides * whole.cost
        self._fixed[rows] = 0.0
        # With no row to merge, the last one is all zeros and any cost will do.
        self._total = total = float(self._fixed.dot(sides)) or 1.0
        X = np.empty((len(rows) + 1, whole.X.shape[1]), order="F")
        np.multiply(whole.X.T.take(rows, axis=1), self._signs, out=X.T[:, :-1])
        X[-1] = self._fixed.dot(whole.X) / total
        y = np.concatenate([whole.y[rows] * self._signs, [self._fixed.dot(whole.y) / total]])
        cost = np.concatenate([whole.cost[rows], [total]])
        self.problem = SVRProblem(X, y, cost, whole.epsilon, whole.ridge, one_sided)

    @classmethod
    def around(cls, whole: SVRProblem, resid: Vector, size: int) -> Self:
        """The band of about ``size`` rows that these residuals put nearest to an edge."""
        excess = whole.excess(resid)
        distance = np.abs(excess)
        # A few hundred of the band's rows show its width well enough.
        stride = 1 + size // 1000
        width = np.partition(distance[::stride], size // stride).item(size // stride)
        rows, one_sided = (distance <= width).nonzero()[0], whole.one_sided or width < whole.epsilon
        return cls(whole, _sides(excess, resid), rows, resid, one_sided)

    def with_violators(self, coef: Vector, at_most: int) -> Self | None:
        """The band with the rows that these coefficients put on another side, unless too many."""
        resid = self._whole.resid(coef)
        violators = (_sides(self._whole.excess(resid), resid) != self._sides).nonzero()[0]
        if len(violators) > at_most:
            return None
        rows = np.union1d(self._rows, violators)
        return type(self)(self._whole, self._sides, rows, resid, self.problem.one_sided)

    def restrict(self, start: Point) -> Point:
        """A point of the whole problem as a start for this one."""
        dual = start.dual[self._rows] * self._signs
        return Point(start.coef, np.concatenate([dual, [self._total]]))

    def extend(self, point: Point) -> Point:
        """A point of this problem as one of the whole."""
        dual = self._fixed * (point.dual.item(-1) / self._total)
        dual[self._rows] = point.dual[:-1] * self._signs
        return Point(point.coef, dual)


def _sides(excess: Vector, resid: Vector) -> Vector:
    """+1 for a row above the tube, -1 for one below it, and 0 for the rest."""
    return np.copysign(excess > 0.0, resid)
