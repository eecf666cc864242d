"""The values that tuning tries, from the simplest model to the fullest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sparsesvr import _checks
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.regression.standardised import Standardised
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.kernels import Kernel, KernelFunction
from sparsesvr._solvers.svr import Continuation

_MAX_STEPS = 12
_FEW_PREDICTORS = 5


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
    n_columns: int,
    gamma: object,
    multiples: Sequence[float] = (),
    /,
    **options: object,
) -> list[Kernel]:
    """The kernels to try, the smoothest first; by default at ``multiples`` of e1071's gamma."""
    build = partial(Kernel.of, kernel, n_columns, **options)
    if (usual := build()).gamma is None:
        return [build(gamma=gamma)]
    # Only among few predictors has a narrow kernel neighbours.
    multiples = multiples or [1 / 8, 1 / 2, 2] + [8] * (n_columns <= _FEW_PREDICTORS)
    default = [each / n_columns for each in (multiples if usual.function == "radial" else [1])]
    return [build(gamma=value) for value in sorted(values("gamma", gamma, default))]


def regressions(
    sample: Sample, spec: RegressionSpec, along: Any, cs: Any, n_grid: int
) -> list[RegressionSpec]:
    """For each c, a series ``along`` the given costs (or lams), or else from empty to full."""
    data = None if along is not None else Standardised.of(sample, spec.response_scale)
    along, cs = (None if v is None else np.ravel(v).tolist() for v in (along, cs))
    grid = []
    for c in values("c", cs, (0.01, 0.1, 1.0, 10.0) if spec.penalty == "aal0" else [1.0]):
        at_c = replace(spec, c=c)
        default = np.geomspace(*_ends(at_c, data), n_grid).tolist() if data else []
        series = sorted(values(spec.loss.parameter, along, default), reverse=spec.loss.denser < 1)
        grid += [at_c.at(value) for value in series]
    return grid


def saturation(sample: Sample) -> int:
    """The most variables that a tuned model may have: half the number of rows."""
    return max(1, int(min(sample.nobs - 1, sample.weights.sum() / 2)))


def _ends(spec: RegressionSpec, data: Standardised) -> tuple[float, float]:
    """Walk to where the model is last empty, and to where it is full or saturated."""
    allowed, denser = spec.allowed(data), spec.loss.denser
    optional = allowed & data.penalised
    # No column's gradient of the loss can be larger, so near here every coefficient collapses.
    steepest = (data.weights @ np.abs(data.X))[optional].max(initial=1.0)
    value = steepest ** -np.sign(np.log(denser))
    if spec.penalty == "none" or spec.q == 2 or not optional.any():
        return value / denser**4, value * denser**16

    full = saturation(data.sample)
    if allowed.sum() <= len(data.y):
        columns = data.X[:, allowed] / np.abs(data.X[:, allowed]).max(axis=0)
        full = min(full, np.linalg.matrix_rank(columns.T @ columns, hermitian=True) - 1)
    full = max(int(full - np.sum(allowed & ~optional)) + 1, 1)

    along = Continuation()

    def size(value: float) -> int:
        """How many optional variables are selected; an exact fit counts as full."""
        minimum = spec.at(value).minimise(data, along)
        count = int(np.count_nonzero(minimum.coef[optional]))
        exact = np.abs(minimum.resid).max() <= spec.loss.tube + 1e-6
        return full if exact and count else count

    for _ in range(_MAX_STEPS):
        if not size(value):
            break
        value /= denser**2
    for _ in range(2 * _MAX_STEPS):
        if most := size(value * denser):
            break
        value *= denser
    # A variable with no effect at all never enters, so the walk ends where the last one did.
    first = value
    last = value = value * denser
    for _ in range(_MAX_STEPS):
        if most >= full or not most:
            break
        value *= denser**2
        if (count := size(value)) > most:
            last, most = value, count
    return first, last
