"""The adaptive ridge: solve, weight each coefficient by its own size, and solve again.

One loop serves SVR-AL0, SVR-AAL0 and OLS-AL0; they differ only in the inner fit and in ``Penalty``.
The symbols are those of the book's chapter on the adaptive ridge.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from sparsesvr._arrays import Indices, Mask, Matrix, Vector, take_columns
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.solution import LinearSolution

# Columns, their ridge, and the last solution if there is one.
InnerFit = Callable[[Matrix, Vector, LinearSolution | None], LinearSolution]

# However small, a coefficient that moves by this share of itself may be on its way to zero.
_STILL_MOVING = 0.01
# A ridge that holds a coefficient at 0, and overflows nothing.
_VAST = 1e100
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
        base, strength = float(self.base), float(self.strength)
        return _ridge(self.penalised, base, strength, self.q, self.gamma, self.delta, sizes)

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
        The last inner fit, whose coefficients are for only some of the columns.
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
    active, revivable, ridge = allowed.copy(), allowed, penalty.penalised.astype(float)
    # A coefficient below delta has collapsed. With q = 2 nothing holds one there.
    least = penalty.delta if penalty.q < 2 and penalty.strength else -1.0
    if start is not None:
        ridge = penalty.ridge(sizes := penalty.sizes(coef))
        active &= ~penalty.penalised | (sizes > least)
    ridge[~active] = _VAST
    columns, in_use = X, np.arange(len(coef))
    solution: LinearSolution | None = None
    iterates: list[Vector] = []
    losses, gaps, settled, certified = [], [], False, True
    collapsed, revived = not active.all(), False

    while not settled and len(iterates) < max_iter:
        # While most columns are active, holding the rest at 0 costs less than a copy.
        if revived or (collapsed and np.count_nonzero(active) <= 0.75 * len(in_use)):
            in_use, columns = active.nonzero()[0], take_columns(X, active)
            solution = solution and solution._replace(coef=coef[in_use])
        solution = inner(columns, ridge[in_use], solution)
        iterates.append(iterate := np.zeros(len(coef)))
        iterate[in_use] = solution.coef
        sizes = penalty.sizes(iterate)
        previous_ridge, ridge = ridge, penalty.ridge(sizes)
        ridge_term, collapsed, still = _advance(
            penalty.penalised, previous_ridge, sizes, least, tol, iterate, coef, ridge, active
        )
        losses.append(solution.objective - ridge_term)
        gaps.append(solution.gap)
        certified &= solution.converged
        settled, revived = not penalty.strength, False
        if still and not (collapsed or settled):
            # A column was only taken out, not proved to stay out: each gets one way back.
            back = revivable & ~active & _would_grow(penalty, solution.dual.dot(X))
            revived, active, revivable = bool(back.any()), active | back, revivable & ~back
            if revived:
                ridge[back] = penalty.ridge(np.full(len(coef), 2 * penalty.delta))[back]
            settled = not revived

    assert solution is not None
    return Reweighted(coef, solution, np.array(iterates), losses, gaps, settled, certified, penalty)


@compiled
def _advance(
    penalised: Mask,
    previous_ridge: Vector,
    sizes: Vector,
    least: float,
    tol: float,
    iterate: Vector,
    coef: Vector,
    ridge: Vector,
    active: Mask,
) -> tuple[float, bool, bool]:
    """Move ``coef`` to the iterate, and hold at 0 every column that has collapsed, all in place.

    Returns the iterate's ridge penalty, whether any collapsed, and whether all have stopped moving.
    """
    ridge_term, collapsed, still = 0.0, False, True
    for j in range(len(coef)):
        if not active[j]:
            iterate[j], ridge[j] = 0.0, _VAST
        move, coef[j] = abs(iterate[j] - coef[j]), iterate[j]
        if active[j] and penalised[j]:
            ridge_term += previous_ridge[j] * coef[j] * coef[j] / 2
            if move > min(tol * max(sizes[j], 1.0), max(tol, _STILL_MOVING) * sizes[j]):
                still = False
            if sizes[j] <= least:
                coef[j], ridge[j], active[j], collapsed = 0.0, _VAST, False, True
    return ridge_term, collapsed, still


@compiled
def _ridge(
    penalised: Mask,
    base: float,
    strength: float,
    q: float,
    gamma: float,
    delta: float,
    sizes: Vector,
) -> Vector:
    ridge = np.empty(len(sizes))
    for j in range(len(sizes)):
        if gamma == 2 and q == 0:
            weight = 1 / (sizes[j] * sizes[j] + delta * delta)
        else:
            # Factoring out the larger of the two keeps a high gamma from underflowing.
            larger, smaller = max(sizes[j], delta), min(sizes[j], delta)
            weight = (larger * (1 + (smaller / larger) ** gamma) ** (1 / gamma)) ** (q - 2)
        ridge[j] = base + strength * weight if penalised[j] else 0.0
    return ridge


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


def _would_grow(penalty: Penalty, slope: Vector) -> Mask:
    """Whether the loss is steep enough to lift a coefficient of size delta."""
    return penalty.sizes(slope) > penalty.delta * penalty.ridge(np.full(len(slope), penalty.delta))
