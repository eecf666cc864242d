"""The regressions as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import RegressorMixin

from sparsesvr import SparseSVR, _checks
from sparsesvr._arrays import Matrix, Vector, blocks
from sparsesvr.sklearn._estimator import Estimator


class SparseSVRRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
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
    penalty, q, gamma, delta, start, backend, tol, max_iter, leverage
        As for :meth:`sparsesvr.SparseSVR.fit`.
    scale, unpenalized
        As for :class:`sparsesvr.SparseSVR`. An array's columns are named x1, x2, ...
    weight_type : {"count", "relative"}, optional
        Whether ``sample_weight`` counts rows. With None it does, unless it sums to under 2.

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
        leverage: str = "none",
        weight_type: str | None = None,
    ) -> None:
        self.cost, self.epsilon, self.penalty = cost, epsilon, penalty
        self.c, self.q, self.gamma, self.delta, self.start = c, q, gamma, delta, start
        self.scale, self.response_scale, self.unpenalized = scale, response_scale, unpenalized
        self.backend, self.tol, self.max_iter, self.leverage = backend, tol, max_iter, leverage
        self.weight_type = weight_type

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. ``weight_type`` says what ``sample_weight`` means."""
        model = SparseSVR(
            *self._training(X, y),
            **self._weighting(sample_weight),
            scale=self.scale,
            unpenalized=self.unpenalized,
        )
        options = self._options("cost", "scale", "unpenalized")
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
        return _linear(self._new(X), self.coef_, self.intercept_)


class AveragingRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """:meth:`sparsesvr.SparseSVR.average` as a scikit-learn regressor.

    To select with it, give ``SelectFromModel`` ``importance_getter="inclusion_", threshold=0.5``.

    Parameters
    ----------
    seed, n_draws, n_chains, n_jobs, leverage
        As for :meth:`sparsesvr.SparseSVR.average`.
    unpenalized
        As for :class:`sparsesvr.SparseSVR`. An array's columns are named x1, x2, ...
    weight_type : {"count", "relative"}, optional
        Whether ``sample_weight`` counts rows. With None it does, unless it sums to under 2.

    Attributes
    ----------
    coef_, inclusion_ : ndarray of shape (n_features,)
        The mean slopes in the data's units, and the probability that each variable belongs.
    intercept_ : float
        In the data's units.
    results_ : AverageResults
        The whole average, with its ``summary()``.
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        n_draws: int | None = None,
        n_chains: int = 4,
        n_jobs: int | None = None,
        unpenalized: str | Sequence[str] = (),
        leverage: str = "none",
        weight_type: str | None = None,
    ) -> None:
        self.seed, self.n_draws, self.n_chains = seed, n_draws, n_chains
        self.n_jobs, self.unpenalized, self.leverage = n_jobs, unpenalized, leverage
        self.weight_type = weight_type

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. ``weight_type`` says what ``sample_weight`` means."""
        model = SparseSVR(
            *self._training(X, y), **self._weighting(sample_weight), unpenalized=self.unpenalized
        )
        self.results_ = fit = model.average(**self._options("unpenalized"))
        self.intercept_, self.coef_ = float(fit.params.iloc[0]), np.array(fit.params)[1:]
        self.inclusion_ = np.array(fit.inclusion)
        return self

    def predict(self, X: ArrayLike) -> Vector:
        """The predicted response of each row."""
        return _linear(self._new(X), self.coef_, self.intercept_)

    def predict_interval(self, X: ArrayLike, *, level: float = 0.9) -> Matrix:
        """The lower and upper end of each row's prediction interval, in two columns."""
        rows = self._new(X)
        return self.results_.predict_interval(rows, level=level)[["lower", "upper"]].to_numpy()


def _linear(X: Any, coef: Vector, intercept: float) -> Vector:
    """By blocks of rows, since a product would first copy all of them as floats."""
    kept = np.flatnonzero(coef)
    parts = [slice(None)] if issparse(X) else blocks(len(X), len(coef), cells=2**20)
    return np.concatenate([X[rows][:, kept] @ coef[kept] for rows in parts]) + intercept
