"""The one way in which a hot loop is compiled. This loads numba, so import it only to solve."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Machine code that is kept on disk, runs beside other threads, and divides as NumPy does."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
