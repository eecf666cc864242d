"""The weighted linear SVR problem, and the duality gap that certifies a solution."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector, blocks
from sparsesvr._solvers.compiled import compiled_sum
from sparsesvr._solvers.dense import combine, times
from sparsesvr._solvers.solution import LinearSolution

ROUNDING = 1e-13
_EXACT = np.empty(0)
# Uneven, since a stride could fall on every Sunday, say, and on nothing else.
_PLACES = np.random.default_rng(0).random(256)


def typical_size(y: Vector) -> float:
    """A quick upper quartile of the absolute values, which a few outliers do not move."""
    sizes = np.abs(y if len(y) <= len(_PLACES) else y[(_PLACES * len(y)).astype(np.intp)])
    sizes.sort()
    # Far above both the median and the unit of y, the quartile is itself an outlier.
    quartile = min(sizes[3 * len(sizes) // 4], 1e3 * max(sizes[len(sizes) // 2], 1.0))
    return float(quartile or np.abs(y).max() or 1.0)


class Point(NamedTuple):
    """Coefficients and each row's multiplier, which nothing has certified yet."""

    coef: Vector
    dual: Vector


@dataclass(frozen=True, eq=False)
class SVRProblem:
    """Minimise ``sum(ridge * coef**2) / 2 + sum(cost * max(|y - X @ coef| - epsilon, 0))``.

    ``ridge`` is 0 for a column that is not penalised, and ``cost`` is above 0 in every row.
    An intercept is a column of ones with no ridge; the regression models put it first.
    If ``one_sided``, the tube has only its upper edge: the loss has no absolute value.
    """

    X: Matrix
    y: Vector
    cost: Vector
    epsilon: float
    ridge: Vector
    one_sided: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "epsilon", float(self.epsilon))

    @cached_property
    def unit(self) -> float:
        """The scale against which residuals count as small."""
        return typical_size(self.y)

    @cached_property
    def unpenalised(self) -> Indices:
        """The columns that have no ridge."""
        return np.logical_not(self.ridge).nonzero()[0]

    @cached_property
    def inverse_ridge(self) -> Vector:
        """1 / ridge, and 0 for the columns that have none."""
        return np.reciprocal(np.where(self.ridge, self.ridge, math.inf))

    @property
    def wide(self) -> bool:
        """Whether the penalised columns outnumber the rows."""
        return int(np.count_nonzero(self.ridge)) > len(self.y)

    def resid(self, coef: Vector) -> Vector:
        """The residuals at these coefficients."""
        return self.y - self.X.dot(coef)

    def excess(self, resid: Vector) -> Vector:
        """How far each row lies beyond the nearer edge of the tube."""
        return (resid if self.one_sided else np.abs(resid)) - self.epsilon

    def certify(self, coef: Vector, dual: Vector, tol: float) -> LinearSolution:
        """Measure a primal and a dual point, from whichever solver, against each other."""
        by_rows = self.X.flags.c_contiguous
        X = self.X if by_rows else np.ascontiguousarray(self.X.T)
        problem = X, by_rows, self.y, self.cost, self.epsilon, self.ridge, self.one_sided, self.unit
        dual = dual.copy()
        resid, objective, gap = _gap(*problem, coef, dual, _EXACT, _EXACT)
        if not gap <= tol:
            # Excuse what rounding explains. Collinear unpenalised columns can cancel at any size,
            # so their coefficients excuse nothing.
            in_resid, in_slope = ROUNDING * (np.abs(self.y) + self.unit), np.zeros(len(coef))
            for rows in blocks(*self.X.shape):
                terms = np.abs(self.X[rows]) * (ROUNDING / 10)
                in_resid[rows] += terms.dot(np.abs(coef) * (self.ridge > 0))
                in_slope += np.abs(dual[rows]).dot(terms)
            resid, objective, gap = _gap(*problem, coef, dual, in_resid, in_slope)
        return LinearSolution(coef, dual, resid, objective, gap, gap <= tol)


@compiled_sum
def _gap(
    X: Matrix,
    by_rows: bool,
    y: Vector,
    cost: Vector,
    epsilon: float,
    ridge: Vector,
    one_sided: bool,
    unit: float,
    coef: Vector,
    dual: Vector,
    resid_error: Vector,
    slope_error: Vector,
) -> tuple[Vector, float, float]:
    """The residuals, the objective, and the relative gap as a sum of terms that are not negative.

    ``X`` is transposed unless ``by_rows``, and ``dual`` is clipped to its bounds in place. The last
    two are the errors to excuse in the residuals and in ``dual @ X``, or are empty.
    """
    resid = times(X, coef) if by_rows else combine(coef, X)
    loss = penalty = gap = mass = negligible = infeasibility = 0.0
    for i in range(len(y)):
        resid[i], error = y[i] - resid[i], resid_error[i] if len(resid_error) else 0.0
        dual[i] = min(max(dual[i], 0.0 if one_sided else -cost[i]), cost[i])
        excess = (resid[i] if one_sided else abs(resid[i])) - epsilon
        on_its_side = (resid[i] if dual[i] > 0 else -resid[i]) - epsilon
        loss += cost[i] * max(excess, 0.0)
        gap += max(cost[i] * max(excess - error, 0.0) - abs(dual[i]) * (on_its_side + error), 0.0)
        mass += abs(dual[i])
        negligible += ROUNDING * cost[i]
    slope = combine(dual, X) if by_rows else times(X, dual)
    for j in range(len(coef)):
        error = slope_error[j] if len(slope_error) else 0.0
        imbalance = max(abs(ridge[j] * coef[j] - slope[j]) - error, 0.0)
        penalty += ridge[j] * coef[j] * coef[j] / 2
        if ridge[j] > 0:
            gap += imbalance * (imbalance / ridge[j]) / 2
        else:
            # The dual point proves nothing unless it is orthogonal to the unpenalised columns.
            size = 0.0
            for i in range(len(y)):
                size = max(size, abs(X[i, j] if by_rows else X[j, i]))
            infeasibility += imbalance / ((mass + negligible) * size or 1.0)
    # One vast outlier must not swell the objective until any gap looks small beside it.
    size = penalty + min(loss, unit * (mass + negligible)) + unit * negligible
    gap = gap / size + infeasibility
    return resid, penalty + loss, gap if math.isfinite(gap + penalty + loss + mass) else math.inf


class SVRSolver(Protocol):
    """An inner solver: the native QP, e1071 or kernlab."""

    @property
    def name(self) -> str:
        """What ``backend=`` calls it."""

    @property
    def precision(self) -> float:
        """The noise to expect in its coefficients, on the standardised scale."""

    def solve(self, problem: SVRProblem, start: LinearSolution | None = None) -> LinearSolution:
        """The certified solution. ``start`` solved a nearby problem, and may be ignored."""
