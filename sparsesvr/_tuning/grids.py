"""The values that tuning tries, from the simplest model to the fullest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sparsesvr import _checks
from sparsesvr._arrays import SQUARABLE
from sparsesvr._design import Scaling
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.kernels import Kernel, KernelFunction
from sparsesvr._tuning.ends import ends

_FEW_PREDICTORS = 5
# A surface over time or a map can turn many times. These multiples of e1071's gamma are tried while
# each patch that the kernel covers has enough rows, and the patches, which take the time, are few.
_NARROW, _ROWS_PER_PATCH, _MOST_PATCHES = (32, 128, 512, 2048), 5, 260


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
        variance = _mean_square(sample, centred=True)
        default = [each / n_columns / unit for each in multiples for unit in (1, variance)]
        default += [each / n_columns / variance for each in _narrow_multiples(sample)]
    elif usual.coef0 and usual.coef0 > 0:
        # Beside a constant, gamma says how much the higher powers count; else it only rescales.
        unit = _mean_square(sample, centred=False)
        default += [each / n_columns / unit for each in (1 / 64, 1 / 8, 1)]
    return [build(gamma=value) for value in sorted(values("gamma", gamma, default))]


def _narrow_multiples(sample: Sample) -> list[int]:
    """Between standard normal rows the kernel's mean is 1 / the number of patches."""
    d = sample.design.X.shape[1]

    def within(multiple: int, patches: float) -> bool:
        return bool(1 + 4 * multiple / d <= patches ** (2 / d))

    # Beyond two columns there are none, and the rows need no hashing.
    quick = [each for each in _NARROW if within(each, _MOST_PATCHES)]
    return [each for each in quick if within(each, sample.row_hashes.nunique() / _ROWS_PER_PATCH)]


def _mean_square(sample: Sample, *, centred: bool) -> float:
    """The power of 4 nearest to the columns' mean square, which is 1 unless ``scale=False``."""
    if not sample.unscaled.any():
        return 1.0
    varies = ~sample.scaling.constant
    scaling = Scaling.of(sample.design.X, sample.weights, sample.unscaled)
    sizes = np.hypot(1 / scaling.factor[varies], 0 if centred else scaling.center[varies])
    return 4.0 ** round(np.log2(np.mean(sizes.clip(1 / SQUARABLE, SQUARABLE) ** 2)) / 2)


def regressions(
    sample: Sample, spec: RegressionSpec, along: Any, cs: Any, n_grid: int
) -> list[list[RegressionSpec]]:
    """For each c, a series ``along`` the given costs (or lams), or else from empty to full."""
    along, cs = (None if given is None else np.ravel(given).tolist() for given in (along, cs))
    usual, grid = (0.01, 0.1, 1.0, 10.0) if spec.penalty == "aal0" else [1.0], []
    for at_c in (replace(spec, c=c) for c in values("c", cs, usual)):
        default = np.geomspace(*ends(at_c, sample), n_grid) if along is None else ()
        series = sorted(values(spec.loss.parameter, along, default), reverse=spec.loss.denser < 1)
        grid.append([at_c.at(value) for value in series])
    return grid
