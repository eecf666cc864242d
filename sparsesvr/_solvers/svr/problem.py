"""The weighted linear SVR problem, and the duality gap that certifies a solution."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.solution import LinearSolution

ROUNDING = 1e-13


def typical_size(y: Vector) -> float:
    """A quick upper quartile of the absolute values, which a few outliers do not move."""
    sizes = np.abs(y[:: 1 + len(y) // 128])
    sizes.sort()
    return float(sizes[3 * len(sizes) // 4] or np.abs(y).max() or 1.0)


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

    def excess(self, resid: Vector) -> Vector:
        """How far each row lies beyond the nearer edge of the tube."""
        return (resid if self.one_sided else np.abs(resid)) - self.epsilon

    def certify(self, coef: Vector, dual: Vector, tol: float) -> LinearSolution:
        """Measure a primal and a dual point, from whichever solver, against each other."""
        dual = np.minimum(np.maximum(dual, 0.0 if self.one_sided else -self.cost), self.cost)
        resid, slope = self.y - self.X.dot(coef), dual.dot(self.X)
        free = np.ascontiguousarray(self.X.T[self.unpenalised])
        problem = free, self.cost, self.epsilon, self.ridge, self.one_sided, self.unit
        point = coef, dual, resid, slope
        objective, gap = _gap(*problem, *point, np.zeros(len(dual)), np.zeros(len(coef)))
        if not gap <= tol:
            # Excuse what rounding explains. Collinear unpenalised columns can cancel at any size,
            # so their coefficients excuse nothing.
            terms = np.abs(self.X) * (ROUNDING / 10)
            in_resid = ROUNDING * (np.abs(self.y) + self.unit)
            in_resid += terms.dot(np.abs(coef) * (self.ridge > 0))
            objective, gap = _gap(*problem, *point, in_resid, np.abs(dual).dot(terms))
        return LinearSolution(coef, dual, resid, objective, gap, gap <= tol)


@compiled
def _gap(
    unpenalised: Matrix,
    cost: Vector,
    epsilon: float,
    ridge: Vector,
    one_sided: bool,
    unit: float,
    coef: Vector,
    dual: Vector,
    resid: Vector,
    slope: Vector,
    resid_error: Vector,
    slope_error: Vector,
) -> tuple[float, float]:
    """The objective and the relative gap, summed in terms of which none is negative.

    ``slope`` is ``dual @ X``, and ``unpenalised`` has those columns of ``X`` as its rows.
    """
    loss = penalty = gap = mass = negligible = 0.0
    for i in range(len(resid)):
        excess = (resid[i] if one_sided else abs(resid[i])) - epsilon
        on_its_side = (resid[i] if dual[i] > 0 else -resid[i]) - epsilon
        loss += cost[i] * max(excess, 0.0)
        term = cost[i] * max(excess - resid_error[i], 0.0)
        gap += max(term - abs(dual[i]) * (on_its_side + resid_error[i]), 0.0)
        mass += abs(dual[i])
        negligible += ROUNDING * cost[i]
    infeasibility, k = 0.0, 0
    for j in range(len(coef)):
        imbalance = max(abs(ridge[j] * coef[j] - slope[j]) - slope_error[j], 0.0)
        penalty += ridge[j] * coef[j] * coef[j] / 2
        if ridge[j] > 0:
            gap += imbalance * (imbalance / ridge[j]) / 2
        else:
            # The dual point proves nothing unless it is orthogonal to the unpenalised columns.
            largest = 0.0
            for value in unpenalised[k]:
                largest = max(largest, abs(value))
            infeasibility += imbalance / ((mass + negligible) * largest or 1.0)
            k += 1
    # One vast outlier must not swell the objective until any gap looks small beside it.
    size = penalty + min(loss, unit * (mass + negligible)) + unit * negligible
    gap = gap / size + infeasibility
    return penalty + loss, gap if math.isfinite(gap + penalty + loss + mass) else math.inf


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
