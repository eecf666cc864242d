"""The estimators: checked options, and how each runs on working data."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._regression.names import as_names, find_columns, read_slopes
from sparsesvr._regression.working import Working
from sparsesvr._solvers.least_squares import least_squares, ridge_regression
from sparsesvr._solvers.medians import tube_center
from sparsesvr._solvers.reweighting import InnerFit, Penalty, Reweighted, reweight
from sparsesvr._solvers.solution import LinearSolution
from sparsesvr._solvers.svr import NativeSolver, SVRProblem, SVRSolver
from sparsesvr._solvers.svr.problem import ROUNDING, typical_size
from sparsesvr.r._backends import BACKENDS, choose_solver


@dataclass(frozen=True, eq=False)
class Outcome:
    """A method's working coefficients and residuals, the loop behind them, and what ran it."""

    coef: Vector
    resid: Vector
    loop: Reweighted
    backend: str
    backend_version: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Method(ABC):
    """The options that SVR and OLS share. The fields are the keywords of ``fit``."""

    family: ClassVar[str]
    # The option that sets the sparsity, and a factor on it that gives a denser model.
    dial: ClassVar[str]
    denser: ClassVar[float]
    # The name of the first fit with L = I.
    plain_start: ClassVar[str]
    # Whether tuning allows for heavy tails.
    robust: ClassVar[bool]

    penalty: str = "al0"
    c: float = 1.0
    q: float = 0.0
    gamma: float = 2.0
    delta: float = 1e-5
    start: Any
    variables: Any = None
    group_factors: bool = False
    response_scale: str | float | None = None
    tol: float = 1e-6
    max_iter: int = 500

    def __post_init__(self) -> None:
        _checks.choice("penalty", self.penalty, ["al0", "aal0", "none"])
        self._check(_checks.positive, "c", "gamma", "delta", "tol", self.dial)
        self._check(_checks.non_negative, "q")
        self._check(_checks.whole, "max_iter")
        self._check(_checks.flag, "group_factors")
        if self.q > 2:
            raise ValueError(f"q must lie between 0 (L0) and 2 (ridge), not {self.q:g}.")
        if isinstance(self.start, str):
            _checks.choice("start", self.start, [self.plain_start, "ols"])
        else:
            self._check(lambda _, slopes: _copied(slopes), "start")
        if self.variables is not None:
            self._check(lambda _, names: as_names(names), "variables")
        if isinstance(self.response_scale, str):
            _checks.choice("response_scale", self.response_scale, ["mad"])
        elif self.response_scale is not None:
            self._check(_checks.positive, "response_scale")

    def _check(self, check: Any, *names: str) -> None:
        for name in names:
            object.__setattr__(self, name, check(name, getattr(self, name)))

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """The method with these keywords of ``fit``."""
        known = [field.name for field in fields(cls)]
        for name in options.keys() - known:
            raise TypeError(f"There is no option {name!r}.{_checks.hint(name, known)}")
        return cls(**options)

    def at(self, value: float) -> Self:
        """The same method at another cost or lam."""
        return self.of(self.options | {self.dial: value})

    @property
    def setting(self) -> str:
        """The options that tuning chooses, in words."""
        dial = f"{self.dial}={getattr(self, self.dial):.4g}"
        return f"{dial} with c={self.c:.4g}" if self.penalty == "aal0" else dial

    @property
    def options(self) -> dict[str, Any]:
        """The keywords with which ``fit`` makes this method again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def title(self) -> str:
        """The paper's name for the method."""
        if self.penalty == "none" and self.variables is not None:
            return f"Sparse {self.family}"
        if self.penalty == "none":
            return {"SVR": "Linear SVR", "OLS": "Ridge regression"}[self.family]
        return f"{self.family}-{self.penalty.upper()}"

    def objective(self, loop: Reweighted, step: int) -> float:
        """The paper's objective at one step of the loop."""
        return loop.objective(step)

    @abstractmethod
    def run(self, working: Working) -> Outcome:
        """Fit, without warning of anything."""

    def allowed(self, working: Working) -> Mask:
        """The working columns that the fit may use."""
        if self.variables is None:
            return working.usable
        named = np.append(True, find_columns("variables", self.variables, working.data.design))
        return working.usable & (named | ~working.penalised)

    def groups(self, working: Working) -> Indices:
        """A number for each working column; those that share one stay or go together."""
        if not self.group_factors:
            return np.arange(working.X.shape[1])
        return np.append(0, 1 + pd.factorize(np.array(working.data.design.terms))[0])

    def _reweight(self, working: Working, inner: InnerFit, precision: float = 0.0) -> Reweighted:
        base, strength = {"al0": (0, 1), "aal0": (1, self.c), "none": (1, 0)}[self.penalty]
        groups = self.groups(working) if self.group_factors else None
        allowed = self.allowed(working)
        return reweight(
            working.X,
            inner,
            Penalty(working.penalised, base, strength, self.q, self.gamma, self.delta, groups),
            allowed=allowed,
            start=self._start(working, allowed) if strength else None,
            tol=max(self.tol, precision),
            max_iter=self.max_iter,
        )

    def _start(self, working: Working, allowed: Mask) -> Vector | None:
        if not isinstance(self.start, str):
            return working.units.from_data(read_slopes(self.start, working.data.design))
        if self.start == "ols":
            return least_squares(working.X * allowed, working.y, working.weights)
        return None


@dataclass(frozen=True, kw_only=True, eq=False)
class SVR(Method):
    """The epsilon-insensitive loss, times ``cost``."""

    family, dial, denser, plain_start, robust = "SVR", "cost", 2.0, "svr", True

    cost: float = 1.0
    epsilon: float = 0.1
    backend: str = "native"
    start: Any = "svr"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check(_checks.non_negative, "epsilon")
        _checks.choice("backend", self.backend, BACKENDS)

    def run(self, working: Working, solver: SVRSolver | None = None) -> Outcome:
        """Fit, without warning of anything; a given ``solver`` stands in for the backend."""
        beyond_r = {"weights": working.weights != 1, "unpenalized": ~working.data.penalised}
        unsupported = [name for name, used in beyond_r.items() if used.any()]
        solver = solver or choose_solver(self.backend, unsupported=unsupported)
        cost = self.cost * working.weights

        def inner(X: Matrix, ridge: Vector, start: LinearSolution | None) -> LinearSolution:
            return solver.solve(SVRProblem(X, working.y, cost, self.epsilon, ridge), start)

        loop = self._reweight(working, inner, solver.precision)
        coef = _without_rounding(loop.coef, working)
        as_solved = np.array_equal(coef, loop.iterates[-1])
        resid = loop.last.resid if as_solved else working.y - working.X @ coef
        shift = tube_center(resid, working.weights, self.epsilon)
        coef[0] += shift
        return Outcome(coef, resid - shift, loop, solver.name, solver.version)


@dataclass(frozen=True, kw_only=True, eq=False)
class OLS(Method):
    """The residual sum of squares, plus ``lam`` times ``beta' L beta``."""

    family, dial, denser, plain_start, robust = "OLS", "lam", 0.5, "ridge", False

    lam: float = 2.0
    start: Any = "ridge"

    def objective(self, loop: Reweighted, step: int) -> float:
        """The paper's objective at one step of the loop, which minimises it over 2 lam."""
        return 2 * self.lam * loop.objective(step)

    def run(self, working: Working) -> Outcome:
        """Fit, without warning of anything."""
        cost = working.weights / self.lam
        loop = self._reweight(working, lambda X, L, _: ridge_regression(X, working.y, cost, L))
        coef, native = _without_rounding(loop.coef, working), NativeSolver()
        return Outcome(coef, working.y - working.X @ coef, loop, native.name, native.version)


def _without_rounding(coef: Vector, working: Working) -> Vector:
    """A copy in which a slope that is only rounding error is 0, and so is not called selected."""
    coef, noise = coef.copy(), ROUNDING * typical_size(working.y)
    for j in np.flatnonzero((coef != 0) & (np.abs(coef) < noise)):
        coef[j] *= abs(coef[j]) * np.abs(working.X[:, j]).max() > 10 * noise
    return coef


def _copied(slopes: Any) -> Any:
    return slopes.copy() if isinstance(slopes, pd.Series) else np.array(slopes, dtype=float)
