"""Standardisation as e1071 does it, with weights that count rows."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from sparsesvr._arrays import RESOLUTION, Mask, Matrix, Vector, blocks


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map ``(X - center) * factor``. A constant column has factor 0, so it can do nothing."""

    center: Vector
    factor: Vector

    @classmethod
    def of(cls, X: Matrix, weights: Vector, scaled: Mask) -> Self:
        """Use the mean and the n - 1 standard deviation for the ``scaled`` columns."""
        if not weights.all():
            X, weights = X[weights > 0], weights[weights > 0]
        total = weights.sum()
        shares = weights / total
        mean = shares.dot(X)
        spread = _spread(X, mean, shares)
        sd, varies = spread * math.sqrt(total / max(total - 1, 1)), spread > 0
        scaled = scaled & varies
        return cls(np.where(scaled, mean, 0.0), varies / np.where(scaled, sd, 1.0))

    @property
    def constant(self) -> Mask:
        """The columns that do not vary."""
        return self.factor == 0

    def apply(self, X: Matrix, out: Matrix | None = None) -> Matrix:
        """The standardised columns."""
        standardised = np.subtract(X, self.center, out=out)
        standardised *= self.factor
        return standardised

    def in_data_units(self, intercept: float, slopes: Vector) -> tuple[float, Vector]:
        """The same linear function, of the raw columns instead of the standardised ones."""
        raw = slopes * self.factor
        return float(intercept - raw @ self.center), raw


def _spread(X: Matrix, mean: Vector, shares: Vector) -> Vector:
    """Each column's root mean square deviation, or exactly 0 if it is constant."""
    with np.errstate(over="ignore", invalid="ignore"):
        if shares.min() == shares.max():
            squares = np.einsum("ij,ij->j", X, X) / len(X)
        else:
            squares = np.einsum("i,ij,ij->j", shares, X, X)
        variance = squares - mean * mean
        spread = np.sqrt(variance)
    # One pass is enough where the subtraction cancels at most a digit, and nothing underflows.
    doubtful = np.logical_not(variance > squares / 10 + 1e-280).nonzero()[0]
    for block in blocks(len(doubtful), len(X)):
        columns = doubtful[block]
        spread[columns] = _careful_spread(X[:, columns], mean[columns], shares)
    return spread


def _careful_spread(X: Matrix, mean: Vector, shares: Vector) -> Vector:
    low, high = X.min(axis=0), X.max(axis=0)
    varies = high - low > RESOLUTION * np.maximum(np.abs(low), np.abs(high))
    # In units of the range, squares can neither overflow nor underflow.
    unit = np.where(varies, high - low, 1.0)
    deviations = X - mean
    deviations *= varies / unit
    return unit * np.sqrt(shares.dot(np.square(deviations, out=deviations)))
