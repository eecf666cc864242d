"""The weighted linear SVR problem, and the duality gap that certifies a solution."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from sparsesvr._arrays import Mask, Matrix, Vector
from sparsesvr._solvers.solution import LinearSolution

# Times a vector of residuals, gives one row for the tube's upper wall and one for its lower.
WALLS = np.array([[1.0], [-1.0]])
ROUNDING = 1e-13


def typical_size(y: Vector) -> float:
    """A quick upper quartile of the absolute values, which a few outliers do not move."""
    sizes = np.abs(y[:: 1 + len(y) // 128])
    sizes.sort()
    return float(sizes[3 * len(sizes) // 4] or np.abs(y).max() or 1.0)


class Point(NamedTuple):
    """Coefficients and each row's pull, which nothing has certified yet."""

    coef: Vector
    dual: Vector


@dataclass(frozen=True, eq=False)
class SVRProblem:
    """Minimise ``sum(ridge * coef**2) / 2 + sum(cost * max(|y - X @ coef| - epsilon, 0))``.

    ``ridge`` is 0 for a column that is not penalised, and ``cost`` is above 0 in every row.
    An intercept is a column of ones with no ridge; the regression models put it first.
    """

    X: Matrix
    y: Vector
    cost: Vector
    epsilon: float
    ridge: Vector

    @cached_property
    def unit(self) -> float:
        """The scale against which residuals count as small."""
        return typical_size(self.y)

    @cached_property
    def unpenalised(self) -> list[int]:
        """The columns that have no ridge."""
        return np.logical_not(self.ridge).nonzero()[0].tolist()

    def sides(self, resid: Vector) -> Mask:
        """Two rows of flags: the residuals above the tube, and those below it."""
        return np.array([resid > self.epsilon, resid < -self.epsilon])

    def certify(self, coef: Vector, dual: Vector, tol: float) -> LinearSolution:
        """Measure a primal and a dual point, from whichever solver, against each other.

        The gap is summed from terms that are each non-negative, so nothing cancels.
        """
        dual = np.minimum(np.maximum(dual, -self.cost), self.cost)
        resid = self.y - self.X.dot(coef)
        excess, pulls = np.abs(resid) - self.epsilon, np.abs(dual)
        imbalance = np.abs(self.ridge * coef - dual.dot(self.X))
        penalty = self.ridge.dot(coef * coef) / 2
        objective = float(penalty + self.cost.dot(np.maximum(excess, 0.0)))
        penalised = self.ridge > 0
        # One vast outlier must not swell the objective until any gap looks small beside it.
        negligible = ROUNDING * self.cost.sum()
        pull = pulls.sum() + negligible
        size = min(objective, penalty + self.unit * pull) + self.unit * negligible

        def relative_gap(in_resid: Vector, in_balance: Vector | float) -> float:
            """The gap that is left if the residuals and ``X' dual`` are this uncertain."""
            by_row = self.cost * np.maximum(excess - in_resid, 0.0) - dual * resid
            by_row += pulls * (self.epsilon - in_resid)
            by_column = np.maximum(imbalance - in_balance, 0.0)
            ridged = by_column[penalised]
            gap = np.maximum(by_row, 0.0).sum() + ridged.dot(ridged / self.ridge[penalised]) / 2
            gap /= size
            # The dual point proves nothing unless it is orthogonal to the unpenalised columns.
            for j in (~penalised).nonzero()[0]:
                gap += by_column[j] / (pull * np.abs(self.X[:, j]).max() or 1.0)
            return math.inf if math.isnan(gap) else float(gap)

        rounding = ROUNDING * (np.abs(self.y) + self.unit)
        gap = relative_gap(rounding, 0.0)
        if gap > tol:
            # Large terms that cancel, as extreme costs and scales make, leave more than that.
            terms = np.abs(self.X) * (ROUNDING / 10)
            gap = relative_gap(rounding + terms.dot(np.abs(coef)), pulls.dot(terms))
        return LinearSolution(coef, dual, resid, objective, gap, gap <= tol)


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
