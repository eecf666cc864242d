"""What the estimators share: checks on the data, and the way to a model's keywords."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from sparsesvr._design.limits import check_cells
from sparsesvr._exceptions import warn


class _Sparsifying(str):
    """A penalty's name that also answers to "l1".

    That comparison is SelectFromModel's only way to learn that a model has exact zeros. Without
    it, every selected variable whose coefficient is below the mean would be discarded.
    """

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and str(other) in ("l1", str(self))


class Estimator(BaseEstimator):  # type: ignore[misc]
    """scikit-learn's checks on the way in to a model."""

    # For a subclass whose own constructor does not set it.
    weight_type: str | None = None

    def __setattr__(self, name: str, value: object) -> None:
        plain_penalty = name == "penalty" and type(value) in (str, np.str_)
        super().__setattr__(name, _Sparsifying(value) if plain_penalty else value)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _training(self, X: object, y: object) -> tuple[NDArray[Any], object]:
        """The response, and the predictors under their names if they have any."""
        # scikit-learn would first make a copy in floats, however large.
        if len(shape := getattr(X, "shape", ())) == 2:
            check_cells(*shape)
        checked, response = validate_data(
            self, X, y, ensure_min_samples=2, accept_sparse="csr", dtype=float
        )
        if hasattr(self, "feature_names_in_") and isinstance(checked, np.ndarray):
            checked = pd.DataFrame(checked, columns=self.feature_names_in_)
        return response, checked

    def _new(self, X: object) -> Any:
        check_is_fitted(self, "results_")
        return validate_data(self, X, reset=False, accept_sparse="csr")

    def _options(self, *others: str) -> dict[str, Any]:
        """The parameters that are set, less those that go elsewhere."""
        parameters, others = self.get_params(deep=False).items(), ("weight_type", *others)
        given = ((name, v) for name, v in parameters if v is not None and name not in others)
        return {name: str(v) if isinstance(v, _Sparsifying) else v for name, v in given}

    def _weighting(self, sample_weight: ArrayLike | None) -> dict[str, Any]:
        """A model's keywords for these weights, which scikit-learn pairs with rows by position."""
        if sample_weight is None:
            return {"weight_type": self.weight_type or "count"}
        weights = np.asarray(sample_weight, dtype=float)
        if missing := np.isnan(weights).sum():
            warn(f"sample_weight is NaN in {missing:,} rows, which are left out.")
        # Boosting passes shares, which cannot be counts.
        by_sum = "relative" if np.nansum(weights) < 2 else "count"
        return {"weights": weights, "weight_type": self.weight_type or by_sum}
