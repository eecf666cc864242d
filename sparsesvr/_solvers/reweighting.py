"""The adaptive ridge: solve, weight each coefficient by its own size, and solve again.

One loop serves SVR-AL0, SVR-AAL0 and OLS-AL0; they differ only in the inner fit and in ``Penalty``.
The symbols are those of the book's chapter on the adaptive ridge.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from sparsesvr._arrays import Indices, Mask, Matrix, Vector, take_columns
from sparsesvr._solvers.solution import LinearSolution

# Columns, their ridge, and the last solution if there is one.
InnerFit = Callable[[Matrix, Vector, LinearSolution | None], LinearSolution]

# However small, a coefficient that moves by this share of itself may be on its way to zero.
_STILL_MOVING = 0.01
_gauss_legendre = cache(np.polynomial.legendre.leggauss)


@dataclass(frozen=True, eq=False)
class Penalty:
    """The ridge ``base + strength * (size**gamma + delta**gamma) ** ((q - 2) / gamma)``.

    AL0 has no base and strength 1; AAL0 has base 1 and strength c. A coefficient's size is its
    absolute value or, with ``groups``, the root mean square over its group.
    """

    penalised: Mask
    base: float
    strength: float
    q: float
    gamma: float
    delta: float
    groups: Indices | None = None

    def sizes(self, coef: Vector) -> Vector:
        """What each coefficient's weight is computed from."""
        if self.groups is None:
            return np.abs(coef)
        return np.sqrt(np.bincount(self.groups, coef**2) / np.bincount(self.groups))[self.groups]

    def ridge(self, sizes: Vector) -> Vector:
        """The diagonal of L for coefficients of these sizes."""
        if self.gamma == 2 and self.q == 0:
            weight = 1 / (sizes * sizes + self.delta * self.delta)
        else:
            # Factoring out the larger of the two keeps a high gamma from underflowing.
            larger, smaller = np.maximum(sizes, self.delta), np.minimum(sizes, self.delta)
            smoothed = larger * (1 + (smaller / larger) ** self.gamma) ** (1 / self.gamma)
            weight = smoothed ** (self.q - 2)
        return self.penalised * (self.base + self.strength * weight)

    def value(self, sizes: Vector) -> float:
        """The penalty that the loop minimises: 0 at 0, with slope ``size * ridge``."""
        sizes = sizes[self.penalised & (sizes > 0)]
        q, gamma, ratio = self.q, self.gamma, sizes / self.delta
        if gamma != 2:
            each = _integrated(ratio, q, gamma)
        elif q == 0:
            each = np.log1p(ratio**2) / 2
        else:
            each = np.expm1(np.log1p(ratio**2) * q / 2) / q
        return float(self.base * sizes.dot(sizes) / 2 + self.strength * self.delta**q * each.sum())


@dataclass(frozen=True, eq=False)
class Reweighted:
    """Where the loop ended, and how it got there.

    Attributes
    ----------
    coef : ndarray of shape (p,)
        The final coefficients, exactly 0 where they collapsed.
    last : LinearSolution
        The last inner fit, on the columns that remained.
    iterates : ndarray of shape (n_iter, p)
        Each inner fit's coefficients.
    losses, gaps : list of float
        At each iterate, the loss and the inner duality gap.
    settled : bool
        Whether the coefficients stopped moving.
    certified : bool
        Whether every inner fit met its tolerance.
    penalty : Penalty
        What the loop added to the loss.
    """

    coef: Vector
    last: LinearSolution
    iterates: Matrix
    losses: list[float]
    gaps: list[float]
    settled: bool
    certified: bool
    penalty: Penalty

    @property
    def converged(self) -> bool:
        """Whether the answer can be relied on."""
        return self.settled and self.certified

    def objective(self, step: int) -> float:
        """The value at one iterate of what the loop minimises."""
        return self.losses[step] + self.penalty.value(self.penalty.sizes(self.iterates[step]))


def reweight(
    X: Matrix,
    inner: InnerFit,
    penalty: Penalty,
    *,
    allowed: Mask,
    start: Vector | None,
    tol: float,
    max_iter: int,
) -> Reweighted:
    """Run the loop on the ``allowed`` columns, from ``start`` or from a first fit with L = I.

    A penalty of strength 0 is a plain ridge, so its first fit is final and nothing collapses.
    """
    coef = np.zeros(X.shape[1]) if start is None else start * allowed
    active = allowed if start is None else allowed & ~_collapsed(penalty, penalty.sizes(coef))
    ridge = penalty.penalised.astype(float) if start is None else penalty.ridge(penalty.sizes(coef))
    revivable, solved, columns = allowed, np.ones_like(allowed), X
    solution: LinearSolution | None = None
    iterates: list[Vector] = []
    losses, gaps, settled, certified = [], [], False, True

    while not settled and len(iterates) < max_iter:
        if np.count_nonzero(active != solved):
            solved, columns = active, take_columns(X, active)
            solution = solution and solution._replace(coef=coef[active])
        solution = inner(columns, ridge[active], solution)
        previous, coef = coef, np.zeros(len(coef))
        coef[active] = solution.coef
        sizes = penalty.sizes(coef)
        iterates.append(coef)
        losses.append(solution.objective - float(ridge.dot(coef * coef)) / 2)
        gaps.append(solution.gap)
        certified &= solution.converged
        if not penalty.strength:
            settled = True
            break

        if np.count_nonzero(collapsed := active & _collapsed(penalty, sizes)):
            active, coef = active & ~collapsed, coef * ~collapsed
        elif _is_still(penalty, np.abs(coef - previous), sizes, tol):
            # A column was only taken out, not proved to stay out: each gets one way back.
            revived = revivable & ~active & _would_grow(penalty, solution.dual.dot(X))
            settled, active, revivable = not revived.any(), active | revived, revivable & ~revived
            sizes[revived] = 2 * penalty.delta
        ridge = penalty.ridge(sizes)

    assert solution is not None
    return Reweighted(coef, solution, np.array(iterates), losses, gaps, settled, certified, penalty)


def _integrated(ratio: Vector, q: float, gamma: float) -> Vector:
    """The integral of ``t * (t**gamma + 1) ** ((q - 2) / gamma)`` from 0, by Gauss's rule."""
    nodes, weights = _gauss_legendre(64)
    total, top = np.zeros(len(ratio)), np.log(ratio)
    # In log t the integrand is smooth on either side of t = 1, and nothing is left 18 below.
    knee = np.minimum(top, 0)
    for low, high in [(knee - 18, knee), (knee, top)]:
        u = low + np.outer((nodes + 1) / 2, high - low)
        integrand = np.exp(2 * u + (q - 2) / gamma * np.logaddexp(gamma * u, 0))
        total += (high - low) / 2 * weights.dot(integrand)
    return total


def _collapsed(penalty: Penalty, sizes: Vector) -> Mask:
    """A collapsed coefficient's fixed point lies below delta. With q = 2 there is no such point."""
    return penalty.penalised & (sizes <= (penalty.delta if penalty.q < 2 else -1.0))


def _is_still(penalty: Penalty, moves: Vector, sizes: Vector, tol: float) -> bool:
    allowance = np.minimum(tol * np.maximum(sizes, 1.0), max(tol, _STILL_MOVING) * sizes)
    return not np.count_nonzero(penalty.penalised & (moves > allowance))


def _would_grow(penalty: Penalty, pull: Vector) -> Mask:
    """Whether the loss pulls hard enough to lift a coefficient of size delta."""
    return penalty.sizes(pull) > penalty.delta * penalty.ridge(np.array(penalty.delta))
