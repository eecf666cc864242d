"""Where a regression's default grid starts and ends, as found by trial fits."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dnrm2

from sparsesvr._arrays import SQUARABLE, Matrix, Vector, take_columns
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.regression.standardised import Standardised
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.averaging.screening import plain_fit
from sparsesvr._solvers.collinearity import rank
from sparsesvr._solvers.least_squares import least_squares
from sparsesvr._solvers.medians import robust_spread
from sparsesvr._solvers.svr import Continuation

_MAX_STEPS = 12
# In standard errors. Each step is about a quarter of the last, so a third of this is still to come.
_SETTLED = 1.5
# In rows' worth of loss. A useless column saves about half a row's, and this is a t of 4.
_BEYOND_CHANCE = 8
# In robust standard deviations.
_OUTLYING = 5


def saturation(sample: Sample) -> int:
    """The most penalised variables that a tuned model may have: half the rows that others leave."""
    taken = sample.n_free - 1
    return max(1, int(min(sample.nobs - 1 - taken, (sample.weights.sum() - taken) / 2)))


def ends(spec: RegressionSpec, sample: Sample) -> tuple[float, float]:
    """Where the model is last empty, and where it is saturated, or full and no longer shrunk."""
    data, denser = Standardised.of(sample, spec.response_scale), spec.loss.denser
    probes = _Probes(spec, data)
    # No column's gradient of the loss can be larger, so near here every coefficient collapses.
    steepest = (data.weights @ np.abs(data.X))[probes.optional].max(initial=1.0)
    value = 1 / steepest if denser > 1 else steepest
    if spec.penalty == "none" or spec.q == 2 or not probes.optional.any():
        return value / denser**4, probes.extended(value * denser**16)
    full = probes.most_optional()

    def size(value: float) -> int:
        """How many optional variables are selected; an exact fit counts as full."""
        probe = probes.at(value)
        count = int(np.count_nonzero(probe.coef[probes.optional]))
        return full if count and probe.exact else count

    empty = _walk(value, denser**-2, _MAX_STEPS, until=lambda at: not size(at))[-1]
    entering = _walk(empty * denser, denser, 2 * _MAX_STEPS, until=size)[-1]
    rising = _walk(entering, denser**2, _MAX_STEPS, until=lambda at: not 0 < size(at) < full)
    # A variable with no effect at all never enters. The last that does comes in much shrunk.
    last = _walk(max(rising, key=size), denser**2, _MAX_STEPS, until=probes.is_settled)[-1]
    return entering / denser, probes.extended(last)


class _Probe(NamedTuple):
    coef: Vector
    exact: bool
    certified: bool


class _Probes:
    """A spec's fits at any cost or lam. Each is made once, and starts from the last."""

    def __init__(self, spec: RegressionSpec, data: Standardised) -> None:
        self._spec, self._data, self._along = spec, data, Continuation()
        self._made: dict[float, _Probe] = {}
        self._allowed = spec.allowed(data)
        self.optional = self._allowed & data.penalised

    def at(self, value: float) -> _Probe:
        """The fit at one value."""
        if value not in self._made:
            fit = self._spec.at(value).fit_to(self._data, self._along)
            exact = np.abs(fit.resid).max() <= self._spec.loss.tube + 1e-6
            self._made[value] = _Probe(fit.coef, exact, fit.loop.certified)
        return self._made[value]

    def most_optional(self) -> int:
        """How many penalised variables make a model full or saturated."""
        data, allowed = self._data, self._allowed
        most = saturation(data.sample)
        if self.optional.sum() < len(data.y):
            most = min(most, rank(data.X[:, allowed]) - data.sample.n_free)
        return max(most, 1)

    def is_settled(self, value: float) -> bool:
        """Whether the model is saturated, or the step to it moved the fit by little."""
        data, coef = self._data, self.at(value).coef
        if np.count_nonzero(coef[self.optional]) > saturation(data.sample):
            return True
        before = self.at(value / self._spec.loss.denser**2).coef
        # A fit that is shrunk to almost nothing moves little too, but it grows with every step.
        if dnrm2(coef[self.optional]) > 2 * dnrm2(before[self.optional]):
            return False
        noise = robust_spread(data.y - data.X @ coef, data.weights)
        return bool(dnrm2(np.sqrt(data.weights) * (data.X @ (coef - before))) <= _SETTLED * noise)

    def extended(self, end: float) -> float:
        """The end, or a later one if least squares, which an unshrunk fit matches, is far closer.

        Collinear columns, or those in small units, can enter long after the fit seems done.
        """
        data, allowed = self._data, self._allowed
        if self.optional.sum() > saturation(data.sample):
            return end
        X, y = take_columns(data.X, allowed), data.y.clip(-SQUARABLE, SQUARABLE)
        if self._spec.loss.robust:
            y = self._capped(X, y)
        n = data.weights.sum()
        floor = self._loss_beyond_tube(y - X @ least_squares(X, y, data.weights))

        def is_near(value: float, rows: float = 1) -> bool:
            probe = self.at(value)
            loss = self._loss_beyond_tube(y - data.X @ probe.coef)
            return not probe.certified or bool(loss <= floor * (1 + rows / n) + 1e-6)

        if is_near(end, _BEYOND_CHANCE + int(self.optional.sum())):
            return end
        return _walk(end, self._spec.loss.denser**2, _MAX_STEPS, until=is_near)[-1]

    def _capped(self, X: Matrix, y: Vector) -> Vector:
        """The response with its outliers drawn in, which hardly moves a robust fit."""
        weights, unit = self._data.weights, robust_spread(y, self._data.weights)
        X = X / np.abs(X).max(axis=0)
        fitted = X @ (unit * plain_fit(X, y / unit, weights, robust=True))
        cap = self._spec.loss.tube + _OUTLYING * robust_spread(y - fitted, weights)
        return y.clip(fitted - cap, fitted + cap)

    def _loss_beyond_tube(self, resid: Vector) -> float:
        beyond = np.maximum(np.abs(resid) - self._spec.loss.tube, 0)
        return float(np.average(beyond, weights=self._data.weights))


def _walk(value: float, step: float, most: int, until: Callable[[float], object]) -> list[float]:
    """The values that are passed, each ``step`` times the last, in at ``most`` so many steps."""
    passed = [value]
    while len(passed) <= most and not until(passed[-1]):
        passed.append(passed[-1] * step)
    return passed
