"""The chance-constrained problem, and the two bounds that certify a solution."""

import math
from dataclasses import dataclass

import numpy as np

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._exceptions import InfeasibleError
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import norm, times
from sparsesvr._solvers.nhsvm.proximity import Proximity


@dataclass(frozen=True, eq=False)
class Solution:
    """Two planes, and how near to optimal they are proved to be.

    Attributes
    ----------
    planes : ndarray of shape (2, columns)
        One plane in each row, the intercept first.
    objective : float
        The primal value.
    gap : float
        The duality gap as a share of the objective; infinite if the planes are not feasible.
    converged : bool
        Whether the gap is within the tolerance.
    history : tuple
        The iteration, its residual and its gap, wherever DNPC's progress was measured.
    """

    planes: Matrix
    objective: float
    gap: float
    converged: bool
    history: tuple[tuple[int, float, float], ...] = ()


class ChanceProblem:
    """Minimise ``proximity`` while each class's ``mean - kappa * sd`` of the margin is 1 or more.

    The dual maximises ``heads'z - z' hessian z / 2`` over ``|tail| <= kappa * head`` in each block.
    Both constraint sets are closed under growth, so any point with positive margins, and any point
    of the cones, gives a bound once it is scaled to its best length.
    """

    def __init__(self, proximity: Proximity, eta: tuple[float, float]) -> None:
        self.proximity, self.pair, self.eta = proximity, proximity.pair, eta
        self.kappa = math.sqrt(eta[0] / (1 - eta[0])), math.sqrt(eta[1] / (1 - eta[1]))

    @property
    def cones(self) -> tuple[tuple[slice, float], ...]:
        """Each class's rows of ``G``, with its kappa."""
        return tuple(zip(self.pair.blocks, self.kappa, strict=True))

    def certify(self, planes: Matrix, z: Vector, tol: float) -> Solution:
        """Scale the planes to be exactly feasible, and measure them against the multipliers."""
        pair, planes, z = self.pair, planes.copy(), z.copy()
        feasible = _make_feasible(pair.G, pair.split, *self.kappa, planes, z)
        objective = self.proximity.value(planes)
        if not feasible:
            return Solution(planes, objective, math.inf, converged=False)
        gap = relative_gap(objective, z.item(0) + z.item(pair.split), self.proximity.curvature(z))
        return Solution(planes, objective, gap, gap <= tol)

    def require_feasible(self) -> None:
        """Raise InfeasibleError if the class ellipsoids meet."""
        if self.pair.ellipsoids.clearance(self.kappa) <= 1:
            raise InfeasibleError("The class ellipsoids overlap.", self.pair.max_eta())


@compiled
def _make_feasible(
    G: Matrix, split: int, kappa1: float, kappa2: float, planes: Matrix, z: Vector
) -> bool:
    """Raise the heads of ``z`` into its cones, and scale the planes to a worst margin of 1."""
    difference = np.empty(G.shape[1])
    for j in range(len(difference)):
        difference[j] = planes[0, j] - planes[1, j]
    margins = times(G, difference)
    first = margins[0] - kappa1 * norm(margins[1:split])
    second = margins[split] - kappa2 * norm(margins[split + 1 :])
    if not (first > 0 and second > 0):
        return False
    for j in range(len(difference)):
        planes[0, j] /= min(first, second)
        planes[1, j] /= min(first, second)
    z[0] = max(z[0], norm(z[1:split]) / kappa1)
    z[split] = max(z[split], norm(z[split + 1 :]) / kappa2)
    return True


@compiled
def relative_gap(objective: float, linear: float, quadratic: float) -> float:
    """Against the dual's best value along a ray; a bound that rounding crossed counts as a gap."""
    return abs(1 - linear * linear / (2 * quadratic * objective)) if quadratic > 0 else 1.0
