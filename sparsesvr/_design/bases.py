"""Polynomials and splines, with R's knots and R's columns."""

from typing import Any

import numpy as np
from scipy import linalg

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._design.limits import MAX_BASIS, check_cells
from sparsesvr._exceptions import warn


def learn_poly(x: Vector, degree: int = 1, *, raw: bool = False) -> dict[str, Any]:
    """The recurrence that makes polynomials orthogonal over these values."""
    _check_size(x, degree)
    if raw:
        return {"degree": degree, "raw": True}
    if degree >= len(np.unique(x := _known(x))):
        raise ValueError("the degree must be less than the number of distinct values")
    alpha, norm2 = [], [1.0, float(len(x))]
    previous, current = np.zeros(len(x)), np.ones(len(x))
    for _ in range(degree):
        alpha.append(float(x @ current**2) / norm2[-1])
        previous, current = current, (x - alpha[-1]) * current - norm2[-1] / norm2[-2] * previous
        norm2.append(float(current @ current))
        # Rounding shows first as a polynomial that is no longer orthogonal to the constant.
        if not (0 < norm2[-1] < np.inf and abs(current.sum()) < 1e-4 * np.sqrt(len(x) * norm2[-1])):
            raise ValueError("rounding spoils polynomials of so high a degree; use ns() instead")
    return {"degree": degree, "coefs": {"alpha": alpha, "norm2": norm2}}


def poly(
    x: Vector, degree: int, *, raw: bool = False, coefs: dict[str, Vector] | None = None
) -> Matrix:
    """Powers of ``x``, or the orthonormal polynomials that ``coefs`` define."""
    _check_size(x, degree)
    if raw:
        return x[:, None] ** np.arange(1, degree + 1)
    if coefs is None or [np.shape(part) for part in coefs.values()] != [(degree,), (degree + 2,)]:
        raise ValueError("poly() needs coefs that fit its degree")
    alpha, norm2 = coefs.values()
    columns = np.empty((len(x), degree), order="F")
    previous, current = np.zeros(len(x)), np.ones(len(x))
    for k in range(degree):
        previous, current = current, (x - alpha[k]) * current - norm2[k + 1] / norm2[k] * previous
        columns[:, k] = current / np.sqrt(norm2[k + 2])
    return columns


def polynomial_contrasts(count: int) -> Matrix:
    """R's ``contr.poly``: the orthonormal polynomials over equally spaced levels.

    Their values are the eigenvectors of their recurrence's matrix, which stay exact at any degree.
    """
    k = np.arange(1, count)
    beside = k * np.sqrt((count**2 - k**2) / (4 * k**2 - 1))
    _, vectors = linalg.eigh_tridiagonal(np.zeros(count), beside)
    return (vectors[1:] * np.sign(vectors[0])).T


def learn_ns(
    x: Vector,
    df: int | None = None,
    knots: Vector | None = None,
    intercept: bool = False,
    boundary: Vector | None = None,
) -> dict[str, Any]:
    """The knots of a natural cubic spline."""
    return _learn_knots(x, df, 1 + intercept, knots, boundary) | {"intercept": intercept}


def ns(x: Vector, *, knots: Vector, boundary: Vector, intercept: bool) -> Matrix:
    """A basis of the cubic splines that go on as straight lines beyond the boundary."""
    splines = _splines(x, knots, boundary, 3, intercept)
    nearest = np.clip(x, *boundary)
    columns, outside = splines(nearest), x != nearest
    columns[outside] += splines(nearest[outside], 1) * (x - nearest)[outside, None]
    # The combinations with no curvature at the boundary, as R's QR decomposition picks them.
    return columns @ linalg.qr(splines(boundary, 2).T)[0][:, 2:]


def learn_bs(
    x: Vector,
    df: int | None = None,
    knots: Vector | None = None,
    degree: int = 3,
    intercept: bool = False,
    boundary: Vector | None = None,
) -> dict[str, Any]:
    """The knots of a B-spline."""
    learnt = _learn_knots(x, df, degree + intercept, knots, boundary)
    return learnt | {"degree": degree, "intercept": intercept}


def bs(x: Vector, *, knots: Vector, boundary: Vector, degree: int, intercept: bool) -> Matrix:
    """The B-splines, whose end pieces go on as polynomials beyond the boundary."""
    splines = _splines(x, knots, boundary, degree, intercept)
    if ((x < boundary[0]) | (x > boundary[1])).any():
        warn(
            f"bs() has values beyond its boundary knots, {boundary[0]:g} and {boundary[1]:g}, "
            "where a polynomial can run wild. ns() goes on as a straight line."
        )
    return splines(x)


def quantiles(x: Vector, probabilities: Vector) -> Vector:
    """R's default quantiles, rounded as R rounds them, since ties fall on breaks and knots."""
    if not ((probabilities >= 0) & (probabilities <= 1)).all():
        raise ValueError("probabilities must lie between 0 and 1")
    x, rank = np.sort(x), 1 + (len(x) - 1) * probabilities
    low, high = x[np.floor(rank).astype(int) - 1], x[np.ceil(rank).astype(int) - 1]
    return np.where(low == high, low, (1 - rank % 1) * low + rank % 1 * high)


def _learn_knots(
    x: Vector, df: int | None, fewest: int, knots: Vector | None, boundary: Vector | None
) -> dict[str, Any]:
    """Each degree of freedom beyond the ``fewest`` is a knot, at a quantile of the values."""
    _check_size(x, df or 1)
    x = _known(x)
    ends = np.array([x.min(), x.max()]) if boundary is None else np.sort(boundary)
    if knots is not None or df is None or ends.shape != (2,):
        return {"knots": np.empty(0) if knots is None else np.sort(knots), "boundary": ends}
    if df < fewest:
        raise ValueError(f"df must be at least {fewest}")
    inside = _known(x[(x >= ends[0]) & (x <= ends[1])])
    knots = quantiles(inside, np.linspace(0, 1, df - fewest + 2)[1:-1])
    # As in R, a knot that ties put on the boundary moves an eighth of the way to the next one.
    for end in ends:
        if (others := knots[knots != end]).size:
            knots[knots == end] += (others[np.abs(others - end).argmin()] - end) / 8
    return {"knots": knots, "boundary": ends}


def _splines(x: Vector, knots: Vector, boundary: Vector, degree: int, intercept: bool) -> Any:
    from scipy.interpolate import BSpline

    _check_size(x, count := len(knots) + degree + 1)
    if boundary.shape != (2,) or not 0 < boundary[1] - boundary[0] < np.inf:
        raise ValueError("it needs two different boundary knots, and so values that vary")
    if knots.ndim > 1 or not ((knots > boundary[0]) & (knots < boundary[1])).all():
        raise ValueError(
            f"its knots must lie strictly between {boundary[0]:g} and {boundary[1]:g}; where many "
            "values tie at an end, give the knots yourself"
        )
    every_knot = np.sort(np.append(np.repeat(boundary, degree + 1), knots))
    return BSpline(every_knot, np.eye(count)[:, 0 if intercept else 1 :], degree)


def _known(x: Vector) -> Vector:
    if np.isinf(x).any() or np.isnan(x).all():
        raise ValueError("it needs finite values, and some within its boundary")
    return x[~np.isnan(x)]


def _check_size(x: Vector, n_columns: int) -> None:
    if x.ndim > 1:
        raise ValueError("it takes one column, not several")
    check_cells(len(x), n_columns)
    if n_columns > MAX_BASIS:
        raise ValueError(f"it would have {n_columns:,} columns; the limit is {MAX_BASIS:,}")
