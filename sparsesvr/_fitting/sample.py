"""The data as a method takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._design import Design, Scaling
from sparsesvr._solvers.collinearity import exactly_collinear, rank
from sparsesvr._solvers.distances import cell_distances
from sparsesvr._solvers.medians import robust_spread
from sparsesvr._solvers.ties import restore_ties


@dataclass(frozen=True, eq=False)
class Sample:
    """A design with its response as numbers, and the columns to standardise and to penalise.

    A row of weight 0 takes no part in a fit, which is how folds and resamples leave rows out.
    """

    design: Design
    y: NDArray[Any]
    weights: Vector
    scaled: Mask
    penalised: Mask
    weight_type: str = field(default="count", kw_only=True)
    # The rows that leverage="resist" rejected, some of which may have had weight 0 already.
    set_aside: Mask | np.bool_ = field(default=np.False_, kw_only=True)

    def setting_aside(self, rows: Mask) -> Self:
        """The sample without these rows, and with a record of them."""
        return replace(self.without(rows), set_aside=rows)

    def without(self, rows: Mask) -> Self:
        """The sample in which these rows have weight 0, and relative weights count the rest."""
        weights = np.where(rows, 0.0, self.weights)
        if self.weight_type == "relative":
            weights = as_counts(weights, self.weight_type)
        return replace(self, weights=weights)

    @property
    def nobs(self) -> int:
        """The number of rows that take part."""
        return int(np.count_nonzero(self.weights))

    @property
    def weights_used(self) -> Vector:
        """The weights of those rows."""
        return self.weights[self.weights > 0]

    @property
    def y_used(self) -> NDArray[Any]:
        """The responses of those rows."""
        return self.y[self.weights > 0]

    @property
    def labels_set_aside(self) -> pd.Index:
        """The labels of the rows that would have taken part, had they not been set aside."""
        return self.design.y.index[self.set_aside & (self.design.weights > 0)]

    @cached_property
    def scaling(self) -> Scaling:
        """The standardisation that e1071 would make."""
        return Scaling.of(self.design.X, self.weights, self.scaled)

    @cached_property
    def y_scaling(self) -> Scaling:
        """The same for a response that is a number."""
        return Scaling.of(self.y[:, None], self.weights, np.array([True]))

    @cached_property
    def y_spread(self) -> float:
        """Its spread, which outliers do not inflate."""
        return robust_spread(self.y_used, self.weights_used)

    @cached_property
    def distinct_responses(self) -> NDArray[Any]:
        """The values that it takes in the rows that take part, in order."""
        return np.unique(self.y_used)

    @property
    def scales_response(self) -> bool:
        """Whether e1071 would standardise the response: only if it does so to some column."""
        return bool(self.scaled[~self.scaling.constant].any())

    @property
    def unscaled(self) -> Mask:
        """The columns that vary, and that only ``scale=False`` keeps in their own units."""
        return self.design.features.scalable & ~self.scaled & ~self.scaling.constant

    @property
    def terms(self) -> Indices:
        """A number for each column, from 0, which the columns of one term share."""
        return pd.factorize(np.array(self.design.features.terms))[0]

    @cached_property
    def row_hashes(self) -> pd.Series:
        """For each row that takes part, a number that rows with the same predictors share."""
        X = pd.DataFrame(self.design.X[self.weights > 0])
        return pd.util.hash_pandas_object(X, index=False)

    @property
    def free(self) -> Mask:
        """The unpenalised columns that vary."""
        return ~self.penalised & ~self.scaling.constant

    @cached_property
    def n_free(self) -> int:
        """The degrees of freedom that those and the intercept take."""
        if not self.free.any():
            return 1
        X = self.design.X[np.ix_(self.weights > 0, self.free)]
        X = exactly_collinear(X - X[0], X[0])
        return 1 + rank(X - X[0])

    def distances(self) -> Matrix:
        """How far out each row is in each measurement, on a scale where beyond 1 is far."""
        design = self.design
        return cell_distances(design.measurements.X, self.weights, design.slopes_by_level())

    def offered(self, variables: Sequence[str] | None) -> Mask:
        """The columns that vary and, if any are named, are named or unpenalised."""
        named = variables is None or self.design.features.find("variables", variables)
        return ~self.scaling.constant & (named | ~self.penalised)


@dataclass(frozen=True, eq=False)
class ClassSample(Sample):
    """A sample whose ``y`` is each row's place among the ``classes``."""

    classes: pd.Series

    @cached_property
    def members(self) -> list[Indices]:
        """The rows of each class that take part."""
        counted = self.weights > 0
        return [np.flatnonzero((self.y == k) & counted) for k in range(len(self.classes))]

    @property
    def class_sizes(self) -> Vector:
        """The weight of each class."""
        return np.array([self.weights[rows].sum() for rows in self.members])


def numeric_sample(design: Design, weights: Vector, scaled: Mask, penalised: Mask) -> Sample:
    """A regression's sample: the response less any offset, which must be numbers that vary."""
    y, name = design.numeric_response(), repr(design.y.name)
    if design.offset is not None:
        y, name = y - design.offset, f"{name}, less its offset,"
    sample = Sample(design, restore_ties(y), weights, scaled, penalised)
    if sample.y_scaling.constant[0]:
        raise ValueError(f"The response {name} is constant: nothing can be fitted.")
    return sample


def row_unit(weights: Vector) -> float:
    """What one of Kish's effective rows counts as under these weights, or 1 if that is more."""
    return min(float(weights @ weights / weights.sum()), 1.0)


def as_counts(weights: Vector, weight_type: str) -> Vector:
    """How many rows each row counts as. Relative weights sum to Kish's effective number of rows."""
    if _checks.choice("weight_type", weight_type, ["count", "relative"]) == "relative":
        # In this order, equal weights come out as exactly 1.
        shares = weights / weights.max()
        total: float = shares.sum()
        return shares * max(total / shares.dot(shares), 2 / total)
    if round(total := float(weights.sum()), 9) < 2:
        raise ValueError(
            f"weights count rows, so together they must be 2 or more; these sum to {total:g}. "
            "If only their ratios matter, pass weight_type='relative', or rescale them to mean 1."
        )
    return weights
