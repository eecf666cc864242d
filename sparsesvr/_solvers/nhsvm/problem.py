"""The chance-constrained problem, and the two bounds that certify a solution."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._exceptions import InfeasibleError
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import dot, norm, times
from sparsesvr._solvers.nhsvm.proximity import Proximity

# An iteration, its residual and its gap.
Progress: TypeAlias = tuple[int, float, float]
# Planes, their objective and its gap.
Certified: TypeAlias = tuple[Matrix, float, float]


class Solution(NamedTuple):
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
    history: tuple[Progress, ...] = ()

    @property
    def n_iter(self) -> int:
        """The iterations that DNPC made."""
        return self.history[-1][0]


class ChanceProblem:
    """Minimise ``proximity`` while each class's ``mean - kappa * sd`` of the margin is 1 or more.

    The dual maximises ``heads'z - z' hessian z / 2`` over ``|tail| <= kappa * head`` in each block.
    Both constraint sets are closed under growth, so any point with positive margins, and any point
    of the cones, gives a bound once it is scaled to its best length.
    """

    def __init__(self, proximity: Proximity, eta: tuple[float, float]) -> None:
        self.proximity, self.pair, self.eta = proximity, proximity.pair, eta
        self.kappa = math.sqrt(eta[0] / (1 - eta[0])), math.sqrt(eta[1] / (1 - eta[1]))

    def certify(self, planes: Matrix, z: Vector) -> Certified:
        """Make the planes exactly feasible, in place, and measure them by a ``z`` in the cones."""
        pair, theta, of_z = self.pair, self.proximity.theta, self.proximity.planes(z)
        bounds = _certify(pair.G, pair.split, pair.counts, theta, self.kappa, planes, z, of_z)
        return planes, *bounds

    def require_feasible(self) -> None:
        """Raise InfeasibleError if the class ellipsoids meet."""
        if self.pair.ellipsoids.clearance(self.kappa) <= 1:
            raise InfeasibleError("The class ellipsoids overlap.", self.pair.max_eta())


@compiled
def _certify(
    G: Matrix,
    split: int,
    counts: tuple[float, float],
    theta: float,
    kappa: tuple[float, float],
    planes: Matrix,
    z: Vector,
    of_z: Matrix,
) -> tuple[float, float]:
    worst = least_excess(times(G, planes[0] - planes[1]), split, kappa)
    if not worst > 0:
        return _objective(G, split, counts, theta, planes), math.inf
    planes /= worst
    objective = _objective(G, split, counts, theta, planes)
    # z' hessian z as the maximum of a quadratic, where rounding enters only squared.
    margins = times(G, of_z[0] - of_z[1])
    curvature = 2 * (dot(z, margins) - _objective(G, split, counts, theta, of_z))
    return objective, relative_gap(objective, z[0] + z[split], curvature)


@compiled
def _objective(
    G: Matrix, split: int, counts: tuple[float, float], theta: float, planes: Matrix
) -> float:
    first, second = times(G[:split], planes[0]), times(G[split:], planes[1])
    ridge = theta * (dot(planes[0], planes[0]) + dot(planes[1], planes[1]))
    return (counts[0] * dot(first, first) + counts[1] * dot(second, second) + ridge) / 2


@compiled
def least_excess(margins: Vector, split: int, kappa: tuple[float, float]) -> float:
    """The lesser of the two classes' ``mean - kappa * sd`` of the margin, or NaN if either is."""
    first = margins[0] - kappa[0] * norm(margins[1:split])
    second = margins[split] - kappa[1] * norm(margins[split + 1 :])
    return np.minimum(first, second)


@compiled
def relative_gap(objective: float, linear: float, quadratic: float) -> float:
    """Against the dual's best value along a ray; a bound that rounding crossed counts as a gap."""
    return abs(1 - linear * linear / (2 * quadratic * objective)) if quadratic > 0 else 1.0
