"""The models as scikit-learn estimators, for pipelines, grid searches and feature selection."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sparsesvr import ConeNHSVM, ConeNHSVMResults, InfeasibleError, SparseSVR, _checks
from sparsesvr._arrays import Matrix, Vector
from sparsesvr._design.limits import check_cells
from sparsesvr._exceptions import warn
from sparsesvr._solvers.kernels import KernelFunction

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "sparsesvr.sklearn needs scikit-learn 1.6 or later. Run `conda install -c conda-forge "
        "scikit-learn`, or `pip install --upgrade scikit-learn`."
    ) from error

__all__ = ["ConeNHSVMClassifier", "SparseSVRRegressor"]


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """scikit-learn's checks on the way in to a model."""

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
        parameters = self.get_params(deep=False).items()
        return {name: v for name, v in parameters if v is not None and name not in others}


class _Sparsifying(str):
    """A penalty's name that also answers to "l1".

    That comparison is SelectFromModel's only way to learn that a model has exact zeros. Without
    it, every selected variable whose coefficient is below the mean would be discarded.
    """

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and str(other) in ("l1", str(self))


class SparseSVRRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """:class:`sparsesvr.SparseSVR` as a scikit-learn regressor.

    ``SelectFromModel`` treats it as it does ``Lasso``: it keeps the variables whose ``coef_`` is
    not 0, by which it means at least 1e-5. If the data's units make real coefficients smaller than
    that, give it ``importance_getter="scaled_coef_"``.

    Parameters
    ----------
    cost : float or "select", default 1
        Smaller is sparser. "select" tunes with :meth:`sparsesvr.SparseSVR.select`.
    epsilon, c, response_scale : optional
        As for :meth:`sparsesvr.SparseSVR.fit`. None is its default, or the value that is tuned.
    penalty, q, gamma, delta, start, backend, tol, max_iter
        As for :meth:`sparsesvr.SparseSVR.fit`.
    scale, unpenalized
        As for :class:`sparsesvr.SparseSVR`. An array's columns are named x1, x2, ...

    Attributes
    ----------
    coef_, scaled_coef_ : ndarray of shape (n_features,)
        The slopes in the data's units and standardised; a dropped variable's is exactly 0.
    intercept_ : float
        In the data's units.
    n_iter_ : int
        The number of inner fits.
    results_ : RegressionResults
        The whole fit, with its ``summary()``.
    """

    def __init__(
        self,
        cost: float | str = 1.0,
        *,
        epsilon: float | None = None,
        penalty: str = "al0",
        c: float | None = None,
        q: float = 0.0,
        gamma: float = 2.0,
        delta: float = 1e-5,
        start: str | ArrayLike = "svr",
        scale: bool = True,
        response_scale: str | float | None = None,
        unpenalized: str | Sequence[str] = (),
        backend: str = "native",
        tol: float = 1e-6,
        max_iter: int = 500,
    ) -> None:
        self.cost, self.epsilon, self.penalty = cost, epsilon, penalty
        self.c, self.q, self.gamma, self.delta, self.start = c, q, gamma, delta, start
        self.scale, self.response_scale, self.unpenalized = scale, response_scale, unpenalized
        self.backend, self.tol, self.max_iter = backend, tol, max_iter

    def __setattr__(self, name: str, value: object) -> None:
        plain_penalty = name == "penalty" and type(value) in (str, np.str_)
        super().__setattr__(name, _Sparsifying(value) if plain_penalty else value)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. ``sample_weight`` counts rows, or is relative if it sums to under 2."""
        model = SparseSVR(
            *self._training(X, y),
            **_weighting(sample_weight),
            scale=self.scale,
            unpenalized=self.unpenalized,
        )
        options = self._options("cost", "scale", "unpenalized")
        options["penalty"] = str(self.penalty)
        if isinstance(self.cost, str):
            _checks.choice("cost, if it is no number,", self.cost, ["select"])
            fit = model.select(**options)
        else:
            fit = model.fit(self.cost, **options)
        self.results_, self.n_iter_ = fit, fit.n_iter
        self.intercept_, self.coef_ = float(fit.params.iloc[0]), np.array(fit.params)[1:]
        self.scaled_coef_ = np.array(fit.scaled_params)[1:]
        return self

    def predict(self, X: ArrayLike) -> Vector:
        """The predicted response of each row."""
        rows, kept = self._new(X), np.flatnonzero(self.coef_)
        return rows[:, kept] @ self.coef_[kept] + self.intercept_


class ConeNHSVMClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """:class:`sparsesvr.ConeNHSVM` as a scikit-learn classifier.

    Parameters
    ----------
    eta : float, sequence, mapping, "auto" or "select", default "auto"
        The accuracy to guarantee. "auto" is 0.3 or, where the classes overlap too much for that,
        half of the most that they allow. "select" tunes it, with ``theta`` and ``gamma`` unless
        those are set, by :meth:`sparsesvr.ConeNHSVM.select`.
    theta, gamma, degree, coef0, landmarks, solver, tol, max_iter : optional
        As for :meth:`sparsesvr.ConeNHSVM.fit`. None is its default, or the value that is tuned.
    kernel, rule, seed
        As for :meth:`sparsesvr.ConeNHSVM.fit`.
    scale
        As for :class:`sparsesvr.ConeNHSVM`.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    eta_ : tuple of float
        The accuracy that was asked of each.
    n_iter_ : int
        DNPC's iterations.
    results_ : ConeNHSVMResults
        The whole fit, with its ``planes`` and ``summary()``.
    """

    def __init__(
        self,
        eta: float | Sequence[float] | Mapping[Any, float] | str = "auto",
        *,
        theta: float | None = None,
        kernel: str | KernelFunction = "linear",
        gamma: float | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        landmarks: int | None = None,
        seed: int = 0,
        rule: str = "sign",
        scale: bool = True,
        solver: str | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
    ) -> None:
        self.eta, self.theta, self.rule, self.scale = eta, theta, rule, scale
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.landmarks, self.seed = landmarks, seed
        self.solver, self.tol, self.max_iter = solver, tol, max_iter

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. ``sample_weight`` counts rows, or is relative if it sums to under 2."""
        labels, predictors = self._training(X, y)
        check_classification_targets(labels)
        weighting = _weighting(sample_weight)
        model = ConeNHSVM(pd.Categorical(labels), predictors, scale=self.scale, **weighting)
        self.results_ = fit = self._solve(model, self._options("eta", "scale"))
        self.classes_ = np.array(fit.classes, dtype=labels.dtype)
        self.eta_, self.n_iter_ = fit.eta, fit.n_iter
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The predicted class of each row."""
        rows = self._new(X)
        return np.asarray(self.results_.predict(rows), dtype=self.classes_.dtype)

    def decision_function(self, X: ArrayLike) -> Vector | Matrix:
        """With two classes, a value that is positive for the second; with more, each one's votes.

        The sign is scikit-learn's, which is the opposite of e1071's and so of ``results_``'s.
        """
        rows = self._new(X)
        pairs = np.asarray(self.results_.decision_function(rows))
        if pairs.ndim == 1:
            return -pairs
        ballots = np.eye(len(self.classes_))
        first, second = np.array(list(combinations(ballots, 2))).swapaxes(0, 1)
        return (pairs > 0) @ first + (pairs <= 0) @ second

    def _solve(self, model: ConeNHSVM, options: dict[str, Any]) -> ConeNHSVMResults:
        if not isinstance(self.eta, str):
            return model.fit(eta=self.eta, **options)
        if _checks.choice("eta, if it is no number,", self.eta, ["auto", "select"]) == "select":
            if unused := sorted(options.keys() & {"solver", "tol", "max_iter"}):
                raise ValueError(f"eta='select' takes no {unused[0]}. Leave it as None.")
            return model.select(**options)
        try:
            return model.fit(**options)
        except InfeasibleError as overlap:
            if overlap.max_eta == 0:
                raise
            return model.fit(eta=overlap.max_eta / 2, **options)


def _weighting(sample_weight: ArrayLike | None) -> dict[str, Any]:
    """A model's keywords for these weights, which scikit-learn pairs with rows by position."""
    if sample_weight is None:
        return {}
    weights = np.asarray(sample_weight, dtype=float)
    if missing := np.isnan(weights).sum():
        warn(f"sample_weight is NaN in {missing:,} rows, which are left out.")
    # Boosting passes shares, which cannot be counts.
    return {"weights": weights, "weight_type": "relative" if np.nansum(weights) < 2 else "count"}
