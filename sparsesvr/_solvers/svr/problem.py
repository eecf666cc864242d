"""The weighted linear SVR problem, and the duality gap that certifies a solution."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.solution import LinearSolution

ROUNDING = 1e-13
# Up to this many numbers, writing X out for both walls costs less than the calls that it saves.
_SMALL = 2**13


def typical_size(y: Vector) -> float:
    """A quick upper quartile of the absolute values, which a few outliers do not move."""
    sizes = np.abs(y[:: 1 + len(y) // 128])
    sizes.sort()
    return float(sizes[3 * len(sizes) // 4] or np.abs(y).max() or 1.0)


class Point(NamedTuple):
    """Coefficients and each row's pull, which nothing has certified yet."""

    coef: Vector
    dual: Vector


class Hinges(NamedTuple):
    """The loss as ``sum(cost * max(excess, 0))``, with one term for each row at each wall.

    Attributes
    ----------
    cost : ndarray
        Each term's cost.
    fall : callable
        From a move in the coefficients, the fall in each term's excess.
    force : callable
        From each term's pull, the force on the coefficients. It is the transpose of ``fall``.
    normals : callable
        From some of the terms, their rows of that linear map.
    """

    cost: Vector
    fall: Callable[[Vector], Vector]
    force: Callable[[Vector], Vector]
    normals: Callable[[Indices], Matrix]


@dataclass(frozen=True, eq=False)
class SVRProblem:
    """Minimise ``sum(ridge * coef**2) / 2 + sum(cost * max(|y - X @ coef| - epsilon, 0))``.

    ``ridge`` is 0 for a column that is not penalised, and ``cost`` is above 0 in every row.
    An intercept is a column of ones with no ridge; the regression models put it first.
    If ``one_sided``, the tube has only its upper wall: the loss has no absolute value.
    """

    X: Matrix
    y: Vector
    cost: Vector
    epsilon: float
    ridge: Vector
    one_sided: bool = False

    @cached_property
    def unit(self) -> float:
        """The scale against which residuals count as small."""
        return typical_size(self.y)

    @cached_property
    def unpenalised(self) -> list[int]:
        """The columns that have no ridge."""
        return np.logical_not(self.ridge).nonzero()[0].tolist()

    @cached_property
    def yielding(self) -> Vector:
        """The inverse of the ridge, and 0 for the columns that have none."""
        ridge = self.ridge.copy()
        for j in self.unpenalised:
            ridge[j] = math.inf
        return np.reciprocal(ridge)

    @cached_property
    def hinges(self) -> Hinges:
        """The terms of the loss, in the order of ``at_walls``."""
        cost = self.cost if self.one_sided else np.concatenate([self.cost, self.cost])
        X, n_rows = self.X, len(self.y)
        if self.one_sided or X.size <= _SMALL:
            normals = self.at_walls(X)
            return Hinges(cost, normals.dot, normals.T.dot, normals.__getitem__)
        # These must not hold the problem: the cycle would keep X in memory after the solve.
        return Hinges(
            cost,
            lambda move: _at_both_walls(X.dot(move)),
            lambda pull: _upper_less_lower(pull).dot(X),
            lambda terms: X[terms % n_rows] * np.where(terms < n_rows, 1.0, -1.0)[:, None],
        )

    def at_walls(self, by_row: Matrix) -> Matrix:
        """Values of the rows as the upper wall meets them, then as the lower one does."""
        return by_row if self.one_sided else _at_both_walls(by_row)

    def net(self, pull: Vector) -> Vector:
        """Each row's pull, from those at the walls."""
        return pull if self.one_sided else _upper_less_lower(pull)

    def excess(self, coef: Vector) -> Vector:
        """How far each row lies beyond each wall."""
        return self.at_walls(self.y - self.X.dot(coef)) - self.epsilon

    def beyond(self, resid: Vector) -> Vector:
        """How far each row lies beyond the wall that it is nearer to."""
        return (resid if self.one_sided else np.abs(resid)) - self.epsilon

    def certify(self, coef: Vector, dual: Vector, tol: float) -> LinearSolution:
        """Measure a primal and a dual point, from whichever solver, against each other."""
        dual = np.minimum(np.maximum(dual, 0.0 if self.one_sided else -self.cost), self.cost)
        resid = self.y - self.X.dot(coef)
        excess, pulls, restoring = self.beyond(resid), np.abs(dual), self.ridge * coef
        imbalance = np.abs(restoring - dual.dot(self.X))
        penalty, loss = restoring.dot(coef) / 2, self.cost.dot(np.maximum(excess, 0.0))
        # One vast outlier must not swell the objective until any gap looks small beside it.
        negligible, pull = ROUNDING * self.cost.sum(), pulls.sum()
        size = penalty + min(loss, self.unit * (pull + negligible)) + self.unit * negligible

        def relative_gap(of_rows: float, unbalanced: Vector) -> float:
            gap = (of_rows + unbalanced.dot(unbalanced * self.yielding) / 2) / size
            # The dual point proves nothing unless it is orthogonal to the unpenalised columns.
            for j in self.unpenalised:
                gap += unbalanced[j] / ((pull + negligible) * np.abs(self.X[:, j]).max() or 1.0)
            return math.inf if math.isnan(gap) else float(gap)

        at_most = loss + self.epsilon * pull
        gap = relative_gap(abs(at_most - dual.dot(resid)), imbalance)
        if not gap + ROUNDING * at_most / size <= tol:
            # Those totals may be too large to subtract. Row by row no term is negative, and each
            # can be excused what rounding explains. Collinear unpenalised columns can cancel at
            # any size, so their coefficients excuse nothing.
            terms = np.abs(self.X) * (ROUNDING / 10)
            doubt = ROUNDING * (np.abs(self.y) + self.unit)
            doubt += terms.dot(np.abs(coef) * (self.ridge > 0))
            by_row = self.cost * np.maximum(excess - doubt, 0.0) - dual * resid
            by_row += pulls * (self.epsilon - doubt)
            unbalanced = np.maximum(imbalance - pulls.dot(terms), 0.0)
            gap = relative_gap(np.maximum(by_row, 0.0).sum(), unbalanced)
        return LinearSolution(coef, dual, resid, float(penalty + loss), gap, gap <= tol)


def _at_both_walls(by_row: Matrix) -> Matrix:
    return np.concatenate([by_row, -by_row])


def _upper_less_lower(by_wall: Vector) -> Vector:
    n_rows = len(by_wall) // 2
    return by_wall[:n_rows] - by_wall[n_rows:]


class SVRSolver(Protocol):
    """An inner solver: the native QP, e1071 or kernlab."""

    @property
    def name(self) -> str:
        """What ``backend=`` calls it."""

    @property
    def version(self) -> str:
        """The version of the package that does the work."""

    @property
    def precision(self) -> float:
        """The noise to expect in its coefficients, on the standardised scale."""

    def solve(self, problem: SVRProblem, start: LinearSolution | None = None) -> LinearSolution:
        """The certified solution. ``start`` solved a nearby problem, and may be ignored."""
