"""Work that a reweighting loop would otherwise repeat on the columns that it never changes."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from sparsesvr._arrays import Matrix

Answer = TypeVar("Answer")


class Remembered(Generic[Answer]):
    """A function of a matrix, which gives its last answer again for an equal one."""

    def __init__(self, function: Callable[[Matrix], Answer]) -> None:
        self._function = function
        self._last: tuple[Matrix, Answer] | None = None

    def __call__(self, X: Matrix) -> Answer:
        """The answer. Neither it nor ``X`` may be changed afterwards."""
        if self._last is None or not np.array_equal(X, self._last[0]):
            self._last = X, self._function(X)
        return self._last[1]
