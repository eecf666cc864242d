"""The accuracies ``eta`` that the cone model asks of the classes: checks, grids and refusals."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._design.tables import is_default
from sparsesvr._exceptions import InfeasibleError, warn
from sparsesvr._fitting.spec import format_setting

Eta: TypeAlias = tuple[float, ...]

DEFAULT_ETA = 0.3
_SAME_MEANS = 1e-12


def read_eta(classes: Sequence[Any], name: str, eta: Any) -> Eta:
    """One value for each class, from one number, a sequence in class order, or a mapping."""
    if isinstance(eta, Mapping | pd.Series):
        if set(eta.keys()) != set(classes):
            raise ValueError(f"{name} must name the classes {classes}, not {list(eta.keys())}.")
        eta = [dict(eta)[label] for label in classes]
    elif isinstance(eta, str) or not np.iterable(eta):
        eta = [eta] * len(classes)
    values = tuple(_checks.number(name, value) for value in eta)
    if len(values) != len(classes):
        raise ValueError(
            f"{name} must be one number, or one for each of the {len(classes)} classes "
            f"{classes}, but it has {len(values)}."
        )
    if outside := [value for value in values if not 0 < value < 1]:
        raise ValueError(f"{name} must be above 0 and below 1, not {outside[0]:g}.")
    return values


def as_candidates(classes: Sequence[Any], eta: Any) -> Any:
    """A Series under the classes' labels is one eta, and not a list of them to try."""
    if not isinstance(eta, pd.Series) or set(eta.index) != set(classes):
        return eta
    if isinstance(eta.index, pd.RangeIndex) and is_default(eta.index):
        warn(
            f"eta has the default index, whose labels are also the classes {classes}. It is taken "
            "as a list of values to try; for one value for each class, pass eta.to_dict()."
        )
        return eta
    return [eta]


def default_etas(max_eta: float, linear: bool) -> list[float]:
    """Common values to try, given the bound on the linear model's."""
    if not linear:
        # A kernel's own bound is nearly always 1, so the linear one tells how hard the task is.
        return [eta for eta in (0.02, 0.1) if max_eta < 4 * eta] + [0.25, 0.5, 0.75]
    bound = min(max(max_eta, _SAME_MEANS), 0.9)
    # Evenly spaced sizes of the ellipsoids, from small to nearly touching.
    odds = bound / (1 - bound) * np.linspace(0.18, 0.9, 5) ** 2
    return [rounded_down(eta, 2) for eta in odds / (1 + odds)]


def overlap_error(labels: Sequence[Any], eta: Eta, max_eta: float, linear: bool) -> InfeasibleError:
    """Say which two classes overlap, and what would work."""
    first, second = labels
    other_kernel = "kernel='radial'" if linear else "a more flexible kernel"
    if max_eta < _SAME_MEANS:
        return InfeasibleError(
            f"Two classes have the same mean of every predictor, so no eta can work; {first!r} and "
            f"{second!r} overlap at eta = {format_setting(eta)}. If the classes are not identical, "
            f"try {other_kernel}."
        )
    return InfeasibleError(
        f"No classifier guarantees eta = {format_setting(eta)}: the ellipsoids of {first!r} and "
        f"{second!r} overlap. The largest common eta that works is about "
        f"{rounded_down(max_eta, 4):g}. Stay below that, or try {other_kernel} or the "
        "soft-margin NHSVM.",
        max_eta,
    )


def rounded_down(value: float, digits: int) -> float:
    """A positive number cut to so many significant digits, so that a feasible eta stays so."""
    places = digits - 1 - math.floor(math.log10(value))
    return math.floor(value * 10**places) / 10**places
