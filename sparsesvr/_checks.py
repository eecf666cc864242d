"""Checks on options. Each returns the value in its plain Python type, or raises ValueError."""

import difflib
import math
from collections.abc import Collection, Iterable
from numbers import Real

import numpy as np


def number(name: str, value: object) -> float:
    """A finite real number."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}.")
    return float(value)


def positive(name: str, value: object) -> float:
    """A finite number above zero."""
    if (checked := number(name, value)) <= 0:
        raise ValueError(f"{name} must be above 0, not {checked:g}.")
    return checked


def non_negative(name: str, value: object) -> float:
    """A finite number of zero or more."""
    if (checked := number(name, value)) < 0:
        raise ValueError(f"{name} must be 0 or more, not {checked:g}.")
    return checked


def whole(name: str, value: object, minimum: int = 1) -> int:
    """A whole number; R sends these as floats, so 1000.0 passes."""
    checked = number(name, value)
    if not checked.is_integer() or checked < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    return int(value) if isinstance(value, int) else int(checked)


def flag(name: str, value: object) -> bool:
    """True or False, and nothing that merely counts as one."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def choice(name: str, value: object, options: Collection[str]) -> str:
    """One of a few words."""
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {listed}, not {value!r}.{hint(value, options)}")
    return value


def names(_: str, value: object) -> tuple[str, ...]:
    """One name or several."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(str, value))
    return (str(value),)


def hint(given: object, known: Collection[str]) -> str:
    """A sentence that offers the nearest known spelling, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(str(given).lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
