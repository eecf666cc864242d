"""A regression's options, and the fit that they make of a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._backends.solvers import Backend
from sparsesvr._design import INTERCEPT
from sparsesvr._fitting.regression.losses import Loss
from sparsesvr._fitting.regression.standardised import Standardised, Units, check_response_scale
from sparsesvr._fitting.sample import Sample
from sparsesvr._fitting.spec import LEVERAGE, Status, Trial, Tunable
from sparsesvr._predictor.linear import LinearPredictor
from sparsesvr._solvers.least_squares import least_squares
from sparsesvr._solvers.reweighting import Penalty, Reweighted, reweight
from sparsesvr._solvers.svr import Continuation, NativeSolver
from sparsesvr._solvers.svr.problem import ROUNDING, typical_size

_OF_THE_WEIGHTS = ("gamma", "delta", "start", "group_factors")
_OF_THE_LOOP = ("c", "q", *_OF_THE_WEIGHTS, "tol", "max_iter")


@dataclass(frozen=True, kw_only=True, eq=False)
class RegressionSpec(Tunable):
    """A loss and an adaptive ridge. The other fields are keywords of ``fit``."""

    loss: Loss
    penalty: str = "al0"
    c: float = 1.0
    q: float = 0.0
    gamma: float = 2.0
    delta: float = 1e-5
    start: Any
    variables: Sequence[str] | None = None
    group_factors: bool = False
    response_scale: str | float | None = None
    tol: float = 1e-6
    max_iter: int = 500
    leverage: str = "none"

    def __post_init__(self) -> None:
        _checks.choice("penalty", self.penalty, ["al0", "aal0", "none"])
        _checks.choice("leverage", self.leverage, LEVERAGE)
        self._check(_checks.positive, "c", "gamma", "delta", "tol")
        self._check(_checks.non_negative, "q")
        self._check(_checks.whole, "max_iter")
        self._check(_checks.flag, "group_factors")
        if self.q > 2:
            raise ValueError(f"q must lie between 0 (L0) and 2 (ridge), not {self.q:g}.")
        if isinstance(self.start, str):
            _checks.choice("start", self.start, [self.loss.plain_start, "ols"])
        else:
            self._check(_slopes, "start")
        if self.variables is not None:
            self._check(_checks.names, "variables")
        self._check(check_response_scale, "response_scale")

    @classmethod
    def of(cls, loss: type[Loss], /, **options: Any) -> Self:
        """The spec for these keywords of ``fit``."""
        of_loss = [field.name for field in fields(loss)]
        known = {*of_loss, *(field.name for field in fields(cls))} - {"loss"}
        for name in options.keys() - known:
            raise TypeError(f"There is no option {name!r}.{_checks.hint(name, known)}")
        made = loss(**{name: options.pop(name) for name in of_loss if name in options})
        return cls(loss=made, **{"start": loss.plain_start, **options})

    def at(self, value: float) -> Self:
        """The same spec at another cost or lam."""
        return replace(self, loss=replace(self.loss, **{self.loss.parameter: value}))

    @property
    def title(self) -> str:
        """The paper's name for the method, if it is the paper's."""
        if self.penalty != "none":
            return f"{self.loss.name}-{self.penalty.upper()}"
        return self.loss.plain_title if self.variables is None else f"Sparse {self.loss.name}"

    @property
    def settings(self) -> dict[str, float]:
        """The cost or lam, and c if the penalty has one."""
        own = {self.loss.parameter: self.loss.options[self.loss.parameter]}
        return own | {"c": self.c} if self.penalty == "aal0" else own

    @property
    def changed(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        defaults = self.of(type(self.loss)).options
        return {name: v for name, v in self.options.items() if not _same(v, defaults[name])}

    @property
    def unused(self) -> dict[str, str]:
        """The options that were changed but do nothing beside the others, each with the reason."""
        idle = {} if self.penalty == "aal0" else {"c": "it is only for penalty='aal0'"}
        if self.q == 2:
            idle |= dict.fromkeys(_OF_THE_WEIGHTS, "q=2 makes every weight 1")
        if self.penalty == "none":
            idle |= dict.fromkeys(_OF_THE_LOOP, "penalty='none' makes one plain fit")
        defaults = {field.name: field.default for field in fields(self)}
        defaults["start"] = self.loss.plain_start
        return {n: why for n, why in idle.items() if not _same(getattr(self, n), defaults[n])}

    def fit(self, sample: Sample) -> "RegressionFit":
        """Fit, and leave it to the model to warn of what was found."""
        return self.fit_to(Standardised.of(sample, self.response_scale), NativeSolver())

    def fit_to(self, data: Standardised, native: NativeSolver) -> "RegressionFit":
        """Run the adaptive ridge on data that are already standardised."""
        base, strength = {"al0": (0, 1), "aal0": (1, self.c), "none": (1, 0)}[self.penalty]
        solver, allowed = self.loss.solver(data, native), self.allowed(data)
        groups = _groups(data, allowed) if self.group_factors else None
        loop = reweight(
            data.X,
            self.loss.inner_fit(data, solver),
            Penalty(data.penalised, base, strength, self.q, self.gamma, self.delta, groups),
            allowed=allowed,
            start=self._start(data, allowed) if strength else None,
            tol=max(self.tol, solver.precision),
            max_iter=self.max_iter,
        )
        coef = _without_rounding(loop.coef, data)
        as_solved = np.array_equal(coef, loop.iterates[-1])
        resid = loop.last.resid if as_solved else data.y - data.X @ coef
        coef[0] += (shift := self.loss.shift(resid, data.weights))
        backend = Backend.of(solver.name)
        return RegressionFit(self, data.sample, data.units, coef, resid - shift, loop, backend)

    @classmethod
    def trials(cls, series: Sequence[Self], sample: Sample, X: Matrix) -> Iterator[Trial]:
        """Standardise once, and predict the rows ``X`` from each fit along a path."""
        data, along = Standardised.of(sample, series[0].response_scale), Continuation()
        for fit in (spec.fit_to(data, along) for spec in series):
            coef, status = fit.predictor.coef, Status.OK if fit.converged else Status.NOT_CONVERGED
            yield Trial(coef[0] + X @ coef[1:], status, int(fit.predictor.needed.sum()))

    def allowed(self, data: Standardised) -> Mask:
        """The columns that the fit may use."""
        return np.append(True, data.sample.offered(self.variables))

    def with_their_terms(self, sample: Sample, selected: Mask) -> Mask:
        """These columns and, under ``group_factors``, the others that come and go with them."""
        if not self.group_factors:
            return selected
        optional, terms = sample.offered(self.variables) & sample.penalised, sample.terms
        return selected | optional & np.isin(terms, terms[selected & optional])

    def starting_slopes(self, names: Sequence[str]) -> Vector:
        """The slopes in ``start``, by name from a Series or else by position."""
        given = self.start
        if isinstance(given, pd.Series):
            named = given.rename(str).drop(INTERCEPT, errors="ignore")
            if not (unmatched := sorted(set(named.index).symmetric_difference(names))):
                given = named[list(names)]
            elif not isinstance(given.index, pd.RangeIndex):
                raise ValueError(f"start and the model's variables differ in {unmatched[0]!r}.")
        slopes, p = np.array(given, dtype=float), len(names)
        if slopes.shape not in {(p,), (p + 1,)} or not np.isfinite(slopes).all():
            raise ValueError(
                f"start must hold {p} finite slopes, with or without an intercept before them."
            )
        return slopes[-p:]

    def _start(self, data: Standardised, allowed: Mask) -> Vector | None:
        if not isinstance(self.start, str):
            return data.units.from_data(self.starting_slopes(data.sample.design.features.names))
        if self.start == "ols":
            return least_squares(data.X * allowed, data.y, data.weights)
        return None


@dataclass(frozen=True, eq=False)
class RegressionFit:
    """What a spec made of a sample, on the solvers' scale."""

    spec: RegressionSpec
    sample: Sample
    units: Units
    coef: Vector
    resid: Vector
    loop: Reweighted
    backend: Backend

    @cached_property
    def predictor(self) -> LinearPredictor:
        """The equation in the data's units."""
        return LinearPredictor(self.sample.design.features, self.units.to_data(self.coef))

    @property
    def converged(self) -> bool:
        """Whether the coefficients settled and every inner fit was certified."""
        return self.loop.converged

    def objective(self, step: int) -> float:
        """The paper's objective after one of the inner fits."""
        return self.spec.loss.objective(self.loop.objective(step))

    @property
    def tube(self) -> float:
        """The tube's half-width in the response's units."""
        return self.units.y_unit * self.spec.loss.tube

    @property
    def support_vectors(self) -> Indices:
        """The numbers of the rows that determine the fit."""
        determine = self.spec.loss.support_vectors(self.resid, self.loop.last.dual)
        return np.flatnonzero(self.sample.weights)[determine]


def _groups(data: Standardised, allowed: Mask) -> Indices:
    """Each column's group: its term, if it is optional, or else itself alone.

    One that is held at 0, as an empty level's is, would dilute its term, and an unpenalised one
    would keep the rest from collapsing.
    """
    terms, alone = np.append(0, data.sample.terms), -1 - np.arange(len(allowed))
    return pd.factorize(np.where(allowed & data.penalised, terms, alone))[0]


def _without_rounding(coef: Vector, data: Standardised) -> Vector:
    """A copy in which a slope that is only rounding error is 0, and so is not called selected."""
    coef, noise = coef.copy(), 100 * ROUNDING * typical_size(data.y)
    for j in np.flatnonzero((coef != 0) & (np.abs(coef) < noise)):
        if abs(coef[j]) * np.abs(data.X[:, j]).max() <= 10 * noise:
            coef[j] = 0.0
    return coef


def _slopes(name: str, given: Any) -> Any:
    try:
        return given.copy() if isinstance(given, pd.Series) else np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must be a list or a Series of slopes, not {given!r:.80}."
        ) from None


def _same(value: object, default: object) -> bool:
    return isinstance(value, str | float | int | None) and value == default
