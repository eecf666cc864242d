"""The kernel matrix, of which only the columns used most lately are kept."""

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector, blocks
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.kernels import Kernel

CACHE_BYTES = 160 * 10**6
_CELLS_IN_BLOCK = 2**18
_ABSENT = -1


class Columns:
    """The kernel between the rows of ``X``. As it is symmetric, a column is stored as a row."""

    def __init__(self, kernel: Kernel, X: Matrix) -> None:
        self._kernel, self._X = kernel, X
        capacity = min(len(X), CACHE_BYTES // (8 * len(X)))
        self._cache = np.empty((capacity, len(X)))
        self._slots, self._owners = np.full(len(X), _ABSENT), np.full(capacity, _ABSENT)
        self._last_used, self._clock = np.zeros(capacity, dtype=np.intp), 0

    def among(self, rows: Indices) -> Matrix:
        """The kernel between these rows."""
        K, slots, X = np.empty((len(rows), len(rows))), self._slots[rows], self._X[rows]
        _gather(self._cache, slots, rows, K)
        absent = np.flatnonzero(slots == _ABSENT)
        for block in blocks(len(absent), len(rows), _CELLS_IN_BLOCK):
            K[absent[block]] = self._kernel(X[absent[block]], X)
        return K

    def times(self, rows: Indices, values: Vector) -> Vector:
        """The sum of these rows' columns, each times its value."""
        rows, values = rows[values != 0], values[values != 0]
        kept, self._clock = self._slots[rows] != _ABSENT, self._clock + 1
        total = _combine(self._cache, self._slots[rows[kept]], values[kept])
        self._last_used[self._slots[rows[kept]]] = self._clock
        rows, values = rows[~kept], values[~kept]
        # A column that this very product used is never given up for another.
        spare = self._last_used.argsort()[: np.count_nonzero(self._last_used < self._clock)]
        for block in blocks(len(rows), len(total), _CELLS_IN_BLOCK):
            columns = self._kernel(self._X[rows[block]], self._X)
            total += values[block] @ columns
            slots = spare[: len(rows)][block]
            self._store(slots, rows[block][: len(slots)], columns[: len(slots)])
        return total

    def _store(self, slots: Indices, rows: Indices, columns: Matrix) -> None:
        former = self._owners[slots]
        self._slots[former[former != _ABSENT]] = _ABSENT
        self._slots[rows], self._owners[slots] = slots, rows
        self._cache[slots], self._last_used[slots] = columns, self._clock


@compiled
def _gather(cache: Matrix, slots: Indices, rows: Indices, out: Matrix) -> None:
    for i in range(len(slots)):
        if slots[i] != _ABSENT:
            column = cache[slots[i]]
            for k in range(len(rows)):
                out[i, k] = column[rows[k]]


@compiled
def _combine(cache: Matrix, slots: Indices, values: Vector) -> Vector:
    total = np.zeros(cache.shape[1])
    for i in range(len(slots)):
        column, value = cache[slots[i]], values[i]
        for k in range(len(total)):
            total[k] += value * column[k]
    return total
