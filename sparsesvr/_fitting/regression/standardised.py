"""A regression's sample on the scale that the solvers work on, and the way back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Matrix, Vector, layout
from sparsesvr._design import Scaling
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.collinearity import exactly_collinear
from sparsesvr._solvers.medians import median


@dataclass(frozen=True, eq=False)
class Units:
    """How the solvers' scale, and e1071's standardised one, relate to the data's units.

    Attributes
    ----------
    columns : Scaling
        From the design matrix to the solvers' columns. These are centred even if not scaled,
        which only moves the unpenalised intercept and saves the solvers' digits.
    standard_center : ndarray of shape (p,)
        The centres that e1071 subtracts: 0 for a column that is not scaled.
    y_center, y_unit : float
        The solvers' response is ``(y - y_center) / y_unit``.
    y_mean, y_sd : float
        e1071's standardised response is ``(y - y_mean) / y_sd``.
    """

    columns: Scaling
    standard_center: Vector
    y_center: float
    y_unit: float
    y_mean: float
    y_sd: float

    def to_data(self, coef: Vector) -> Vector:
        """The solvers' coefficients, intercept first, in the data's units."""
        intercept, slopes = self.columns.in_data_units(coef[0], coef[1:])
        # Adding 0.0 turns the -0.0 of a dropped negative slope into 0.0.
        return np.append(self.y_center + self.y_unit * intercept, self.y_unit * slopes) + 0.0

    def to_standard(self, coef: Vector) -> Vector:
        """The solvers' coefficients, intercept first, on e1071's scale."""
        shift = ((self.standard_center - self.columns.center) * self.columns.factor) @ coef[1:]
        intercept = self.y_center + self.y_unit * (coef[0] + shift) - self.y_mean
        return np.append(intercept, self.y_unit * coef[1:]) / self.y_sd + 0.0

    def from_data(self, slopes: Vector) -> Vector:
        """Slopes in the data's units as the solvers' coefficients, after an intercept of 0."""
        factor = np.where(self.columns.constant, np.inf, self.columns.factor)
        return np.append(0.0, slopes / factor / self.y_unit)


@dataclass(frozen=True, eq=False)
class Standardised:
    """The rows of positive weight, standardised once, with a column of ones first."""

    X: Matrix
    y: Vector
    weights: Vector
    sample: Sample
    units: Units

    @classmethod
    def of(cls, sample: Sample, response_scale: str | float | None) -> Self:
        """Standardise. With no ``response_scale``, y is scaled if any column is, as in e1071."""
        standard, raw, y, weights = sample.scaling, sample.design.X, sample.y, sample.weights
        if not weights.all():
            raw, y, weights = raw[weights > 0], y[weights > 0], weights[weights > 0]
        center = standard.center
        if not sample.scaled.all():
            center = np.where(sample.scaled, center, weights @ raw / weights.sum())
        columns = Scaling(center, standard.factor)
        X = np.empty((len(y), raw.shape[1] + 1), order=layout(*raw.shape))
        X[:, 0] = 1
        columns.apply(raw, out=X[:, 1:])
        if len(free := np.flatnonzero(sample.free)) > 1:
            X[:, 1 + free] = exactly_collinear(X[:, 1 + free], (center * columns.factor)[free])

        of_y, y_mean, y_sd = sample.y_scaling, 0.0, 1.0
        if sample.scales_response:
            y_mean, y_sd = of_y.center.item(), 1 / (of_y.factor.item() or 1)
        if response_scale == "mad":
            response_scale = sample.y_spread
        y_center, y_unit = median(y, weights), float(response_scale or y_sd)
        units = Units(columns, standard.center, y_center, y_unit, y_mean, y_sd)
        return cls(X, (y - y_center) / y_unit, weights, sample, units)

    @property
    def penalised(self) -> Mask:
        """The columns under the penalty, which the intercept never is."""
        return np.append(False, self.sample.penalised)


def check_response_scale(name: str, value: object) -> str | float | None:
    """None for e1071's, "mad", or a number."""
    if isinstance(value, str):
        return _checks.choice(name, value, ["mad"])
    return None if value is None else _checks.positive(name, value)
