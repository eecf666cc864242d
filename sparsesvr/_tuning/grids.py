"""The values that tuning tries, from the simplest model to the fullest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Vector, take_columns
from sparsesvr._design import Scaling
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.regression.standardised import Standardised
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.collinearity import rank
from sparsesvr._solvers.kernels import Kernel, KernelFunction
from sparsesvr._solvers.least_squares import least_squares
from sparsesvr._solvers.medians import robust_spread
from sparsesvr._solvers.svr import Continuation

_MAX_STEPS = 12
_FEW_PREDICTORS = 5
# In standard errors. Each step is about a quarter of the last, so a third of this is still to come.
_SETTLED = 1.5
# In rows' worth of loss. A useless column saves about half a row's, and this is a t of 4.
_BEYOND_CHANCE = 8
# No square, or sum of them, overflows below this.
_SQUARABLE = 1e100


def values(
    name: str,
    given: object,
    default: Iterable[object] = (),
    check: Callable[[str, Any], Any] = _checks.positive,
) -> list[Any]:
    """The distinct values to try, in the order given: the default, one, or the user's list."""
    if given is None:
        given = default
    elif isinstance(given, str | Mapping) or not np.iterable(given):
        given = [given.item() if isinstance(given, np.ndarray) else given]
    assert isinstance(given, Iterable)
    if not (checked := list(dict.fromkeys(check(name, value) for value in given))):
        raise ValueError(f"{name} is empty; give at least one value.")
    return checked


def kernels(
    kernel: str | KernelFunction,
    sample: Sample,
    gamma: object,
    multiples: Sequence[float] = (),
    /,
    **options: object,
) -> list[Kernel]:
    """The kernels to try, the smoothest first; by default at ``multiples`` of e1071's gamma."""
    n_columns = sample.design.X.shape[1]
    build = partial(Kernel.of, kernel, n_columns, **options)
    if (usual := build()).gamma is None:
        return [build(gamma=gamma)]
    # Only among few predictors has a narrow kernel neighbours.
    multiples = multiples or [1 / 8, 1 / 2, 2] + [8] * (n_columns <= _FEW_PREDICTORS)
    default = [1 / n_columns]
    if usual.function == "radial":
        # A few large cells can make the variance, and then the usual values suit the other rows.
        units = {1, _variance(sample)}
        default = [each / n_columns / unit for each in multiples for unit in units]
    return [build(gamma=value) for value in sorted(values("gamma", gamma, default))]


def _variance(sample: Sample) -> float:
    """The power of 4 nearest to the columns' mean variance, which is 1 unless ``scale=False``."""
    raw = sample.design.features.scalable & ~sample.scaled & ~sample.scaling.constant
    if not raw.any():
        return 1.0
    factors = Scaling.of(sample.design.X, sample.weights, raw).factor[~sample.scaling.constant]
    return 4.0 ** round(np.log2(np.mean(factors.clip(1 / _SQUARABLE, _SQUARABLE) ** -2)) / 2)


def regressions(
    sample: Sample, spec: RegressionSpec, along: Any, cs: Any, n_grid: int
) -> list[list[RegressionSpec]]:
    """For each c, a series ``along`` the given costs (or lams), or else from empty to full."""
    along, cs = (None if given is None else np.ravel(given).tolist() for given in (along, cs))
    usual, grid = (0.01, 0.1, 1.0, 10.0) if spec.penalty == "aal0" else [1.0], []
    for at_c in (replace(spec, c=c) for c in values("c", cs, usual)):
        default = np.geomspace(*_ends(at_c, sample), n_grid) if along is None else ()
        series = sorted(values(spec.loss.parameter, along, default), reverse=spec.loss.denser < 1)
        grid.append([at_c.at(value) for value in series])
    return grid


def saturation(sample: Sample) -> int:
    """The most variables that a tuned model may have: half the number of rows."""
    return max(1, int(min(sample.nobs - 1, sample.weights.sum() / 2)))


def _ends(spec: RegressionSpec, sample: Sample) -> tuple[float, float]:
    """Where the model is last empty, and where it is saturated, or full and no longer shrunk."""
    data, denser = Standardised.of(sample, spec.response_scale), spec.loss.denser
    optional = spec.allowed(data) & data.penalised
    # No column's gradient of the loss can be larger, so near here every coefficient collapses.
    steepest = (data.weights @ np.abs(data.X))[optional].max(initial=1.0)
    value = 1 / steepest if denser > 1 else steepest
    along = Continuation()

    @cache
    def trial(value: float) -> tuple[Vector, bool, bool]:
        """The coefficients, whether they fit exactly, and whether the solver coped."""
        fit = spec.at(value).fit_to(data, along)
        return fit.coef, np.abs(fit.resid).max() <= spec.loss.tube + 1e-6, fit.loop.certified

    def freed(end: float) -> float:
        """Collinear columns, or those in small units, can enter long after the fit seems done."""
        n, floor = data.weights.sum(), _plain_loss(data, spec)

        def is_near(value: float, rows: float = 1) -> bool:
            coef, _, certified = trial(value)
            loss = _loss_beyond_tube(data, spec, coef)
            return not certified or bool(loss <= floor * (1 + rows / n) + 1e-6)

        if floor == np.inf or is_near(end, _BEYOND_CHANCE + int(optional.sum())):
            return end
        return _walk(end, denser**2, _MAX_STEPS, until=is_near)[-1]

    if spec.penalty == "none" or spec.q == 2 or not optional.any():
        return value / denser**4, freed(value * denser**16)
    full = _most_optional(data, spec.allowed(data))

    def size(value: float) -> int:
        """How many optional variables are selected; an exact fit counts as full."""
        coef, exact, _ = trial(value)
        return full if coef[optional].any() and exact else int(np.count_nonzero(coef[optional]))

    def settled(value: float) -> bool:
        """Whether the model is saturated, or the step to it moved the fit by little."""
        coef = trial(value)[0]
        if np.count_nonzero(coef[1:]) > saturation(sample):
            return True
        before = trial(value / denser**2)[0]
        # A fit that is shrunk to almost nothing moves little too, but it grows with every step.
        if np.linalg.norm(coef[optional]) > 2 * np.linalg.norm(before[optional]):
            return False
        noise = robust_spread(data.y - data.X @ coef, data.weights)
        return bool(data.weights @ np.square(data.X @ (coef - before)) <= (_SETTLED * noise) ** 2)

    empty = _walk(value, denser**-2, _MAX_STEPS, until=lambda at: not size(at))[-1]
    entering = _walk(empty * denser, denser, 2 * _MAX_STEPS, until=size)[-1]
    rising = _walk(entering, denser**2, _MAX_STEPS, until=lambda at: not 0 < size(at) < full)
    # A variable with no effect at all never enters. The last that does comes in much shrunk.
    last = _walk(max(rising, key=size), denser**2, _MAX_STEPS, settled)[-1]
    return entering / denser, freed(last)


def _walk(value: float, step: float, most: int, until: Callable[[float], object]) -> list[float]:
    """The values that are passed, each ``step`` times the last, in at ``most`` so many steps."""
    passed = [value]
    while len(passed) <= most and not until(passed[-1]):
        passed.append(passed[-1] * step)
    return passed


def _plain_loss(data: Standardised, spec: RegressionSpec) -> float:
    """That of least squares, which an unshrunk fit matches; infinite if it would be saturated."""
    if (allowed := spec.allowed(data))[1:].sum() > saturation(data.sample):
        return np.inf
    coef, y = np.zeros(len(allowed)), data.y.clip(-_SQUARABLE, _SQUARABLE)
    coef[allowed] = least_squares(take_columns(data.X, allowed), y, data.weights)
    return _loss_beyond_tube(data, spec, coef)


def _loss_beyond_tube(data: Standardised, spec: RegressionSpec, coef: Vector) -> float:
    beyond = np.maximum(np.abs(data.y - data.X @ coef) - spec.loss.tube, 0)
    return float(np.average(beyond, weights=data.weights))


def _most_optional(data: Standardised, allowed: Mask) -> int:
    """How many penalised variables make a model full or saturated."""
    most = saturation(data.sample)
    if allowed.sum() <= len(data.y):
        most = min(most, rank(data.X[:, allowed]) - 1)
    return max(int(most - np.sum(allowed & ~data.penalised)) + 1, 1)
