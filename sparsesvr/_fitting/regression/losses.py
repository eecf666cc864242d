"""The regression's losses. All that differs between SVR and least squares is here."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Vector
from sparsesvr._backends.solvers import BACKENDS, choose_solver
from sparsesvr._fitting.regression.standardised import Standardised
from sparsesvr._fitting.spec import Options
from sparsesvr._solvers.least_squares import RidgeRegression
from sparsesvr._solvers.medians import tube_center
from sparsesvr._solvers.reweighting import InnerFit
from sparsesvr._solvers.svr import SVRProblem, SVRSolver

# No backend places a row on the tube's edge more exactly than this.
_ON_EDGE = 1e-4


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
    def tube(self) -> float:
        """The largest residual that costs nothing."""
        return self.options.get("epsilon", 0.0)

    @classmethod
    @abstractmethod
    def for_noise(cls, spread: float, prior_sd: float) -> dict[str, float]:
        """The options under which a plain fit's ridge is a normal prior, given the noise."""

    @abstractmethod
    def inner_fit(self, data: Standardised, solver: SVRSolver) -> InnerFit:
        """What minimises this loss plus a ridge."""

    def solver(self, data: Standardised, native: SVRSolver) -> SVRSolver:
        """The backend, if there is a choice."""
        return native

    def shift(self, resid: Vector, weights: Vector) -> float:
        """What to add to the intercept, if the loss leaves a choice."""
        return 0.0

    def objective(self, minimised: float) -> float:
        """The paper's objective, from the value of the inner fit's."""
        return minimised

    def support_vectors(self, resid: Vector, dual: Vector) -> Mask:
        """The rows that determine the fit."""
        return np.ones(len(resid), dtype=bool)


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

    @classmethod
    def for_noise(cls, spread: float, prior_sd: float) -> dict[str, float]:
        """A tube that holds about 40% of the rows is far more efficient than none."""
        return {"cost": prior_sd * (prior_sd / spread), "epsilon": spread / 2}

    def inner_fit(self, data: Standardised, solver: SVRSolver) -> InnerFit:
        """The backend's SVR."""
        y, cost, epsilon = data.y, self.cost * data.weights, self.epsilon
        return lambda X, ridge, start: solver.solve(SVRProblem(X, y, cost, epsilon, ridge), start)

    def solver(self, data: Standardised, native: SVRSolver) -> SVRSolver:
        """The backend, if it can honour these data."""
        if self.backend == native.name:
            return native
        beyond_r = {"weights": data.weights != 1, "unpenalized": ~data.sample.penalised}
        return choose_solver(self.backend, unsupported=[n for n in beyond_r if beyond_r[n].any()])

    def shift(self, resid: Vector, weights: Vector) -> float:
        """Where an interval of intercepts is best, libsvm takes its midpoint."""
        return tube_center(resid, weights, self.epsilon)

    def support_vectors(self, resid: Vector, dual: Vector) -> Mask:
        """The rows on the tube's edge or beyond it that have a dual coefficient."""
        return (np.abs(resid) >= self.epsilon * (1 - _ON_EDGE)) & (dual != 0)


@dataclass(frozen=True, kw_only=True, eq=False)
class Squared(Loss):
    """``resid**2``, against ``lam`` times the penalty."""

    name, plain_title, plain_start = "OLS", "Ridge regression", "ridge"
    parameter, denser, robust = "lam", 0.5, False

    lam: float = 2.0

    def __post_init__(self) -> None:
        self._check(_checks.positive, "lam")

    @classmethod
    def for_noise(cls, spread: float, prior_sd: float) -> dict[str, float]:
        """The ratio of the two variances."""
        return {"lam": (spread / prior_sd) ** 2}

    def inner_fit(self, data: Standardised, solver: SVRSolver) -> InnerFit:
        """Ridge regression."""
        return RidgeRegression(data.y, data.weights / self.lam).solve

    def objective(self, minimised: float) -> float:
        """The inner fit minimises the paper's objective over 2 lam."""
        return 2 * self.lam * minimised
