"""A problem with the same solution on fewer rows, for n >> p."""

import numpy as np

from sparsesvr._arrays import Indices, Mask
from sparsesvr._solvers.svr.problem import Point, SVRProblem


class Band:
    """The problem on the terms of the loss that are near their wall, if no other crosses it.

    Each becomes a row of a one-sided problem. Terms within their wall are left out. Those beyond
    merge into one row at their mean: by convexity that can only understate the loss, and it is
    exact if none moves.
    """

    def __init__(self, whole: SVRProblem, beyond: Mask, near: Indices) -> None:
        n_rows, n_columns = whole.X.shape
        self._rows, self._signs = near % n_rows, np.copysign(1.0, n_rows - 1 - near)
        far = beyond.astype(float)
        far[near] = 0.0
        sides = whole.net(far)
        pulls = sides * whole.cost
        # With no term to merge, the last row is all zeros and any cost will do.
        self._total = float(pulls.dot(sides)) or 1.0
        self._mean = pulls * (1 / self._total)
        X = np.empty((len(near) + 1, n_columns), order="F")
        np.multiply(whole.X.T.take(self._rows, axis=1, mode="clip"), self._signs, out=X.T[:, :-1])
        X[-1] = self._mean.dot(whole.X)
        y = np.concatenate([whole.y[self._rows] * self._signs, [self._mean.dot(whole.y)]])
        cost = np.concatenate([whole.cost[self._rows], [self._total]])
        self.problem = SVRProblem(X, y, cost, whole.epsilon, whole.ridge, one_sided=True)

    def restrict(self, start: Point) -> Point:
        """A point of the whole problem as a start for this one."""
        pulls = start.dual[self._rows] * self._signs
        return Point(start.coef, np.concatenate([pulls, [self._total]]))

    def extend(self, point: Point) -> Point:
        """A point of this problem as one of the whole."""
        near = np.bincount(self._rows, point.dual[:-1] * self._signs, len(self._mean))
        return Point(point.coef, near + point.dual[-1] * self._mean)
