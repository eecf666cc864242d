"""The regression's losses. All that differs between SVR and least squares is here."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Matrix, Vector
from sparsesvr._backends.solvers import BACKENDS, choose_solver
from sparsesvr._fitting.regression.standardised import Standardised
from sparsesvr._fitting.spec import Options
from sparsesvr._solvers.least_squares import RidgeRegression
from sparsesvr._solvers.medians import tube_center
from sparsesvr._solvers.reweighting import InnerFit, Reweighted
from sparsesvr._solvers.solution import LinearSolution
from sparsesvr._solvers.svr import NativeSolver, SVRProblem, SVRSolver
from sparsesvr._solvers.svr.problem import ROUNDING, typical_size

# Runs the adaptive ridge around an inner fit whose coefficients have this precision.
Loop = Callable[[InnerFit, float], Reweighted]

# No backend places a row on the tube's edge more exactly than this.
_ON_EDGE = 1e-4


class Minimum(NamedTuple):
    """Coefficients and residuals on the solvers' scale, the loop behind them, and what ran it."""

    coef: Vector
    resid: Vector
    loop: Reweighted
    backend: str
    backend_version: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Loss(Options, ABC):
    """A loss with its tuning parameter. The fields are keywords of ``fit``."""

    name: ClassVar[str]
    # The names of its fit with L = I: as a method, and as a start.
    plain_title: ClassVar[str]
    plain_start: ClassVar[str]
    # The tuning parameter's name, and a factor on it that gives a denser model.
    parameter: ClassVar[str]
    denser: ClassVar[float]
    # Whether tuning allows for heavy tails.
    robust: ClassVar[bool]

    @property
    def value(self) -> float:
        """The tuning parameter."""
        return getattr(self, self.parameter)

    def at(self, value: float) -> Self:
        """The same loss at another value of the tuning parameter."""
        return replace(self, **{self.parameter: value})

    @property
    def tube(self) -> float:
        """The largest residual that costs nothing."""
        return 0.0

    @classmethod
    @abstractmethod
    def for_noise(cls, spread: float, prior_variance: float) -> dict[str, float]:
        """The options under which a plain fit's ridge is a normal prior, given the noise."""

    @abstractmethod
    def minimise(self, data: Standardised, loop: Loop, native: NativeSolver) -> Minimum:
        """Run the loop on this loss's inner fit."""

    @abstractmethod
    def objective(self, loop: Reweighted, step: int) -> float:
        """The paper's objective at one step of the loop."""

    @abstractmethod
    def support_vectors(self, minimum: Minimum) -> Mask:
        """The rows that determine the fit."""


@dataclass(frozen=True, kw_only=True, eq=False)
class EpsilonInsensitive(Loss):
    """``cost * max(|resid| - epsilon, 0)``."""

    name, plain_title, plain_start = "SVR", "Linear SVR", "svr"
    parameter, denser, robust = "cost", 2.0, True

    cost: float = 1.0
    epsilon: float = 0.1
    backend: str = "native"

    def __post_init__(self) -> None:
        self._check(_checks.positive, "cost")
        self._check(_checks.non_negative, "epsilon")
        _checks.choice("backend", self.backend, BACKENDS)

    @property
    def tube(self) -> float:
        """The largest residual that costs nothing."""
        return self.epsilon

    @classmethod
    def for_noise(cls, spread: float, prior_variance: float) -> dict[str, float]:
        """A tube that holds about 40% of the rows is far more efficient than none."""
        return {"cost": prior_variance / spread, "epsilon": spread / 2}

    def minimise(self, data: Standardised, loop: Loop, native: NativeSolver) -> Minimum:
        """Run the loop on the backend's SVR."""
        solver, cost = self.solver(data, native), self.cost * data.weights

        def inner(X: Matrix, ridge: Vector, start: LinearSolution | None) -> LinearSolution:
            return solver.solve(SVRProblem(X, data.y, cost, self.epsilon, ridge), start)

        ended = loop(inner, solver.precision)
        coef = _without_rounding(ended.coef, data)
        as_solved = np.array_equal(coef, ended.iterates[-1])
        resid = ended.last.resid if as_solved else data.y - data.X @ coef
        shift = tube_center(resid, data.weights, self.epsilon)
        coef[0] += shift
        return Minimum(coef, resid - shift, ended, solver.name, solver.version)

    def solver(self, data: Standardised, native: NativeSolver) -> SVRSolver:
        """The backend, if it can honour these data."""
        if self.backend == native.name:
            return native
        beyond_r = {"weights": data.weights != 1, "unpenalized": ~data.sample.penalised}
        unsupported = [name for name, used in beyond_r.items() if used.any()]
        return choose_solver(self.backend, unsupported=unsupported)

    def objective(self, loop: Reweighted, step: int) -> float:
        """The loop minimises the paper's own objective."""
        return loop.objective(step)

    def support_vectors(self, minimum: Minimum) -> Mask:
        """The rows on the tube's edge or beyond it that have a dual coefficient."""
        reaches_edge = np.abs(minimum.resid) >= self.epsilon * (1 - _ON_EDGE)
        return reaches_edge & (minimum.loop.last.dual != 0)


@dataclass(frozen=True, kw_only=True, eq=False)
class Squared(Loss):
    """``resid**2``, against ``lam`` times the penalty."""

    name, plain_title, plain_start = "OLS", "Ridge regression", "ridge"
    parameter, denser, robust = "lam", 0.5, False

    lam: float = 2.0

    def __post_init__(self) -> None:
        self._check(_checks.positive, "lam")

    @classmethod
    def for_noise(cls, spread: float, prior_variance: float) -> dict[str, float]:
        """The ratio of the two variances."""
        return {"lam": spread**2 / prior_variance}

    def minimise(self, data: Standardised, loop: Loop, native: NativeSolver) -> Minimum:
        """Run the loop on ridge regression."""
        ended = loop(RidgeRegression(data.y, data.weights / self.lam).solve, 0.0)
        coef = _without_rounding(ended.coef, data)
        return Minimum(coef, data.y - data.X @ coef, ended, native.name, native.version)

    def objective(self, loop: Reweighted, step: int) -> float:
        """The loop minimises the paper's objective over 2 lam."""
        return 2 * self.lam * loop.objective(step)

    def support_vectors(self, minimum: Minimum) -> Mask:
        """Every row."""
        return np.ones(len(minimum.resid), dtype=bool)


def _without_rounding(coef: Vector, data: Standardised) -> Vector:
    """A copy in which a slope that is only rounding error is 0, and so is not called selected."""
    coef, noise = coef.copy(), ROUNDING * typical_size(data.y)
    for j in np.flatnonzero((coef != 0) & (np.abs(coef) < noise)):
        coef[j] *= abs(coef[j]) * np.abs(data.X[:, j]).max() > 10 * noise
    return coef
