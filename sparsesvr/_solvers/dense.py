"""Dense linear algebra for compiled code. Every array is contiguous and stored by rows.

A *factor* is the upper triangle ``R`` of ``R'R``. It may be the leading corner of a larger array,
which leaves it room to grow, and what lies below its diagonal is never read.
"""

import math

import numpy as np

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.foreign import Routine

_dgemv, _dsyrk, _dtrsv, _dtrsm = map(Routine, ["dgemv", "dsyrk", "dtrsv", "dtrsm"])
_dpotrf, _dgeqrf = Routine("dpotrf"), Routine("dgeqrf")
# Fortran sees each of our matrices transposed.
_LOWER, _RIGHT, _PLAIN, _TRANSPOSED = map(np.uint8, b"LRNT")
_BLOCK = 256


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
    (n, p), out = A.shape, np.zeros(len(A))
    _dgemv(_TRANSPOSED, p, n, 1.0, A, max(p, 1), x, 1, 1.0, out, 1)
    return out


@compiled
def combine(x: Vector, A: Matrix) -> Vector:
    """``x @ A``."""
    (n, p), out = A.shape, np.zeros(A.shape[1])
    _dgemv(_PLAIN, p, n, 1.0, A, max(p, 1), x, 1, 1.0, out, 1)
    return out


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
    total, roots, cells = np.zeros((n, n)), np.sqrt(weights), np.empty(n * min(p, _BLOCK))
    for first in range(0, p, _BLOCK):
        root = roots[first : first + _BLOCK]
        for i in range(n):
            row, scaled = A[i, first:], cells[i * len(root) :]
            for j in range(len(root)):
                scaled[j] = root[j] * row[j]
        _dsyrk(_LOWER, _TRANSPOSED, n, len(root), 1.0, cells, len(root), 1.0, total, max(n, 1))
    return total


@compiled
def column_products(A: Matrix, weights: Vector) -> Matrix:
    """The upper triangle of ``A' diag(weights) A``, a block of rows at a time."""
    n, p = A.shape
    total, roots, cells = np.zeros((p, p)), np.sqrt(weights), np.empty(p * min(n, _BLOCK))
    for first in range(0, n, _BLOCK):
        root = roots[first : first + _BLOCK]
        for i in range(len(root)):
            row, scaled = A[first + i], cells[i * p :]
            for j in range(p):
                scaled[j] = root[i] * row[j]
        _dsyrk(_LOWER, _PLAIN, p, len(root), 1.0, cells, max(p, 1), 1.0, total, max(p, 1))
    return total


@compiled
def factorise(matrix: Matrix, size: int) -> bool:
    """Replace the corner of a symmetric matrix by its factor, if it is positive definite."""
    status = np.empty(1, np.intc)
    _dpotrf(_LOWER, size, matrix, max(matrix.shape[1], 1), status)
    return status[0] == 0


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
    _dgeqrf(n, p, columns, n, np.empty(p), np.empty(64 * p), 64 * p, np.empty(1, np.intc))
    R = np.zeros((min(n, p), p))
    for i in range(len(R)):
        for j in range(i, p):
            R[i, j] = columns[j, i]
    return R


@compiled
def forward(factor: Matrix, right: Vector) -> Vector:
    """Overwrite ``right`` with the ``x`` of ``R'x = right``."""
    _dtrsv(_LOWER, _PLAIN, _PLAIN, len(right), factor, max(factor.shape[1], 1), right, 1)
    return right


@compiled
def forward_columns(factor: Matrix, right: Matrix) -> None:
    """``forward`` on every column of ``right``."""
    n, m = right.shape
    _dtrsm(_RIGHT, _LOWER, _TRANSPOSED, _PLAIN, m, n, 1.0, factor, len(factor), right, m)


@compiled
def backward(factor: Matrix, right: Vector) -> Vector:
    """Overwrite ``right`` with the ``x`` of ``R x = right``."""
    _dtrsv(_LOWER, _TRANSPOSED, _PLAIN, len(right), factor, max(factor.shape[1], 1), right, 1)
    return right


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
