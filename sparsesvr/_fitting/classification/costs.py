"""The options that favour a class: its weight, and the thresholds between pairs of classes."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._exceptions import warn
from sparsesvr._fitting.sample import ClassSample
from sparsesvr._predictor.planes import pair_names

ClassWeight: TypeAlias = str | Mapping[Any, float] | Sequence[float] | None


def read_class_weight(sample: ClassSample, given: Any) -> tuple[float, ...] | None:
    """One weight for each class, from "balanced", a sequence in class order, or a mapping."""
    classes = sample.classes.tolist()
    if given is None:
        return None
    if isinstance(given, str):
        _checks.choice("class_weight, if it is no mapping,", given, ["balanced"])
        sizes = sample.class_sizes
        given = sizes.mean() / sizes
    elif isinstance(given, Mapping | pd.Series):
        if unknown := [label for label in dict(given) if label not in classes]:
            raise ValueError(f"class_weight names {unknown[0]!r}, but the classes are {classes}.")
        given = [dict(given).get(label, 1.0) for label in classes]
    if not np.iterable(given) or len(given := list(given)) != len(classes):
        raise ValueError(
            f"class_weight must be 'balanced', a mapping from label to weight, or one weight for "
            f"each of the classes {classes}, not {given!r}."
        )
    return tuple(_checks.positive("class_weight", weight) for weight in given)


def read_threshold(sample: ClassSample, given: Any) -> tuple[float, ...] | None:
    """One threshold for each pair of classes, from one number, a sequence, or a mapping."""
    n_pairs = len(pairs := pair_names(sample.classes))
    if given is None:
        return None
    if isinstance(given, Mapping | pd.Series) and set(given.keys()) == set(pairs):
        given = [given[pair] for pair in pairs]
    elif isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        warn(f"threshold is taken by position, since its labels are not the pairs {pairs}.")
    if isinstance(given, str | Mapping) or not np.iterable(given):
        given = [given] * n_pairs
    if len(thresholds := tuple(_checks.number("threshold", value) for value in given)) != n_pairs:
        raise ValueError(
            f"threshold must be one number, or one for each pair of classes ({n_pairs}), but it "
            f"has {len(thresholds)}."
        )
    return thresholds
