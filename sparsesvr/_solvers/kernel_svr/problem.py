"""The dual of kernel SVR, and the duality gap that certifies a solution."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sparsesvr._arrays import Matrix, Vector, blocks
from sparsesvr._solvers.kernels import Kernel
from sparsesvr._solvers.medians import robust_spread, tube_center

# As shares of the response's spread: the most rounding that excuses a gap, and the most that a
# certified fit may have.
_MOST_DOUBT, _MOST_ROUNDING = 1e-7, 1e-5


class KernelSolution(NamedTuple):
    """A feasible dual point, the fit that it gives, and how near to optimal that is proved to be.

    Attributes
    ----------
    dual : ndarray of shape (n,)
        ``alpha - alpha*``, which is 0 but at the support vectors.
    resid : ndarray of shape (n,)
        ``y - K @ dual``, before the intercept.
    objective : float
        The primal value.
    gap : float
        The duality gap as a share of the objective, beyond what rounding alone explains.
    n_iter : int
        The number of steps on pairs of rows.
    """

    dual: Vector
    resid: Vector
    intercept: float
    objective: float
    gap: float
    converged: bool
    n_iter: int


@dataclass(frozen=True, eq=False)
class KernelProblem:
    """Minimise ``a'Ka / 2 - y'a + epsilon * sum(|a|)`` over ``|a| <= cost`` with ``sum(a) = 0``.

    ``K`` is the kernel between the rows of ``X``, and ``cost`` is above 0 in every row.
    """

    kernel: Kernel
    X: Matrix
    y: Vector
    cost: Vector
    epsilon: float

    @cached_property
    def unit(self) -> float:
        """The response's spread, or a wider tube, against which residuals count as small."""
        return max(robust_spread(self.y, self.cost), self.epsilon) or 1.0

    @cached_property
    def lengths(self) -> Vector:
        """The roots of the kernel's diagonal. No entry exceeds the product of its two."""
        parts = (self.X[rows] for rows in blocks(len(self.X), 1, cells=128))
        return np.sqrt(np.abs(np.concatenate([self.kernel(X, X).diagonal().copy() for X in parts])))

    def dual_objective(self, dual: Vector, resid: Vector) -> float:
        """What is minimised, at a dual point with these residuals."""
        return float(self.epsilon * np.abs(dual).sum() - dual @ (self.y + resid) / 2)

    def certify(self, dual: Vector, resid: Vector, tol: float, n_iter: int = 0) -> KernelSolution:
        """Measure a feasible dual point against its own fit, at the best intercept."""
        intercept, sizes = tube_center(resid, self.cost, self.epsilon), np.abs(dual)
        error, unit = resid - intercept, self.unit
        excess = np.abs(error) - self.epsilon
        penalty, loss = dual @ (self.y - resid) / 2, self.cost @ np.maximum(excess, 0)

        terms = float(sizes @ self.lengths * self.lengths.max())
        rounding = math.ulp(1.0) * (1 + terms / unit)
        doubt = unit * min(50 * rounding, _MOST_DOUBT)
        # No term is negative, so none cancels another.
        gap = float((self.cost - sizes) @ np.maximum(excess - doubt, 0))
        gap += float(sizes @ np.maximum(-excess - doubt, 0))
        gap += float(2 * np.maximum(-dual * error - sizes * doubt, 0).sum())
        # One vast outlier must not swell the objective until any gap looks small beside it.
        size = float(abs(penalty) + min(loss, unit * sizes.sum()))
        gap = gap / max(size, gap) if gap else 0.0
        if rounding > _MOST_ROUNDING:
            # The kernel's values are so vast that their sums, the residuals, prove nothing finer.
            gap = max(gap, min(rounding, 1.0))
        return KernelSolution(
            dual, resid, intercept, float(penalty + loss), gap, gap <= tol, n_iter
        )
