"""A linear equation in the data's units."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sparsesvr._arrays import Mask, Vector
from sparsesvr._design import Features, Rows
from sparsesvr._predictor.predictor import Plain, Predictor, as_series, read_numbers


@dataclass(frozen=True, eq=False)
class LinearPredictor(Predictor):
    """An intercept, then a slope for each column of the design."""

    kind = "linear"

    coef: Vector

    @property
    def needed(self) -> Mask:
        """The columns whose slope is not 0."""
        return self.coef[1:] != 0

    def predict(self, rows: Rows) -> pd.Series | Vector:
        """The equation's value at each row."""
        values = self.coef[0] + rows.offset + rows.X @ self.coef[1:][self.needed]
        return as_series(rows, values, "predicted")

    def to_plain(self) -> Plain:
        """The intercept, and the slopes that are not 0 under their names."""
        kept = np.flatnonzero(self.needed).tolist()
        slopes = {self.features.names[j]: self.coef[1 + j] for j in kept}
        return {"intercept": self.coef[0], "slopes": slopes}

    @classmethod
    def from_plain(cls, features: Features, plain: Plain) -> Self:
        """The predictor that gave this plain form."""
        slopes = dict.fromkeys(features.names, 0.0) | plain["slopes"]
        coef = read_numbers([plain["intercept"], *slopes.values()], 1 + len(features.names))
        return cls(features, coef)
