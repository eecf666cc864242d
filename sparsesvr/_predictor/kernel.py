"""A regression that is a sum of kernels, each centred on a support vector."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import pandas as pd

from sparsesvr._arrays import Mask, Vector
from sparsesvr._design import Features, Rows
from sparsesvr._predictor import labels
from sparsesvr._predictor.basis import KernelBasis
from sparsesvr._predictor.predictor import Plain, Predictor, as_series, read_numbers, read_scaling
from sparsesvr._solvers.kernels import Kernel


@dataclass(frozen=True, eq=False)
class KernelPredictor(Predictor):
    """An intercept, then a coefficient for each centre of the basis, in the response's units."""

    kind = "kernel"

    basis: KernelBasis
    coef: Vector
    centre_labels: pd.Index

    @property
    def needed(self) -> Mask:
        """A kernel takes every column."""
        return np.ones(len(self.features.names), dtype=bool)

    def predict(self, rows: Rows) -> pd.Series | Vector:
        """The sum at each row."""
        return as_series(rows, rows.offset + self.basis.values(rows.X, self.coef), "predicted")

    def to_plain(self) -> Plain:
        """The kernel, its centres and their coefficients."""
        return {
            "kernel": self.basis.kernel.to_plain(),
            "scaling": asdict(self.basis.scaling),
            "intercept": self.coef[0],
            "coefficients": self.coef[1:],
            "centre_labels": labels.as_scalars(self.centre_labels),
            "centres": self.basis.centres,
        }

    @classmethod
    def from_plain(cls, features: Features, plain: Plain) -> Self:
        """The predictor that gave this plain form."""
        centre_labels = pd.Index(plain["centre_labels"])
        n, p = len(centre_labels), len(features.names)
        basis = KernelBasis(
            read_scaling(plain["scaling"], p),
            Kernel.of(n_columns=p, **plain["kernel"]),
            np.arange(n),
            read_numbers(plain["centres"] or np.empty((0, p)), n, p),
        )
        coef = read_numbers([plain["intercept"], *plain["coefficients"]], basis.width)
        return cls(features, basis, coef, centre_labels)
