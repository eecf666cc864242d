"""Dense linear algebra for compiled code. Every array is contiguous and stored by rows.

A *factor* is the upper triangle ``R`` of ``R'R``. It may be the leading corner of a larger array,
which leaves it room to grow, and what lies below its diagonal is never read.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled, routine

_dgemv, _dsyrk, _dpotrf = routine("dgemv", 11), routine("dsyrk", 10), routine("dpotrf", 5)
_dtrsv, _dtrsm, _dgeqrf = routine("dtrsv", 8), routine("dtrsm", 11), routine("dgeqrf", 8)
# Fortran takes every argument by address, and sees each of our matrices transposed.
_LOWER, _RIGHT, _PLAIN, _TRANSPOSED = (np.array([flag], np.uint8) for flag in b"LRNT")
_ONE, _STRIDE = np.ones(1), np.ones(1, np.int32)
_BLOCK = 256
_Flag = NDArray[np.uint8]


@compiled
def _integers(first: int, second: int, third: int) -> NDArray[np.int32]:
    integers = np.empty((3, 1), np.int32)
    integers[0, 0], integers[1, 0], integers[2, 0] = first, second, third
    return integers


@compiled
def _product(A: Matrix, flag: _Flag, x: Vector, out: Vector) -> Vector:
    if A.size:
        sizes = _integers(A.shape[1], A.shape[0], len(x))
        m, n, one, stride = sizes[0].ctypes, sizes[1].ctypes, _ONE.ctypes, _STRIDE.ctypes
        _dgemv(flag.ctypes, m, n, one, A.ctypes, m, x.ctypes, stride, one, out.ctypes, stride)
    return out


@compiled
def dot(x: Vector, y: Vector) -> float:
    """``x @ y``."""
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@compiled
def norm(x: Vector) -> float:
    """The Euclidean length."""
    return math.sqrt(dot(x, x))


@compiled
def times(A: Matrix, x: Vector) -> Vector:
    """``A @ x``."""
    return _product(A, _TRANSPOSED, x, np.zeros(A.shape[0]))


@compiled
def combine(x: Vector, A: Matrix) -> Vector:
    """``x @ A``."""
    return _product(A, _PLAIN, x, np.zeros(A.shape[1]))


@compiled
def row_products(A: Matrix, weights: Vector) -> Matrix:
    """``A diag(weights) A'``."""
    total = upper_row_products(A, weights)
    for i in range(len(A)):
        for k in range(i):
            total[i, k] = total[k, i]
    return total


@compiled
def upper_row_products(A: Matrix, weights: Vector) -> Matrix:
    """The upper triangle of ``A diag(weights) A'``, a block of columns at a time."""
    n, p = A.shape
    total, roots, cells = np.zeros((n, n)), _roots(weights), np.empty(n * min(p, _BLOCK))
    for first in range(0, p, _BLOCK):
        root = roots[first : first + _BLOCK]
        for i in range(n):
            row, scaled = A[i, first:], cells[i * len(root) :]
            for j in range(len(root)):
                scaled[j] = root[j] * row[j]
        _add_products(total, cells, len(root), _TRANSPOSED, len(root))
    return total


@compiled
def column_products(A: Matrix, weights: Vector) -> Matrix:
    """The upper triangle of ``A' diag(weights) A``, a block of rows at a time."""
    n, p = A.shape
    total, roots, cells = np.zeros((p, p)), _roots(weights), np.empty(p * min(n, _BLOCK))
    for first in range(0, n, _BLOCK):
        root = roots[first : first + _BLOCK]
        for i in range(len(root)):
            row, scaled = A[first + i], cells[i * p :]
            for j in range(p):
                scaled[j] = root[i] * row[j]
        _add_products(total, cells, p, _PLAIN, len(root))
    return total


@compiled
def _roots(values: Vector) -> Vector:
    roots = np.empty(len(values))
    for i in range(len(values)):
        roots[i] = math.sqrt(values[i])
    return roots


@compiled
def _add_products(total: Matrix, block: Vector, width: int, flag: _Flag, n_terms: int) -> None:
    if total.size:
        sizes, one = _integers(len(total), n_terms, width), _ONE.ctypes
        n, k, step = sizes[0].ctypes, sizes[1].ctypes, sizes[2].ctypes
        _dsyrk(_LOWER.ctypes, flag.ctypes, n, k, one, block.ctypes, step, one, total.ctypes, n)


@compiled
def factorise(matrix: Matrix, size: int) -> bool:
    """Replace the corner of a symmetric matrix by its factor, if it is positive definite."""
    sizes = _integers(size, max(matrix.shape[1], 1), size)
    _dpotrf(_LOWER.ctypes, sizes[0].ctypes, matrix.ctypes, sizes[1].ctypes, sizes[2].ctypes)
    return sizes[2, 0] == 0


@compiled
def shifted_factor(matrix: Matrix, first: int | np.intp, last: int, shift: float) -> Matrix:
    """The factor of ``matrix[first:last, first:last] + shift * I``."""
    factor = np.empty((last - first, last - first))
    for i in range(len(factor)):
        line, source = factor[i], matrix[first + i, first:]
        for j in range(len(factor)):
            line[j] = source[j]
        line[i] += shift
    if not factorise(factor, len(factor)):
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return factor


@compiled
def triangle(columns: Matrix) -> Matrix:
    """The ``R`` of the QR factors of ``columns.T``, with zeros below. It spoils ``columns``."""
    p, n = columns.shape
    sizes, work, status = _integers(n, p, 64 * p), np.empty((65, p)), np.empty(1, np.int32)
    m, k, room = sizes[0].ctypes, sizes[1].ctypes, sizes[2].ctypes
    _dgeqrf(m, k, columns.ctypes, m, work[64].ctypes, work.ctypes, room, status.ctypes)
    R = np.zeros((min(n, p), p))
    for i in range(len(R)):
        for j in range(i, p):
            R[i, j] = columns[j, i]
    return R


@compiled
def forward(factor: Matrix, right: Vector) -> Vector:
    """Overwrite ``right`` with the ``x`` of ``R'x = right``."""
    return _substitute(factor, _PLAIN, right)


@compiled
def forward_columns(factor: Matrix, right: Matrix) -> None:
    """``forward`` on every column of ``right``."""
    sizes, one = _integers(right.shape[1], len(right), len(factor)), _ONE.ctypes
    m, n, room = sizes[0].ctypes, sizes[1].ctypes, sizes[2].ctypes
    side, lower, transposed = _RIGHT.ctypes, _LOWER.ctypes, _TRANSPOSED.ctypes
    _dtrsm(side, lower, transposed, _PLAIN.ctypes, m, n, one, factor.ctypes, room, right.ctypes, m)


@compiled
def backward(factor: Matrix, right: Vector) -> Vector:
    """Overwrite ``right`` with the ``x`` of ``R x = right``."""
    return _substitute(factor, _TRANSPOSED, right)


@compiled
def _substitute(factor: Matrix, flag: _Flag, x: Vector) -> Vector:
    sizes = _integers(len(x), max(factor.shape[1], 1), len(x))
    n, room, lower, plain = sizes[0].ctypes, sizes[1].ctypes, _LOWER.ctypes, _PLAIN.ctypes
    _dtrsv(lower, flag.ctypes, plain, n, factor.ctypes, room, x.ctypes, _STRIDE.ctypes)
    return x


@compiled
def append_row(factor: Matrix, products: Vector, diagonal: float, least: float) -> None:
    """Border the factorised matrix with a row and column, keeping its pivot at least ``least``."""
    size, column = len(products), forward(factor, products)
    for i in range(size):
        factor[i, size] = column[i]
        diagonal -= column[i] ** 2
    factor[size, size] = math.sqrt(max(diagonal, least))


@compiled
def delete_row(factor: Matrix, row: int, solved: Vector) -> None:
    """Take a row and column out of the factorised matrix, by Givens rotations.

    ``solved`` is a result of ``forward``, and but for its last entry becomes the new one.
    """
    size, spare, carried = len(solved), np.empty(len(solved)), solved[row]
    for j in range(row + 1, size):
        spare[j] = factor[row, j]
    for i in range(row):
        line = factor[i, row:size]
        for j in range(len(line) - 1):
            line[j] = line[j + 1]
    for i in range(row, size - 1):
        new, old, rest = factor[i, i:size], factor[i + 1, i + 1 : size], spare[i + 1 :]
        length = math.sqrt(old[0] ** 2 + rest[0] ** 2)
        cosine, sine = old[0] / length, rest[0] / length
        below = solved[i + 1]
        solved[i], carried = cosine * below + sine * carried, cosine * carried - sine * below
        for j in range(len(old)):
            new[j], rest[j] = cosine * old[j] + sine * rest[j], cosine * rest[j] - sine * old[j]
