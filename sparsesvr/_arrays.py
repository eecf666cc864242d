"""Names for the kinds of array that pass between the layers, and ways to store and walk them."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

# A value so far out is gross in any fit, and clipped here neither its square nor a sum overflows.
SQUARABLE = 1e100
# A difference this small beside the values is rounding: 0.3 against 0.1 + 0.2, or a 15-digit file.
RESOLUTION = 1e-14


def layout(n_rows: int, n_columns: int) -> Literal["C", "F"]:
    """The order that stores a matrix along its longer side, which is where NumPy is quick."""
    return "F" if n_rows >= n_columns else "C"


def laid_out(X: Matrix) -> Matrix:
    """A copy in that order, made in pieces so that turning it round stays within the cache."""
    copy = np.empty(X.shape, order=layout(*X.shape))
    source, target = (X, copy) if copy.flags.f_contiguous else (X.T, copy.T)
    for piece in blocks(len(source), 1, cells=1024):
        target[piece] = source[piece]
    return copy


def all_finite(X: Matrix) -> bool:
    """Whether no number is infinite or missing. A finite sum shows it without a mask."""
    with np.errstate(all="ignore"):
        return bool(np.isfinite(X.sum()) or np.isfinite(X).all())


def is_dummy(column: Vector) -> bool:
    """Whether it has two values at most, whichever they are."""
    return bool(np.all((column == column.min()) | (column == column.max())))


def first_least(errors: Vector) -> int:
    """The first place of the least. Rounding, which follows the order of rows, breaks no tie."""
    return int(np.argmax(errors <= np.fmin.reduce(errors) * (1 + RESOLUTION)))


def take_columns(X: Matrix, chosen: Mask) -> Matrix:
    """A copy of some columns, in the order that the matrix is stored in."""
    if X.flags.f_contiguous:
        return X.T.compress(chosen, axis=0).T
    # Nothing is clipped; the default mode would check every index again in every row.
    return X.take(chosen.nonzero()[0], axis=1, mode="clip")


def blocks(count: int, length: int, cells: int = 2**15) -> Iterator[slice]:
    """Slices over ``count`` rows or columns of this length, each of about so many numbers.

    Working block by block keeps a temporary array in the cache, and memory flat.
    """
    size = max(cells // length, 1)
    return (slice(start, start + size) for start in range(0, count, size))
