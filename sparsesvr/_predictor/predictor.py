"""What every kind of predictor does, and how its answers get their labels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sparsesvr._arrays import Mask, Matrix, Vector
from sparsesvr._design import Features, Rows, Scaling

Plain: TypeAlias = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Predictor(ABC):
    """``Features`` with coefficients of some ``kind``, which is its name in a saved file."""

    kind: ClassVar[str]

    features: Features

    @property
    @abstractmethod
    def needed(self) -> Mask:
        """The columns of the design that a prediction depends on; ``Rows`` hold only these."""

    @property
    def in_use(self) -> Mask:
        """The columns that count as selected."""
        return self.needed

    @property
    def selected(self) -> list[str]:
        """Their names."""
        return [self.features.names[j] for j in np.flatnonzero(self.in_use).tolist()]

    @abstractmethod
    def predict(self, rows: Rows) -> pd.Series | NDArray[Any]:
        """One prediction for each row, missing where the row is not complete."""

    @abstractmethod
    def to_plain(self) -> Plain:
        """The coefficients as JSON holds them."""

    @classmethod
    @abstractmethod
    def from_plain(cls, features: Features, plain: Plain) -> Self:
        """The predictor that gave this plain form."""


def as_series(rows: Rows, values: Vector, name: str) -> pd.Series | Vector:
    """The complete rows' values among NaNs for the rest; a Series if the rows have labels."""
    filled = _filled(rows, values)
    return filled if rows.index is None else pd.Series(filled, rows.index, name=name)


def as_table(rows: Rows, values: Matrix, columns: pd.Index) -> pd.DataFrame | Matrix:
    """The same for several values to a row."""
    filled = _filled(rows, values)
    return filled if rows.index is None else pd.DataFrame(filled, rows.index, columns)


def read_numbers(plain: object, *shape: int) -> Matrix:
    """Saved numbers, which must be finite and of this shape."""
    numbers = np.array(plain, dtype=float)
    if numbers.shape != shape or not np.isfinite(numbers).all():
        raise ValueError(f"finite numbers of shape {shape} were expected")
    return numbers


def read_scaling(plain: Plain, n_columns: int) -> Scaling:
    """A saved scaling."""
    return Scaling(*(read_numbers(plain[key], n_columns) for key in ("center", "factor")))


def _filled(rows: Rows, values: Matrix) -> Matrix:
    filled = np.full((len(rows.complete), *values.shape[1:]), np.nan)
    filled[rows.complete] = values
    return filled
