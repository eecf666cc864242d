"""The kernel matrix, of which only the columns used most lately are kept."""

from collections.abc import Iterator

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector, blocks
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.kernels import Kernel

CACHE_BYTES = 100 * 10**6
_CELLS_IN_BLOCK = 2**18
_ABSENT = -1


class Columns:
    """The kernel between the rows of ``X``. As it is symmetric, a column is stored as a row."""

    def __init__(self, kernel: Kernel, X: Matrix) -> None:
        self._kernel, self._X = kernel, np.asfortranarray(X)
        capacity = min(len(X), CACHE_BYTES // (8 * len(X)))
        self._cache = np.empty((capacity, len(X)))
        self._slots, self._owners = np.full(len(X), _ABSENT), np.full(capacity, _ABSENT)
        self._last_used, self._clock = np.zeros(capacity, dtype=np.intp), 0
        self._in_use = 0

    def among(self, rows: Indices) -> Matrix:
        """The kernel between the rows of a working set."""
        # Few columns are wanted again once their rows leave it, so the cache grows only with it.
        self._in_use = max(self._in_use, 2 * len(rows))
        K, slots = np.empty((len(rows), len(rows))), self._slots[rows]
        _gather(self._cache, slots, rows, K)
        absent = np.flatnonzero(slots == _ABSENT)
        for block, columns in self._compute(rows[absent], self._X[rows]):
            K[absent[block]] = columns
        return K

    def times(self, rows: Indices, values: Vector) -> Vector:
        """The sum of these rows' columns, each times its value."""
        rows, values = rows[values != 0], values[values != 0]
        kept, self._clock = self._slots[rows] != _ABSENT, self._clock + 1
        total = _combine(self._cache, self._slots[rows[kept]], values[kept])
        self._last_used[self._slots[rows[kept]]] = self._clock
        rows, values = rows[~kept], values[~kept]
        # A column that this very product used is never given up for another.
        ages = self._last_used[: self._in_use]
        spare = ages.argsort()[: np.sum(ages < self._clock)]
        for block, columns in self._compute(rows, self._X):
            total += values[block] @ columns
            slots = spare[: len(rows)][block]
            self._store(slots, rows[block][: len(slots)], columns[: len(slots)])
        return total

    def _compute(self, rows: Indices, Z: Matrix) -> Iterator[tuple[slice, Matrix]]:
        for block in blocks(len(rows), len(Z), max(_CELLS_IN_BLOCK, Z.size)):
            yield block, self._kernel(self._X[rows[block]], Z, _exp)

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


@compiled
def _exp(exponents: Matrix) -> Matrix:
    """``exp(x)`` for x <= 0, in place and to 1e-15, by a loop that runs on several numbers at once.

    It takes ``exp(x / 256) - 1`` from its series, and doubles the argument eight times.
    """
    for i in range(len(exponents)):
        row = exponents[i]
        for k in range(len(row)):
            x = max(min(row[k], 0.0), -50.0) / 256
            x *= 1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720)))))
            for _ in range(8):
                x *= 2 + x
            row[k] = 1 + x
    return exponents
