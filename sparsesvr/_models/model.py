"""What every model does: it holds the data, checked and coded, and fits specs to them."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Generic, Self, TypeVar

import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Vector
from sparsesvr._design import Design
from sparsesvr._exceptions import warn_unused
from sparsesvr._fitting.sample import Sample, as_counts
from sparsesvr._models.cautions import warn_of_copied_response
from sparsesvr._models.evidence import warn_of_repeated_rows
from sparsesvr._models.precision import warn_of_faint_columns
from sparsesvr._tuning.folds import Folds, assign_folds

AnySample = TypeVar("AnySample", bound=Sample, covariant=True)


class Model(ABC, Generic[AnySample]):
    """A response and its predictors. Inside the package, ``X`` may be a finished ``Design``."""

    def __init__(
        self,
        y: object,
        X: object,
        *,
        weights: object = None,
        weight_type: str = "count",
        scale: bool = True,
        missing: str = "drop",
        contrasts: str = "e1071",
    ) -> None:
        if not isinstance(design := X, Design):
            design = Design.from_arrays(y, X, weights=weights, missing=missing, contrasts=contrasts)
        self._scale, self._contrasts = _checks.flag("scale", scale), contrasts
        if contrasts != "e1071" and not design.features.has_factors:
            warn_unused({"contrasts": "the model has no factor"})
        if not (self._scale or design.features.scalable.any()):
            warn_unused({"scale": "a factor's columns are never scaled"})
        counts = as_counts(design.weights, weight_type)
        self._sample = self._make_sample(design, counts, design.features.scalable & self._scale)
        if weight_type != self._sample.weight_type:
            self._sample = replace(self._sample, weight_type=weight_type)
            if (design.weights == 1).all():
                warn_unused({"weight_type": "every row has weight 1"})
        warn_of_faint_columns(self._sample)
        warn_of_copied_response(self._sample)

    @classmethod
    def from_formula(
        cls,
        formula: str,
        data: object,
        *,
        weights: object = None,
        weight_type: str = "count",
        scale: bool = True,
        missing: str = "drop",
        contrasts: str = "e1071",
    ) -> Self:
        """Make the model from an R formula.

        Parameters
        ----------
        formula : str
            As in R, such as ``"y ~ . - age + log(age)"``. The book lists its functions.
        data : DataFrame or dict
            The columns that the formula names; a polars or Arrow table will do.
        weights : array_like or str, optional
            As for the class; a string names a column, which ``.`` then leaves out.
        weight_type, scale, missing, contrasts
            As for the class.
        """
        design = Design.from_formula(
            formula, data, weights=weights, missing=missing, contrasts=contrasts
        )
        return cls(design.y, design, weight_type=weight_type, scale=scale, contrasts=contrasts)

    def __repr__(self) -> str:
        formula = self._sample.design.features.formula
        arguments = [repr(formula), "data"] if formula else ["y", "X"]
        arguments += ["weights=weights"] if (self._sample.design.weights != 1).any() else []
        arguments += [f"{name}={value!r}" for name, value in self._settings().items()]
        constructor = type(self).__name__ + (".from_formula" if formula else "")
        return f"{constructor}({', '.join(arguments)})"

    @property
    def y(self) -> pd.Series:
        """The response in the complete rows."""
        return self._sample.design.y.copy()

    @property
    def X(self) -> pd.DataFrame:
        """The coded predictors of the complete rows, in the data's units."""
        design = self._sample.design
        return pd.DataFrame(design.X, design.y.index, list(design.features.names), copy=True)

    @property
    def _n_columns(self) -> int:
        return self._sample.design.X.shape[1]

    @abstractmethod
    def _make_sample(self, design: Design, weights: Vector, scaled: Mask) -> AnySample:
        """Check the response, and give the data as this model's methods take them."""

    def _folds(self, folds: object, seed: object, strata: Indices | None = None) -> Folds:
        assigned = assign_folds(self._sample, folds, seed, strata)
        if assigned.random:
            # Random folds put a row's copies on both sides.
            warn_of_repeated_rows(self._sample)
        return assigned

    def _settings(self) -> dict[str, Any]:
        """The constructor's keywords that are not at their defaults."""
        relative = {} if self._sample.weight_type == "count" else {"weight_type": "relative"}
        coding = {} if self._contrasts == "e1071" else {"contrasts": self._contrasts}
        return relative | ({} if self._scale else {"scale": False}) | coding
